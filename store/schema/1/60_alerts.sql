-- Kinds and scopes are numbered as in store/alerts.h.
CREATE TABLE alerts (
    time INTEGER NOT NULL,
    replay INTEGER NOT NULL,
    kind INTEGER NOT NULL CHECK (kind BETWEEN 0 AND 3),
    scope INTEGER NOT NULL CHECK (scope BETWEEN 0 AND 3),
    watch TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    score REAL NOT NULL
) STRICT;
CREATE INDEX alerts_by_watch ON alerts (scope, watch, time);

-- One row: the time that daemons have judged, or zeros.
CREATE TABLE watched (
    first_time INTEGER NOT NULL DEFAULT 0,
    last_time INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO watched DEFAULT VALUES;
