-- Hits, in column blocks. A stream's blocks are in log order by id.
CREATE TABLE blocks (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    stream INTEGER NOT NULL REFERENCES streams,
    hits INTEGER NOT NULL,
    data BLOB NOT NULL
) STRICT;
CREATE INDEX blocks_by_stream ON blocks (stream, id, hits);

-- A row for each UTC day that a block has hits on, so that one stray time stamp does not make
-- the block span years.
CREATE TABLE block_ranges (
    block INTEGER NOT NULL REFERENCES blocks ON DELETE CASCADE,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL,
    PRIMARY KEY (block, first_time)
) STRICT, WITHOUT ROWID;
CREATE INDEX block_ranges_by_time ON block_ranges (first_time, last_time);

-- Where hits were deleted since the last roll-up.
CREATE TABLE stale_ranges (
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL
) STRICT;

-- The oldest and newest hit of each stream, which the overlap rule needs.
CREATE TABLE stream_spans (
    stream INTEGER PRIMARY KEY REFERENCES streams ON DELETE CASCADE,
    first_time INTEGER NOT NULL,
    last_time INTEGER NOT NULL
) STRICT;
