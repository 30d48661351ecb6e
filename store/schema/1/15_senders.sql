-- The sources that post their lines.
CREATE TABLE senders (
    source INTEGER PRIMARY KEY REFERENCES sources ON DELETE CASCADE,
    stream INTEGER REFERENCES streams ON DELETE SET NULL, -- where its next body goes
    bodies INTEGER NOT NULL,
    header TEXT -- the W3C header that its next body is read under
) STRICT;

-- Each sender's latest bodies, by which a retry is known: see store/receipts.h.
CREATE TABLE receipts (
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    number INTEGER NOT NULL,
    head_hash INTEGER NOT NULL,
    length INTEGER NOT NULL,
    text_hash INTEGER NOT NULL,
    settings_hash INTEGER NOT NULL,
    parsed INTEGER NOT NULL,
    rejected INTEGER NOT NULL,
    skipped INTEGER NOT NULL,
    PRIMARY KEY (source, number)
) STRICT, WITHOUT ROWID;
CREATE INDEX receipts_by_head ON receipts (source, head_hash, length);
