-- Format 4: the workspace remembers what its user did by hand, so that no import takes it back.

ALTER TABLE parts RENAME TO session_files;
ALTER TABLE cohorts RENAME TO dataset_versions;
ALTER TABLE cohort_sessions RENAME TO dataset_sessions;
ALTER TABLE dataset_sessions RENAME cohort TO dataset_version;
ALTER TABLE recognitions RENAME cohort TO dataset_version;
ALTER TABLE prediction_scores RENAME cohort TO dataset_version;

-- The analyses that have been run to their end, which `report` includes.
CREATE TABLE completed_runs (
    id INTEGER PRIMARY KEY,
    selection TEXT NOT NULL,  -- the digest of the sessions, as in dataset_versions
    kind TEXT NOT NULL,       -- which analysis
    settings TEXT NOT NULL,   -- JSON: [name, value] pairs, sorted by name
    UNIQUE (selection, kind, settings)
);

-- Earlier formats kept a command line in `findings`. Split it into words as a shell would, a
-- character at a time, and pair each option with its value. char(1) stands for an escaped quote.
WITH RECURSIVE
scan (id, rest, open_quote, number, word) AS (
    SELECT id, replace(command, '''\''''', char(1)) || ' ', '', 0, '' FROM findings
    UNION ALL
    SELECT id, substr(rest, 2),
           CASE WHEN substr(rest, 1, 1) = open_quote THEN ''
                WHEN open_quote = '' AND substr(rest, 1, 1) IN ('''', '"') THEN substr(rest, 1, 1)
                ELSE open_quote END,
           number + (open_quote = '' AND rest LIKE ' %'),
           CASE WHEN open_quote = '' AND rest LIKE ' %' THEN ''
                WHEN substr(rest, 1, 1) = open_quote THEN word
                WHEN open_quote = '' AND substr(rest, 1, 1) IN ('''', '"') THEN word
                ELSE word || substr(rest, 1, 1) END
    FROM scan WHERE rest <> ''),
words AS (
    SELECT id, number, replace(word, char(1), '''') AS word,
           replace(lead(word, 1, '--') OVER line, char(1), '''') AS next_word,
           NOT max(word LIKE '--%') OVER line OR max(word = '--') OVER line AS is_argument
    FROM scan WHERE open_quote = '' AND rest LIKE ' %'
    WINDOW line AS (PARTITION BY id ORDER BY number)),
pairs AS (
    SELECT id, number, iif(is_argument, 'argument', substr(word, 3)) AS name,
           iif(is_argument, word, iif(next_word LIKE '--%', '', next_word)) AS value
    FROM words WHERE number > 0 AND word <> '--' AND (is_argument OR word LIKE '--%')),
kinds (command, kind) AS (
    VALUES ('recognise', 'recognition'), ('sweep', 'encoding_comparison'), ('curve', 'learning_curve'),
           ('differ', 'group_comparison'), ('predict', 'prediction'), ('synonyms', 'synonyms'))
INSERT OR IGNORE INTO completed_runs
SELECT f.id, selection, kind,
       (SELECT json_group_array(json_array(name, value))
        FROM (SELECT name, value FROM pairs WHERE pairs.id = f.id ORDER BY name, number))
FROM findings AS f JOIN words ON words.id = f.id AND number = 0 JOIN kinds ON kinds.command = word
ORDER BY f.id;

DROP TRIGGER cohort_forgotten;
DROP TABLE findings;
CREATE TRIGGER dataset_version_deleted AFTER DELETE ON dataset_versions BEGIN
    DELETE FROM completed_runs WHERE selection = old.digest;
END;

-- SHA-256 of the file as it was written. Without one, the file counts as edited.
ALTER TABLE outputs ADD COLUMN digest TEXT;

-- Set in the parts of a split session's pieces: the idle time at which the session was cut.
ALTER TABLE session_files ADD COLUMN idle_us INTEGER;
CREATE INDEX split_parts ON session_files (identity) WHERE idle_us IS NOT NULL;

-- Earlier formats did not record it. Just under the shortest gap between pieces gives the same pieces.
UPDATE session_files SET idle_us = gaps.shortest - 1
FROM (SELECT identity, min(gap) AS shortest
      FROM (SELECT identity,
                   start_us - lag(end_us) OVER (PARTITION BY identity ORDER BY start_us) AS gap
            FROM (SELECT identity, min(start_us) AS start_us, max(end_us) AS end_us FROM session_files
                  WHERE identity IN (SELECT identity FROM session_files GROUP BY file_id, ordinal
                                     HAVING count(*) > 1)
                  GROUP BY session_id, identity))
      WHERE gap > 0 GROUP BY identity) AS gaps
WHERE gaps.identity = session_files.identity;

CREATE VIEW stored_parts AS
SELECT session_id, file_id, ordinal, p.digest,
       p.key_events + p.mouse_events + p.scrolls + p.actions + p.gaze_samples AS events,
       idle_us, identity, path, task, s.start_us AS session_start_us
FROM session_files AS p JOIN files AS f ON f.id = file_id JOIN sessions AS s ON s.id = session_id;

-- A part that is imported again unchanged passes to the new row of `files`, with its pages.
CREATE TRIGGER part_adopted AFTER UPDATE OF file_id ON session_files BEGIN
    UPDATE pages SET file_id = new.file_id WHERE session_id = old.session_id AND file_id = old.file_id;
    DELETE FROM files WHERE id = old.file_id AND NOT EXISTS (SELECT 1 FROM session_files WHERE file_id = old.file_id);
END;

-- The fields and attributes that `label` has set or taken away. No import changes them.
CREATE TABLE manual_labels (
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL COLLATE NOCASE,
    PRIMARY KEY (session_id, key)
) WITHOUT ROWID;

-- In the next three tables a name or a path is kept only as its SHA-256, since its session is gone.

-- The manual labels of a session that an import removed, until an import brings the session back.
CREATE TABLE detached_labels (
    identity TEXT NOT NULL,   -- of session_files.identity
    start_us INTEGER,         -- where the labelled piece began; NULL for a whole session's label
    key TEXT NOT NULL,
    value TEXT
);
CREATE INDEX detached_labels_by_identity ON detached_labels (identity);

-- A language model's summary of a session that has been split or is being imported again. It goes
-- back to a session of that identity which has the same actions.
CREATE TABLE detached_summaries (
    identity TEXT NOT NULL,
    action_digest TEXT NOT NULL,
    file_id INTEGER,          -- the import that detached it; NULL for `split`
    made_with TEXT NOT NULL,
    summary TEXT NOT NULL,
    subgoals_with TEXT NOT NULL,
    subgoals TEXT NOT NULL,   -- JSON: [first action, last action, sub-goal, steps] for each
    actions TEXT NOT NULL,    -- as in the table `search`
    PRIMARY KEY (identity, action_digest)
);

-- What `drop` removed, a row for each name and part of the session. Imports leave these out.
CREATE TABLE dropped_sessions (
    first_identity TEXT NOT NULL,  -- the same in all the rows of one session
    identity TEXT NOT NULL,
    participant TEXT NOT NULL,
    path TEXT,
    ordinal INTEGER,          -- these three as in `session_files`
    digest INTEGER,
    start_us INTEGER,
    end_us INTEGER            -- set only for a piece of a split session: the rest may be imported
);
CREATE INDEX dropped_by_identity ON dropped_sessions (identity);
CREATE INDEX dropped_by_digest ON dropped_sessions (digest);
CREATE INDEX dropped_by_participant ON dropped_sessions (participant, start_us);
CREATE INDEX dropped_by_session ON dropped_sessions (first_identity);

-- The undo log: a row for each `label` or `split`, and below it what that command changed.
CREATE TABLE changes (id INTEGER PRIMARY KEY, command TEXT NOT NULL);

CREATE TABLE changed_labels (
    id INTEGER PRIMARY KEY,
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    key TEXT NOT NULL,
    old_value TEXT,
    was_manual INTEGER NOT NULL,
    piece_start_us INTEGER    -- only while an import has joined the piece to the others
);
CREATE INDEX changed_labels_by_session ON changed_labels (session_id);

-- The attributes that followed a session from one participant to another.
CREATE TABLE changed_attributes (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,
    old_participant TEXT NOT NULL,
    new_participant TEXT,     -- NULL if that participant had the attribute already
    key TEXT NOT NULL,
    value TEXT NOT NULL
);
CREATE INDEX changed_attributes_by_session ON changed_attributes (session_id);

CREATE TABLE changed_pieces (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    session_id INTEGER NOT NULL REFERENCES sessions ON DELETE CASCADE,  -- the piece
    whole INTEGER NOT NULL,   -- the id of the session that was split
    old_name TEXT NOT NULL,
    old_idle_us INTEGER
);
CREATE INDEX changed_pieces_by_session ON changed_pieces (session_id);
