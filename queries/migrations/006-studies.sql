-- Format 6.

-- An activity is described from the states of its atoms, such as the modifiers that were held. The
-- atoms and vocabularies of earlier formats lack those, and are made again when they are needed.
DELETE FROM encodings;
DELETE FROM activities;
DELETE FROM vocabularies;
DROP TABLE atoms;
CREATE TABLE atoms (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    modality TEXT NOT NULL,
    length INTEGER NOT NULL,
    names BLOB NOT NULL,      -- each ends in NUL
    codes BLOB NOT NULL,      -- packed numbers into names
    states BLOB NOT NULL,     -- a byte for each atom, without the zeros at the end
    PRIMARY KEY (session_id, modality)
);

-- A vocabulary from a file, which stands in for the workspace's own. No import discards it.
CREATE TABLE applied_vocabularies (
    modality TEXT PRIMARY KEY,
    name TEXT NOT NULL,       -- of the file
    content TEXT NOT NULL
);
