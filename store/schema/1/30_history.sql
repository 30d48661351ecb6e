-- One row: how far the roll-up has come, and the window that the tracked paths were chosen over.
CREATE TABLE history_state (
    rolled_through INTEGER NOT NULL DEFAULT 0,
    rolled_at INTEGER NOT NULL DEFAULT 0,
    version INTEGER NOT NULL DEFAULT 0,
    has_window INTEGER NOT NULL DEFAULT 0,
    window_finished INTEGER NOT NULL DEFAULT 0,
    first_day INTEGER NOT NULL DEFAULT 0,
    last_day INTEGER NOT NULL DEFAULT 0,
    path_count INTEGER NOT NULL DEFAULT 0,
    paths_left_out INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO history_state DEFAULT VALUES;

-- At most one row: the days up to last_day, which ended before kept_from, have no hits any more.
CREATE TABLE frozen (
    last_day INTEGER NOT NULL,
    kept_from INTEGER NOT NULL
) STRICT;

-- Days count from 1970-01-01.
CREATE TABLE days (
    day INTEGER PRIMARY KEY,
    hits INTEGER NOT NULL,
    page_views INTEGER NOT NULL,
    sessions INTEGER NOT NULL,
    bot_sessions INTEGER NOT NULL,
    errors_4xx INTEGER NOT NULL,
    errors_5xx INTEGER NOT NULL
) STRICT;

-- These two have a row for each day with sessions.
CREATE TABLE day_sequences (
    day INTEGER PRIMARY KEY REFERENCES days ON DELETE CASCADE,
    data BLOB NOT NULL
) STRICT;

-- The support count of every tracked path, by slot.
CREATE TABLE day_counts (
    day INTEGER PRIMARY KEY REFERENCES days ON DELETE CASCADE,
    data BLOB NOT NULL
) STRICT;

-- Counts by key that the roll-up sums for each day, such as the sessions of each robot.
CREATE TABLE day_tallies (
    day INTEGER NOT NULL REFERENCES days ON DELETE CASCADE,
    name TEXT NOT NULL,
    data BLOB NOT NULL,
    UNIQUE (day, name)
) STRICT;

-- Slots run from 0: most sessions first, then the shortest, then by name.
CREATE TABLE paths (
    slot INTEGER PRIMARY KEY,
    id INTEGER NOT NULL UNIQUE,
    parent_slot INTEGER,
    depth INTEGER NOT NULL,
    pages TEXT NOT NULL, -- joined by spaces
    starts INTEGER NOT NULL,
    sessions INTEGER NOT NULL,
    degree_of_dynamic REAL NOT NULL
) STRICT;
