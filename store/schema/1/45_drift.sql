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

-- The clusters that a run found or still waits for: see store/tracks.h.
CREATE TABLE tracks (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    id INTEGER NOT NULL,
    state INTEGER NOT NULL,
    label TEXT NOT NULL,
    size INTEGER NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    source INTEGER NOT NULL,
    missed INTEGER NOT NULL,
    patience INTEGER NOT NULL,
    tell_from INTEGER NOT NULL,
    resize_from INTEGER NOT NULL,
    surge_from INTEGER NOT NULL,
    drop_from INTEGER NOT NULL,
    PRIMARY KEY (run, rank)
) STRICT;

-- The paths that a run tracked. The BLOB is described in store/tracks.c.
CREATE TABLE run_paths (
    run INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    data BLOB NOT NULL
) STRICT;
