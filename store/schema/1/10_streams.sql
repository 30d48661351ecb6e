-- Where lines come from: a followed path with its rotations, or an imported file.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    followed INTEGER NOT NULL DEFAULT 0, -- by the daemon that ran last
    format TEXT,                         -- of the last hit
    earlier_format TEXT,                 -- the one before, if it has changed
    format_changed_at INTEGER,
    -- Two earlier states of the line counts. Lines since the older one are the recent ones.
    older_lines INTEGER NOT NULL DEFAULT 0,
    older_rejected INTEGER NOT NULL DEFAULT 0,
    newer_lines INTEGER NOT NULL DEFAULT 0,
    newer_rejected INTEGER NOT NULL DEFAULT 0,
    newest_hit INTEGER,
    read_at INTEGER,
    unread_bytes INTEGER NOT NULL DEFAULT 0,
    problem TEXT
) STRICT;

-- What became of a source's lines: the outcome is 'parsed', 'skipped' or the reason for a reject.
CREATE TABLE line_counts (
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    outcome TEXT NOT NULL,
    lines INTEGER NOT NULL,
    example TEXT, -- masked
    PRIMARY KEY (source, outcome)
) STRICT, WITHOUT ROWID;

CREATE VIEW line_totals AS
SELECT source, sum(lines) AS lines,
       sum(lines * (outcome = 'parsed')) AS parsed,
       sum(lines * (outcome NOT IN ('parsed', 'skipped'))) AS rejected
FROM line_counts GROUP BY source;

-- Hits that are known to hold no line twice. The roll-up looks for overlap between streams.
CREATE TABLE streams (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    joined INTEGER NOT NULL DEFAULT 0 -- it holds more than one file
) STRICT;
CREATE INDEX streams_by_source ON streams (source);

-- How far each file's content has been read, whatever its name or compression is by now.
-- A followed path has a bookmark for each rotation, as a rule all in one stream.
CREATE TABLE bookmarks (
    id INTEGER PRIMARY KEY,
    stream INTEGER NOT NULL REFERENCES streams ON DELETE CASCADE,
    parse_settings TEXT NOT NULL,
    prefix_hash INTEGER NOT NULL,
    head_hash INTEGER NOT NULL,
    tail_hash INTEGER NOT NULL,
    position INTEGER NOT NULL,
    open_line INTEGER,  -- where the last line starts, if it was counted without its newline
    open_outcome TEXT,  -- and what it was counted as
    superseded INTEGER NOT NULL, -- the stream has gone on from here, under another bookmark
    has_gaps INTEGER NOT NULL DEFAULT 0, -- some of the hits before `position` were forgotten
    header TEXT NOT NULL DEFAULT '', -- the W3C directives that are in force at `position`
    live_inode INTEGER NOT NULL,
    archive_stamp INTEGER NOT NULL
) STRICT;
CREATE INDEX bookmarks_by_prefix ON bookmarks (prefix_hash, position);
CREATE INDEX bookmarks_by_stream ON bookmarks (stream);
