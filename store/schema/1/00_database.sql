-- One row.
CREATE TABLE identity (
    visitor_key BLOB NOT NULL
) STRICT;

-- The settings that shape the history, as the last writer resolved them.
CREATE TABLE settings (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
) STRICT, WITHOUT ROWID;
