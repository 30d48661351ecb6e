-- The last cross-validation of each target. It is only ever replaced or read whole.
CREATE TABLE model_reports (
    target TEXT PRIMARY KEY,
    basis TEXT NOT NULL,   -- the history's version and the settings that it was made from
    summary TEXT NOT NULL, -- a JSON object
    models TEXT NOT NULL   -- a JSON array with an object per model
) STRICT;
