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

-- Areas of interest. src/data/area.h explains them.
CREATE TABLE areas (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    outline TEXT NOT NULL,    -- a polygon: "x,y x,y x,y"
    start_ms REAL,
    end_ms REAL,
    image TEXT
);

-- An area is in the sessions that meet all its rows here.
CREATE TABLE area_conditions (
    area_id INTEGER NOT NULL,
    key TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (area_id, key)
) WITHOUT ROWID;

-- One row while there are areas: their unit, and the options that they were given with.
CREATE TABLE area_settings (
    in_fractions INTEGER NOT NULL,
    detector TEXT NOT NULL,
    px_per_degree REAL,
    screen_mm REAL,
    distance_mm REAL
);

-- The stimulus images that the areas name, as their files have them.
CREATE TABLE images (name TEXT PRIMARY KEY, bytes BLOB NOT NULL);

-- Visits to areas lie among a file's gaze samples, and count among its `actions`. The key is a digest
-- of what they were found from, or null if they have not been looked for.
ALTER TABLE session_files ADD COLUMN visits INTEGER;
ALTER TABLE session_files ADD COLUMN visits_key INTEGER;

DROP VIEW imported_sessions;
CREATE VIEW imported_sessions AS
SELECT session_id, file_id, ordinal, p.digest, p.detail_digest,
       p.key_events + p.mouse_events + p.scrolls + p.actions - coalesce(p.visits, 0) + p.gaze_samples AS events,
       idle_us, identity, path, task, s.start_us AS session_start_us, session, participant, other_names
FROM session_files AS p JOIN files AS f ON f.id = file_id JOIN sessions AS s ON s.id = session_id;
