-- The last training of each target. It is only ever replaced whole.
CREATE TABLE model_reports (
    target TEXT PRIMARY KEY,
    basis TEXT NOT NULL,    -- the days and the settings that it was made from
    features TEXT NOT NULL, -- those that the recipe has values for
    digest TEXT,            -- of the recipe
    summary TEXT NOT NULL,  -- a JSON object
    models TEXT NOT NULL,   -- a JSON array with an object per model
    recipe BLOB             -- described in api/recipe.c; NULL when no model is served
) STRICT;
