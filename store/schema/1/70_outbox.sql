-- What the webhook is to be told, in order. A row outlives its body, so that nothing is told twice.
CREATE TABLE outbox (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    added_at INTEGER NOT NULL,
    body TEXT -- NULL unless it waits to be sent
) STRICT;

-- One row, if the daemon that ran last had a webhook. The URL is a secret and is not stored.
CREATE TABLE webhook (
    id INTEGER PRIMARY KEY CHECK (id = 1),
    delivered INTEGER NOT NULL DEFAULT 0,
    given_up INTEGER NOT NULL DEFAULT 0,
    delivered_at INTEGER,
    failure TEXT
) STRICT;
