-- Clustering runs. A run holds all that it shows, because the tracked paths change after it.
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    day INTEGER NOT NULL,
    first_day INTEGER NOT NULL,
    settings TEXT NOT NULL, -- a digest of them, as they were asked for
    history_version INTEGER NOT NULL,
    replay INTEGER NOT NULL,
    compared_with INTEGER NOT NULL, -- a run, which may since have been replaced; or 0
    method TEXT NOT NULL,
    period TEXT NOT NULL,
    epsilon REAL NOT NULL,
    smoothing INTEGER NOT NULL,
    min_points INTEGER NOT NULL,
    beta REAL NOT NULL,
    days INTEGER NOT NULL,
    paths INTEGER NOT NULL,
    clusters INTEGER NOT NULL,
    members INTEGER NOT NULL,
    subtrees INTEGER NOT NULL,
    h_avg REAL,
    h_min REAL,
    s_avg REAL,
    s_max REAL,
    quality_sampled INTEGER NOT NULL,
    drift REAL,
    reason TEXT,
    started_at INTEGER NOT NULL,
    load_seconds REAL NOT NULL,
    cluster_seconds REAL NOT NULL,
    total_seconds REAL NOT NULL,
    UNIQUE (day, settings)
) STRICT;

-- Ranks run from 0, most sessions first. The three BLOBs are described in store/cluster_parts.c.
CREATE TABLE clusters (
    run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    rank INTEGER NOT NULL,
    id INTEGER NOT NULL,
    label TEXT NOT NULL,
    shape TEXT,
    size INTEGER NOT NULL,
    sessions INTEGER NOT NULL,
    subtree_count INTEGER NOT NULL,
    first_seen INTEGER NOT NULL,
    bot_share REAL,
    curve BLOB NOT NULL,
    subtrees BLOB NOT NULL,
    members BLOB NOT NULL,
    UNIQUE (run, id)
) STRICT;
