-- Format 5: events have properties, and a short session costs few rows and index entries.

-- The rules now word named events and commands differently. A migration runs without cascades.
DELETE FROM summaries WHERE made_with = 'rules' AND subgoals_with = 'rules'
    AND session_id IN (SELECT id >> 32 FROM events WHERE kind = 'action' AND role IS NULL);
DELETE FROM subgoals WHERE session_id NOT IN (SELECT session_id FROM summaries);

DROP VIEW timeline;
DROP VIEW attributes;
DROP VIEW stored_parts;

ALTER TABLE files ADD COLUMN property_keys TEXT;     -- JSON: the keys of its events' properties
ALTER TABLE files ADD COLUMN detail_digest INTEGER;  -- of what earlier formats did not keep; null in their rows

-- Some consecutive events of one session. src/store/event_block.h describes the text.
CREATE TABLE event_blocks (
    id INTEGER PRIMARY KEY,   -- session id * 2^32 + the step of the first event, from 1
    file_id INTEGER,
    steps INTEGER,            -- the number of events
    base_us INTEGER,
    events TEXT
);

-- quote() writes a number with all its digits, which json_array() does not.
INSERT INTO event_blocks
SELECT id, file_id, (SELECT count(*) FROM events WHERE id BETWEEN first.id AND first.id + 511),
       coalesce(time_us, 0), (
    SELECT '[' || group_concat(rtrim(json_array(
        time_us - coalesce(first.time_us, 0),
        CASE kind WHEN 'keydown' THEN 0 WHEN 'keyup' THEN 1 WHEN 'mousemove' THEN 2 WHEN 'mousedown' THEN 3
            WHEN 'mouseup' THEN 4 WHEN 'click' THEN 5 WHEN 'scroll' THEN 6 WHEN 'action' THEN 7 WHEN 'gaze' THEN 8 END,
        name, json(lower(quote(max(min(x, 1e308), -1e308)))),
        json(lower(quote(max(min(y, 1e308), -1e308)))), NULL, role, label, value,
        json(lower(quote(max(min(target_size, 1e308), -1e308)))),
        json(lower(quote(max(min(target_x, 1e308), -1e308)))),
        json(lower(quote(max(min(target_y, 1e308), -1e308)))),
        nullif(file_id, first.file_id)), ',nul]') || ']') || ']'
    FROM (SELECT * FROM events WHERE id BETWEEN first.id AND first.id + 511 ORDER BY id))
FROM events AS first WHERE id & 511 = 1;
DROP TABLE events;

-- The attributes of a session, or of many that have the same. A set is never changed.
CREATE TABLE attribute_sets (id INTEGER PRIMARY KEY, pairs TEXT NOT NULL);  -- a JSON object
INSERT INTO attribute_sets SELECT session_id, json_group_object(key, value) FROM session_attributes GROUP BY 1;
DROP TABLE session_attributes;
CREATE TABLE session_sets (session_id INTEGER PRIMARY KEY, set_id INTEGER NOT NULL);
INSERT INTO session_sets SELECT id, id FROM attribute_sets;

-- Renaming the two tables that are rebuilt must not redirect what refers to them.
PRAGMA legacy_alter_table = ON;
ALTER TABLE sessions RENAME TO old_sessions;
ALTER TABLE session_files RENAME TO old_session_files;
PRAGMA legacy_alter_table = OFF;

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
    -- These are totals over the session's rows of session_files.
    events INTEGER NOT NULL DEFAULT 0,
    key_events INTEGER NOT NULL DEFAULT 0,
    mouse_events INTEGER NOT NULL DEFAULT 0,
    scrolls INTEGER NOT NULL DEFAULT 0,
    actions INTEGER NOT NULL DEFAULT 0,
    gaze_samples INTEGER NOT NULL DEFAULT 0,
    start_us INTEGER,
    duration_ms REAL,
    UNIQUE (session, participant)
);
INSERT INTO sessions SELECT * FROM old_sessions;

-- What one file gave to one session.
CREATE TABLE session_files (
    session_id INTEGER NOT NULL,
    file_id INTEGER NOT NULL,
    ordinal INTEGER NOT NULL, -- which of the file's sessions this is
    identity TEXT NOT NULL,   -- its participant and name as imported
    digest INTEGER NOT NULL,
    key_events INTEGER NOT NULL,
    mouse_events INTEGER NOT NULL,
    scrolls INTEGER NOT NULL,
    actions INTEGER NOT NULL,
    gaze_samples INTEGER NOT NULL,
    start_us INTEGER,
    end_us INTEGER,
    x_min REAL, x_max REAL, y_min REAL, y_max REAL,  -- of the mouse
    idle_us INTEGER,          -- in a piece of a split session: the idle time at which it was cut
    detail_digest INTEGER,    -- of the events' properties
    other_names INTEGER,          -- 1 if the session's names may differ from the identity
    PRIMARY KEY (session_id, file_id)
) WITHOUT ROWID;
INSERT INTO session_files
SELECT p.*, NULL, iif(idle_us IS NULL AND identity = length(CAST(participant AS BLOB)) || ' ' || participant || session, NULL, 1)
FROM old_session_files AS p JOIN sessions AS s ON s.id = session_id;

DROP TABLE old_session_files;
DROP TABLE old_sessions;

-- The device on which a session's participant was logged in.
CREATE TABLE logins (
    session_id INTEGER PRIMARY KEY REFERENCES sessions ON DELETE CASCADE,
    anonymous_id TEXT NOT NULL
);
CREATE INDEX logins_by_device ON logins (anonymous_id);

-- The rules' summaries that chose their steps by how common each is among all the sessions.
CREATE TABLE abridged_summaries (session_id INTEGER PRIMARY KEY REFERENCES summaries ON DELETE CASCADE);

-- The arrays of src/journeys/action_log.h, in pieces.
CREATE TABLE action_log (
    id INTEGER PRIMARY KEY,   -- the array's number * 2^32 + the piece's
    bytes BLOB NOT NULL
);

-- The goal of each session that has one, as `goals` last found them.
CREATE TABLE goals (
    session_id INTEGER PRIMARY KEY,
    goal TEXT NOT NULL,       -- g1 has the most sessions
    name TEXT NOT NULL,
    route INTEGER,            -- the same for sessions that take the same route
    reached INTEGER           -- whether named events came to the goal's own event, if it has one
);

-- At most one row: how `goals` was last run. It outlives the goals, which are found again that way.
CREATE TABLE goal_runs (
    command TEXT NOT NULL,
    encoder TEXT NOT NULL,    -- a digest of its files; empty if none was used
    compared_by TEXT NOT NULL,
    threshold REAL,           -- null if there were only named events
    is_current INTEGER NOT NULL
);

-- The names that were given to whole goals. Sessions imported after last_session may join them.
CREATE TABLE goal_edits (
    change_id INTEGER NOT NULL REFERENCES changes ON DELETE CASCADE,
    name TEXT NOT NULL,
    last_session INTEGER NOT NULL
);

CREATE INDEX sessions_by_task ON sessions (task) WHERE task IS NOT NULL;
CREATE INDEX sessions_without_screen ON sessions (participant) WHERE mouse_events > 0 AND screen_width IS NULL;
CREATE INDEX session_files_by_identity ON session_files (identity) WHERE other_names;

CREATE TRIGGER session_deleted AFTER DELETE ON sessions BEGIN
    DELETE FROM session_files WHERE session_id = old.id;
    DELETE FROM event_blocks WHERE id BETWEEN old.id << 32 AND (old.id << 32) + 0xffffffff;
    DELETE FROM session_sets WHERE session_id = old.id;
    DELETE FROM embeddings WHERE session_id = old.id;
END;

-- The sets that no session has are deleted at the commit.
CREATE TRIGGER attribute_set_left AFTER DELETE ON session_sets BEGIN
    INSERT OR IGNORE INTO settings VALUES ('unused_attribute_sets', 1);
END;

CREATE TRIGGER session_names_changed AFTER UPDATE OF session, participant ON sessions
WHEN (old.session, old.participant) <> (new.session, new.participant) BEGIN
    UPDATE session_files SET other_names = 1 WHERE session_id = new.id;
END;

CREATE TRIGGER session_relabelled AFTER UPDATE OF task, participant, screen_width, screen_height ON sessions
WHEN (old.task, old.participant, old.screen_width, old.screen_height)
     IS NOT (new.task, new.participant, new.screen_width, new.screen_height) BEGIN
    DELETE FROM dataset_versions WHERE digest IN (SELECT dataset_version FROM dataset_sessions WHERE session_id = old.id);
END;

-- A model's summary outlives a change of the stated intention.
CREATE TRIGGER intention_restated AFTER UPDATE OF intention ON sessions BEGIN
    DELETE FROM intention_search WHERE rowid = new.id;
    INSERT INTO intention_search (rowid, intention)
    SELECT session_id, new.intention FROM summaries WHERE session_id = new.id AND new.intention IS NOT NULL;
END;

CREATE TRIGGER session_file_deleted AFTER DELETE ON session_files BEGIN
    DELETE FROM dataset_versions WHERE digest IN (
        SELECT dataset_version FROM dataset_sessions WHERE session_id = old.session_id);
    DELETE FROM files WHERE id = old.file_id AND NOT EXISTS (SELECT 1 FROM session_files WHERE file_id = old.file_id);
END;

-- Events that are imported again unchanged pass to the new row of `files`, with their pages.
CREATE TRIGGER session_file_reassigned AFTER UPDATE OF file_id ON session_files BEGIN
    UPDATE pages SET file_id = new.file_id WHERE session_id = old.session_id AND file_id = old.file_id;
    DELETE FROM files WHERE id = old.file_id AND NOT EXISTS (SELECT 1 FROM session_files WHERE file_id = old.file_id);
END;

CREATE VIEW imported_sessions AS
SELECT session_id, file_id, ordinal, p.digest, p.detail_digest,
       p.key_events + p.mouse_events + p.scrolls + p.actions + p.gaze_samples AS events,
       idle_us, identity, path, task, s.start_us AS session_start_us, session, participant, other_names
FROM session_files AS p JOIN files AS f ON f.id = file_id JOIN sessions AS s ON s.id = session_id;

CREATE VIEW session_attributes AS
SELECT session_id, CAST(pair.key AS TEXT) COLLATE NOCASE AS key, CAST(pair.value AS TEXT) AS value
FROM session_sets CROSS JOIN attribute_sets AS a ON a.id = set_id CROSS JOIN json_each(a.pairs) AS pair;

-- Each session's attributes: its own, then its participant's.
CREATE VIEW attributes AS
SELECT session_id, key, value FROM session_attributes
UNION ALL
SELECT s.id, p.key, p.value
FROM sessions AS s JOIN participant_attributes AS p USING (participant)
WHERE NOT EXISTS (SELECT 1 FROM session_attributes WHERE session_id = s.id AND key = p.key);

-- Within actlex, temporary views of the same names hide the next three, and are faster.
CREATE VIEW events AS
SELECT s.id AS session_id, (b.id & 0xffffffff) + e.key AS step,
       coalesce(json_extract(e.value, '$[12]'), b.file_id) AS file_id,
       b.base_us + json_extract(e.value, '$[0]') AS time_us,
       CASE json_extract(e.value, '$[1]') WHEN 0 THEN 'keydown' WHEN 1 THEN 'keyup' WHEN 2 THEN 'mousemove'
           WHEN 3 THEN 'mousedown' WHEN 4 THEN 'mouseup' WHEN 5 THEN 'click' WHEN 6 THEN 'scroll'
           WHEN 7 THEN 'action' WHEN 8 THEN 'gaze' END AS kind,
       CAST(json_extract(e.value, '$[2]') AS TEXT) AS name,
       CAST(json_extract(e.value, '$[3]') AS REAL) AS x,
       CAST(json_extract(e.value, '$[4]') AS REAL) AS y,
       CAST(json_extract(e.value, '$[6]') AS TEXT) AS role,
       CAST(json_extract(e.value, '$[7]') AS TEXT) AS label,
       CAST(json_extract(e.value, '$[8]') AS TEXT) AS value,
       CAST(json_extract(e.value, '$[9]') AS REAL) AS target_size,
       CAST(json_extract(e.value, '$[10]') AS REAL) AS target_x,
       CAST(json_extract(e.value, '$[11]') AS REAL) AS target_y,
       json_extract(e.value, '$[5]') AS properties
FROM sessions AS s NOT INDEXED CROSS JOIN event_blocks AS b NOT INDEXED  -- the planner underrates this range
ON b.id BETWEEN s.id << 32 AND (s.id << 32) + 0xffffffff CROSS JOIN json_each(b.events) AS e;

CREATE VIEW timeline AS
SELECT s.id AS session_id, s.session, s.participant, s.task, e.step, (e.time_us - s.start_us) / 1000.0 AS time_ms,
       e.kind, e.name, e.x, e.y, e.role, e.label, e.value, e.target_size, e.target_x, e.target_y
FROM sessions AS s CROSS JOIN events AS e ON e.session_id = s.id;

CREATE VIEW properties AS
SELECT e.session_id, e.step, e.name, json_extract(f.property_keys, '$[' || p.key || ']') COLLATE NOCASE AS key, p.value
FROM events AS e CROSS JOIN json_each(e.properties) AS p CROSS JOIN files AS f ON f.id = e.file_id
WHERE p.value <> '';
