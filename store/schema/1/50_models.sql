-- The last training of each target. It is only ever replaced whole.
CREATE TABLE model_reports (
    target TEXT PRIMARY KEY,
    basis TEXT NOT NULL,    -- the days and the settings that it was made from
    features TEXT NOT NULL, -- those that the blueprint has values for
    digest TEXT,            -- of the blueprint
    summary TEXT NOT NULL,  -- a JSON object
    models TEXT NOT NULL,   -- a JSON array with an object per model
    blueprint BLOB             -- described in api/blueprint.c; NULL when no model is served
) STRICT;

-- What the bot model made of the sessions that declare no robot. It has one row at most.
CREATE TABLE screening (
    basis TEXT NOT NULL,
    suspects TEXT NOT NULL -- a JSON array
) STRICT;

-- The days that it judged, with the sequences of the sessions that it took for robots, if any.
CREATE TABLE screened_days (
    day INTEGER PRIMARY KEY,
    automated BLOB
) STRICT;
