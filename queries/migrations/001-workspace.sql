-- Format 1. docs/workspace.md describes these tables for users.

CREATE TABLE settings (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
INSERT INTO settings VALUES ('revision', 0), ('stamp', random());

-- What the user imported and labelled.

CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL,       -- absolute; an archive's member follows its archive's path
    origin TEXT,              -- the file on disk: the archive, for a member
    format TEXT NOT NULL,
    digest INTEGER,           -- of the events read, so a re-saved copy has the same one
    given INTEGER,            -- digest of the labels that options gave, if any did
    imported_at TEXT NOT NULL DEFAULT (strftime('%Y-%m-%dT%H:%M:%SZ', 'now'))
);
CREATE INDEX files_by_path ON files (path);
CREATE INDEX files_by_digest ON files (digest);

CREATE TABLE sessions (
    id INTEGER PRIMARY KEY,
    session TEXT NOT NULL,
    participant TEXT NOT NULL,
    task TEXT,
    interface TEXT,
    domain TEXT,
    subdomain TEXT,
    intention TEXT,
    screen_width REAL,
    screen_height REAL,
    -- The rest are totals over the session's parts.
    events INTEGER NOT NULL DEFAULT 0,
    key_events INTEGER NOT NULL DEFAULT 0,
    mouse_events INTEGER NOT NULL DEFAULT 0,
    scrolls INTEGER NOT NULL DEFAULT 0,
    actions INTEGER NOT NULL DEFAULT 0,
    gaze_samples INTEGER NOT NULL DEFAULT 0,
    start_us INTEGER,
    duration_ms REAL,
    UNIQUE (participant, session)
);
CREATE INDEX sessions_by_name ON sessions (session);
CREATE INDEX sessions_by_task ON sessions (task);
CREATE INDEX sessions_by_namesake ON sessions (participant COLLATE NOCASE);

-- What one file gave to one session.
CREATE TABLE parts (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    file_id INTEGER NOT NULL REFERENCES files,
    ordinal INTEGER NOT NULL, -- which of the file's sessions this is
    identity TEXT NOT NULL,   -- its participant and name as imported, which `label` may change
    digest INTEGER NOT NULL,
    key_events INTEGER NOT NULL,
    mouse_events INTEGER NOT NULL,
    scrolls INTEGER NOT NULL,
    actions INTEGER NOT NULL,
    gaze_samples INTEGER NOT NULL,
    start_us INTEGER,
    end_us INTEGER,
    x_min REAL, x_max REAL, y_min REAL, y_max REAL,  -- of the mouse
    PRIMARY KEY (session_id, file_id)
) WITHOUT ROWID;
CREATE INDEX parts_by_file ON parts (file_id, ordinal);
CREATE INDEX parts_by_digest ON parts (digest);

CREATE TRIGGER file_emptied AFTER DELETE ON parts
WHEN NOT EXISTS (SELECT 1 FROM parts WHERE file_id = old.file_id) BEGIN
    DELETE FROM files WHERE id = old.file_id;
END;

-- An id is session id * 2^32 + step, so a session's events lie together, in order, and the
-- table needs no index. Steps count from 1.
CREATE TABLE events (
    id INTEGER PRIMARY KEY,
    file_id INTEGER,
    time_us INTEGER,
    kind TEXT,
    name TEXT,
    x REAL,
    y REAL,
    role TEXT,
    label TEXT,
    value TEXT,
    target_size REAL,
    target_x REAL,
    target_y REAL
);

CREATE VIEW timeline AS
SELECT s.id AS session_id, s.session, s.participant, s.task, e.id & 0xffffffff AS step,
       (e.time_us - s.start_us) / 1000.0 AS time_ms,
       e.kind, e.name, e.x, e.y, e.role, e.label, e.value, e.target_size, e.target_x, e.target_y
FROM sessions AS s CROSS JOIN events AS e NOT INDEXED  -- the planner underrates this range
ON e.id BETWEEN s.id << 32 AND (s.id << 32) + 0xffffffff;

CREATE TABLE session_attributes (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL COLLATE NOCASE,
    value TEXT NOT NULL,
    PRIMARY KEY (session_id, key)
) WITHOUT ROWID;

CREATE TABLE participant_attributes (
    participant TEXT NOT NULL,
    key TEXT NOT NULL COLLATE NOCASE,
    value TEXT NOT NULL,
    PRIMARY KEY (participant, key)
) WITHOUT ROWID;

-- Each session's attributes: its own, then its participant's.
CREATE VIEW attributes AS
SELECT session_id, key, value FROM session_attributes
UNION ALL
SELECT s.id, p.key, p.value
FROM sessions AS s JOIN participant_attributes AS p USING (participant)
WHERE NOT EXISTS (SELECT 1 FROM session_attributes WHERE session_id = s.id AND key = p.key);

-- Exports and scripts written from this workspace: they may be written again, and are no logs.
CREATE TABLE outputs (path TEXT PRIMARY KEY, size INTEGER NOT NULL) WITHOUT ROWID;

CREATE TABLE saved_models (
    name TEXT PRIMARY KEY,
    maker TEXT NOT NULL,      -- recognise or predict
    command TEXT NOT NULL,
    model BLOB NOT NULL
);

-- Derived from the above. A row is deleted when its inputs change, so what is here is current.

CREATE TABLE atoms (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    modality TEXT NOT NULL,
    length INTEGER NOT NULL,
    names BLOB NOT NULL,      -- each ends in NUL
    codes BLOB NOT NULL,      -- packed numbers into names
    PRIMARY KEY (session_id, modality)
);

CREATE TABLE vocabularies (
    id INTEGER PRIMARY KEY,
    modality TEXT NOT NULL,
    selection TEXT NOT NULL,  -- digest of the sessions' ids
    condition TEXT,           -- the --where that chose them
    merge_limit INTEGER NOT NULL,
    atom_names BLOB NOT NULL,
    UNIQUE (modality, selection, merge_limit)
);

CREATE TABLE activities (
    vocabulary_id INTEGER NOT NULL REFERENCES vocabularies ON DELETE CASCADE,
    rank INTEGER NOT NULL,    -- 1 for the first merge
    left_symbol INTEGER NOT NULL,
    right_symbol INTEGER NOT NULL,
    count INTEGER NOT NULL,
    participants INTEGER NOT NULL,
    length INTEGER NOT NULL,
    description TEXT NOT NULL,
    PRIMARY KEY (vocabulary_id, rank)
) WITHOUT ROWID;

CREATE TABLE encodings (
    vocabulary_id INTEGER NOT NULL REFERENCES vocabularies ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    length INTEGER NOT NULL,
    symbols BLOB NOT NULL,
    PRIMARY KEY (vocabulary_id, session_id)
);

-- A set of sessions that experiments have used. It outlives changes that cannot alter
-- their outcome, such as a new attribute or the import of other sessions.
CREATE TABLE cohorts (digest TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE cohort_sessions (
    cohort TEXT NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    PRIMARY KEY (cohort, session_id)
) WITHOUT ROWID;
CREATE INDEX cohorts_by_session ON cohort_sessions (session_id);

CREATE TRIGGER cohort_gains_events AFTER INSERT ON parts BEGIN
    DELETE FROM cohorts WHERE digest IN (
        SELECT cohort FROM cohort_sessions WHERE session_id = new.session_id);
END;

CREATE TRIGGER cohort_loses_events AFTER DELETE ON parts BEGIN
    DELETE FROM cohorts WHERE digest IN (
        SELECT cohort FROM cohort_sessions WHERE session_id = old.session_id);
END;

CREATE TRIGGER cohort_relabelled AFTER UPDATE OF task, participant, screen_width, screen_height ON sessions
WHEN (old.task, old.participant, old.screen_width, old.screen_height)
     IS NOT (new.task, new.participant, new.screen_width, new.screen_height) BEGIN
    DELETE FROM cohorts WHERE digest IN (SELECT cohort FROM cohort_sessions WHERE session_id = old.id);
END;

CREATE TABLE recognitions (
    id INTEGER PRIMARY KEY,
    options TEXT NOT NULL,    -- of `recognise`, all spelt out
    cohort TEXT NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    tasks BLOB NOT NULL,      -- each ends in NUL
    model BLOB,               -- fitted on every labelled session, if that was asked for
    model_selection TEXT,     -- digest of the sessions that its vocabulary is of
    UNIQUE (cohort, options)
);

CREATE TABLE folds (
    recognition_id INTEGER NOT NULL REFERENCES recognitions ON DELETE CASCADE,
    fold INTEGER NOT NULL,
    training_windows INTEGER NOT NULL,
    seconds REAL NOT NULL,    -- its share of the time on the clock
    losses BLOB NOT NULL,     -- pairs of floats: epoch and loss
    PRIMARY KEY (recognition_id, fold)
);

-- The experiments that have been run to their end, for the report.
CREATE TABLE findings (
    id INTEGER PRIMARY KEY,
    selection TEXT NOT NULL,  -- a cohort, or the digest of all the sessions for other commands
    command TEXT NOT NULL,
    UNIQUE (selection, command)
);

CREATE TRIGGER cohort_forgotten AFTER DELETE ON cohorts BEGIN
    DELETE FROM findings WHERE selection = old.digest;
END;

CREATE TABLE predictions (
    recognition_id INTEGER NOT NULL REFERENCES recognitions ON DELETE CASCADE,
    session_id INTEGER NOT NULL,
    first_atom INTEGER NOT NULL,
    fold INTEGER NOT NULL,
    task TEXT NOT NULL,
    predicted TEXT NOT NULL,
    confidence REAL NOT NULL,
    probabilities BLOB NOT NULL,  -- a float for each task
    PRIMARY KEY (recognition_id, session_id, first_atom)
) WITHOUT ROWID;

CREATE TABLE prediction_scores (
    cohort TEXT NOT NULL REFERENCES cohorts ON DELETE CASCADE,
    options TEXT NOT NULL,    -- of `predict`, but for the model
    fold INTEGER NOT NULL,
    model TEXT NOT NULL,
    input TEXT NOT NULL,
    points INTEGER NOT NULL,
    top1 REAL NOT NULL,
    top2 REAL NOT NULL,
    top3 REAL NOT NULL,
    fit_seconds REAL NOT NULL,
    trees INTEGER,
    depth INTEGER,
    gaze_weight REAL,
    PRIMARY KEY (cohort, options, fold, model, input)
) WITHOUT ROWID;

CREATE TABLE summaries (
    session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    made_with TEXT NOT NULL,
    summary TEXT NOT NULL
);

CREATE TABLE subgoals (
    session_id INTEGER NOT NULL REFERENCES summaries ON DELETE CASCADE,
    first_step INTEGER NOT NULL,
    last_step INTEGER NOT NULL,
    subgoal TEXT NOT NULL,
    steps INTEGER NOT NULL,   -- its actions, or else its input events
    PRIMARY KEY (session_id, first_step)
) WITHOUT ROWID;

-- The rowid is the session's id. Sub-goals and actions are one to a line.
CREATE VIRTUAL TABLE search USING fts5(summary, subgoals, actions, place, tokenize = 'porter unicode61');
CREATE VIRTUAL TABLE intention_search USING fts5(intention, tokenize = 'porter unicode61');

CREATE VIRTUAL TABLE search_uses USING fts5vocab(search, instance);
CREATE VIRTUAL TABLE search_stems USING fts5vocab(search, row);

CREATE TABLE embeddings (
    model TEXT NOT NULL,      -- a digest of its files
    text TEXT NOT NULL,
    vector BLOB NOT NULL,     -- 16-bit integers, of length 32,000
    session_id INTEGER NOT NULL,  -- one that has the text; the row goes with its summary
    PRIMARY KEY (model, text)
) WITHOUT ROWID;
CREATE INDEX embeddings_by_session ON embeddings (session_id);

CREATE TRIGGER summary_made AFTER INSERT ON summaries BEGIN
    UPDATE settings SET value = random() WHERE key = 'stamp';
END;

CREATE TRIGGER summary_forgotten AFTER DELETE ON summaries BEGIN
    DELETE FROM search WHERE rowid = old.session_id;
    DELETE FROM intention_search WHERE rowid = old.session_id;
    DELETE FROM embeddings WHERE session_id = old.session_id;
END;
