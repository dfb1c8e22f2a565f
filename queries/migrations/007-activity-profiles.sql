-- What a pass over a large corpus found for each symbol of a vocabulary, so that opening an activity
-- needs no such pass. A small corpus has no rows.
CREATE TABLE activity_profiles (
    vocabulary_id INTEGER NOT NULL REFERENCES vocabularies ON DELETE CASCADE,
    symbol INTEGER NOT NULL,
    occurrences INTEGER NOT NULL,
    participants INTEGER NOT NULL, -- in whose sessions it occurs
    profile BLOB,                  -- its neighbours and its rates by task, as a GVariant
    PRIMARY KEY (vocabulary_id, symbol)
) WITHOUT ROWID;

-- Stored goals took a payment that then failed for a success. They are found again when needed.
UPDATE goal_runs SET is_current = 0;
