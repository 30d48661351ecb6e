-- Kinds are numbered as in store/events.h.
CREATE TABLE events (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind INTEGER NOT NULL CHECK (kind BETWEEN 0 AND 7),
    cluster INTEGER NOT NULL,
    related INTEGER NOT NULL,
    title TEXT NOT NULL,
    text TEXT NOT NULL,
    score REAL NOT NULL,
    UNIQUE (run, kind, cluster, related)
) STRICT;
