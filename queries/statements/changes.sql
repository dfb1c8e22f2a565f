-- Labelling, splitting and dropping sessions, and taking those back.

-- name: session.field
SELECT CASE ?2
    WHEN 'session' THEN session WHEN 'participant' THEN participant WHEN 'task' THEN task
    WHEN 'interface' THEN interface WHEN 'domain' THEN domain WHEN 'subdomain' THEN subdomain
    WHEN 'intention' THEN intention
    WHEN 'screen' THEN iif(screen_width IS NULL, NULL, printf('%.15gx%.15g', screen_width, screen_height))
    END
FROM sessions WHERE id = ?1;

-- name: session.own_attribute
SELECT value FROM session_attributes WHERE session_id = ?1 AND key = ?2;

-- name: session.set_field
UPDATE sessions SET
    session = iif(?2 = 'session', ?3, session),
    participant = iif(?2 = 'participant', ?3, participant),
    task = iif(?2 = 'task', ?3, task),
    interface = iif(?2 = 'interface', ?3, interface),
    domain = iif(?2 = 'domain', ?3, domain),
    subdomain = iif(?2 = 'subdomain', ?3, subdomain),
    intention = iif(?2 = 'intention', ?3, intention),
    screen_width = iif(?2 = 'screen', CAST(?3 AS REAL), screen_width),
    screen_height = iif(?2 = 'screen', CAST(substr(?3, instr(?3, 'x') + 1) AS REAL), screen_height)
WHERE id = ?1;

-- name: session.set_attribute
-- Other sessions may share the set, so the session gets a new one.
INSERT INTO attribute_sets (pairs)
SELECT json_group_object(key, value) FROM (
    SELECT key, value FROM session_attributes WHERE session_id = ?1 AND key <> ?2
    UNION ALL SELECT ?2, ?3 WHERE ?3 IS NOT NULL ORDER BY key COLLATE NOCASE);
DELETE FROM session_sets WHERE session_id = ?1;
INSERT INTO session_sets SELECT ?1, max(id) FROM attribute_sets;

-- name: session.name_taken
-- The other session, if any, whose name session ?1 would get from session.set_field.
SELECT o.participant || '/' || o.session FROM sessions AS s JOIN sessions AS o
ON o.id <> s.id AND o.session = iif(?2 = 'session', ?3, s.session)
    AND o.participant = iif(?2 = 'participant', ?3, s.participant)
WHERE s.id = ?1;

-- name: session.mouse_extent
SELECT min(x_min), max(x_max), min(y_min), max(y_max) FROM session_files WHERE session_id = ?1;

-- name: participant.pass_on
INSERT OR IGNORE INTO participant_attributes
SELECT ?2, key, value FROM participant_attributes WHERE participant = ?1;

-- name: participant.drop_if_gone
DELETE FROM participant_attributes
WHERE participant = ?1 AND NOT EXISTS (SELECT 1 FROM sessions WHERE participant = ?1);

-- name: sessions.with_task
SELECT id, task FROM sessions WHERE lower(task) = lower(?1);

-- name: label.is_manual
SELECT 1 FROM manual_labels WHERE session_id = ?1 AND key = ?2;

-- name: label.set_manual
DELETE FROM manual_labels WHERE session_id = ?1 AND key = ?2;
INSERT INTO manual_labels SELECT ?1, ?2 WHERE ?3;

-- name: labels.manual
SELECT key FROM manual_labels WHERE session_id = ?1;

-- name: label.detach
INSERT INTO detached_labels
SELECT sha256(?2), iif(EXISTS (SELECT 1 FROM session_files WHERE session_id = ?1 AND idle_us IS NOT NULL),
                       start_us, NULL), ?3, ?4
FROM sessions WHERE id = ?1;

-- name: labels.widen_detached
-- A label that all ?2 pieces share is the whole session's, and so also that of any new piece.
UPDATE detached_labels SET start_us = NULL WHERE identity = sha256(?1) AND (key, quote(value)) IN (
    SELECT key, quote(value) FROM detached_labels WHERE identity = sha256(?1) AND key <> 'session'
    GROUP BY key, value HAVING count(*) >= ?2);

-- name: labels.detached
SELECT key, value FROM detached_labels AS label JOIN sessions AS s ON s.id = ?1
WHERE identity = sha256(?2) AND (label.start_us IS NULL OR
    label.start_us BETWEEN s.start_us AND s.start_us + round(s.duration_ms * 1000))
ORDER BY label.start_us DESC NULLS FIRST;

-- name: labels.clear_detached
DELETE FROM detached_labels WHERE identity = sha256(?1);

-- name: detached.any
SELECT EXISTS (SELECT 1 FROM detached_labels) OR EXISTS (SELECT 1 FROM detached_summaries);

-- name: detached.of_identity
SELECT EXISTS (SELECT 1 FROM detached_labels WHERE identity = sha256(?1))
    OR EXISTS (SELECT 1 FROM detached_summaries WHERE identity = sha256(?1));

-- name: session.identity
SELECT identity FROM session_files WHERE session_id = ?1 ORDER BY file_id LIMIT 1;

-- name: summary.is_by_model
SELECT 1 FROM summaries WHERE session_id = ?1 AND (made_with <> 'rules' OR subgoals_with <> 'rules');

-- name: session.action_digest
-- A digest of all the events that a summary is made from, apart from the events of file ?2. Visits to
-- areas of interest count, here and below, only in a session without other actions.
SELECT sha256(coalesce(group_concat(printf('%Q%Q%Q%Q', name, role, label, value)), '')) FROM stored_events
WHERE session_id = ?1 AND file_id IS NOT ?2
AND (kind = 'action' OR (kind = 'click' AND label IS NOT NULL))
    AND (role IS NOT 'area of interest' OR NOT EXISTS (
        SELECT 1 FROM stored_events WHERE session_id = ?1 AND kind = 'action' AND role IS NOT 'area of interest'));

-- name: summary.detach
-- Sub-goals are kept by action and not by step, since other events may come between the actions.
WITH numbered AS MATERIALIZED (
    SELECT step, row_number() OVER (ORDER BY step) AS number FROM stored_events
    WHERE session_id = ?1 AND (kind = 'action' OR (kind = 'click' AND label IS NOT NULL))
    AND (role IS NOT 'area of interest' OR NOT EXISTS (
        SELECT 1 FROM stored_events WHERE session_id = ?1 AND kind = 'action' AND role IS NOT 'area of interest')))
INSERT OR REPLACE INTO detached_summaries
SELECT sha256(?2), ?3, ?4, made_with, summary, subgoals_with,
       (SELECT json_group_array(json_array(first.number, last.number, subgoal, steps))
        FROM subgoals JOIN numbered AS first ON first.step = first_step
        JOIN numbered AS last ON last.step = last_step WHERE session_id = ?1),
       coalesce((SELECT actions FROM search WHERE rowid = ?1), '')
FROM summaries WHERE session_id = ?1;

-- name: summaries.detached_of
SELECT 1 FROM detached_summaries WHERE identity = sha256(?1);

-- name: summary.detached
SELECT made_with, summary, subgoals_with, subgoals, actions,
       (SELECT coalesce(group_concat(json_extract(value, '$[2]'), char(10)), '') FROM json_each(subgoals))
FROM detached_summaries WHERE identity = sha256(?1) AND action_digest = ?2;

-- name: subgoals.attach
WITH numbered AS MATERIALIZED (
    SELECT step, row_number() OVER (ORDER BY step) AS number FROM stored_events
    WHERE session_id = ?1 AND (kind = 'action' OR (kind = 'click' AND label IS NOT NULL))
    AND (role IS NOT 'area of interest' OR NOT EXISTS (
        SELECT 1 FROM stored_events WHERE session_id = ?1 AND kind = 'action' AND role IS NOT 'area of interest')))
INSERT INTO subgoals
SELECT ?1, first.step, last.step, json_extract(value, '$[2]'), json_extract(value, '$[3]')
FROM json_each(?2) JOIN numbered AS first ON first.number = json_extract(value, '$[0]')
JOIN numbered AS last ON last.number = json_extract(value, '$[1]');

-- name: summary.clear_detached
DELETE FROM detached_summaries WHERE identity = sha256(?1) AND action_digest = ?2;

-- name: summaries.claim_detached
UPDATE detached_summaries SET file_id = ?2 WHERE identity = sha256(?1);

-- name: summaries.discard_detached
DELETE FROM detached_summaries WHERE file_id = ?1;
SELECT changes();

-- name: session.idle
SELECT min(idle_us) FROM session_files WHERE session_id = ?1;

-- name: session.set_idle
UPDATE session_files SET idle_us = ?2, other_names = 1 WHERE session_id = ?1;

-- name: piece.add
INSERT INTO sessions (session, participant, task, interface, domain, subdomain, intention, screen_width,
                      screen_height)
SELECT ?2, participant, task, interface, domain, subdomain, intention, screen_width, screen_height
FROM sessions WHERE id = ?1 RETURNING id;

-- name: piece.inherit
INSERT INTO session_sets SELECT ?2, set_id FROM session_sets WHERE session_id = ?1;
INSERT INTO manual_labels SELECT ?2, key FROM manual_labels WHERE session_id = ?1;

-- name: session_files.copy
-- Session ?2 is about to take events from session ?1. The rows keep their digests, by which their files are
-- known to have been imported.
INSERT OR IGNORE INTO session_files (session_id, file_id, ordinal, identity, digest, detail_digest, key_events,
                                     mouse_events, scrolls, actions, gaze_samples, idle_us, other_names)
SELECT ?2, file_id, ordinal, identity, digest, detail_digest, 0, 0, 0, 0, 0, idle_us, 1
FROM session_files WHERE session_id = ?1;

-- name: pages.move
-- The pages of session ?1's actions after the first ?3 go to session ?2, after its action ?4.
UPDATE pages SET session_id = ?2, action = action - ?3 + ?4 WHERE session_id = ?1 AND action > ?3;

-- name: session_files.recount
UPDATE session_files SET (key_events, mouse_events, scrolls, actions, gaze_samples, start_us, end_us,
                          x_min, x_max, y_min, y_max, visits) = (?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14)
WHERE session_id = ?1 AND file_id = ?2;

-- name: session_files.keep_only
-- ?2 is a JSON array of files.
DELETE FROM session_files WHERE session_id = ?1 AND file_id NOT IN (SELECT value FROM json_each(?2));

-- name: session.delete
DELETE FROM sessions WHERE id = ?1;

-- name: dropped.add
-- An identity is the participant's length in bytes, a space, the participant and the session.
WITH names (identity, path, ordinal, digest, start_us, end_us) AS (
    SELECT identity, path, ordinal, session_files.digest, start_us, end_us + idle_us
    FROM session_files JOIN files ON id = file_id WHERE session_id = ?1
    UNION SELECT length(CAST(participant AS BLOB)) || ' ' || participant || session, NULL, NULL, NULL, NULL, NULL
    FROM sessions WHERE id = ?1)
INSERT INTO dropped_sessions
SELECT sha256(?2), sha256(identity),
       sha256(substr(CAST(identity AS BLOB), instr(identity, ' ') + 1, CAST(identity AS INTEGER))),
       sha256(path), ordinal, digest, start_us, end_us
FROM names;
DELETE FROM detached_summaries WHERE identity IN (SELECT sha256(identity) FROM session_files WHERE session_id = ?1);

-- name: dropped.any
SELECT 1 FROM dropped_sessions LIMIT 1;

-- name: dropped.find
-- Finds a dropped session by identity ?1. Or by the digest ?2 of its events, at position ?4 in file ?3, or
-- if ?5 says that they cannot be equal by chance. Or by participant ?6 and the date ?7 of the first event.
-- The second column says whether only a piece of the session was dropped.
SELECT first_identity, identity = sha256(?1) AND end_us IS NOT NULL FROM dropped_sessions
WHERE identity = sha256(?1) OR (digest = ?2 AND (?5 OR (path = sha256(?3) AND ordinal = ?4)))
   OR (participant = sha256(?6) AND start_us = ?7)
ORDER BY 2;

-- name: dropped.steps
SELECT step FROM stored_events WHERE session_id = ?1 AND EXISTS (
    SELECT 1 FROM dropped_sessions WHERE identity = sha256(?2) AND time_us BETWEEN start_us AND end_us);

-- name: pages.delete
DELETE FROM pages WHERE session_id = ?1;

-- name: dropped.remove
DELETE FROM dropped_sessions WHERE first_identity = ?1;

-- name: dropped.participant
SELECT 1 FROM dropped_sessions WHERE participant = sha256(?1)
AND NOT EXISTS (SELECT 1 FROM sessions WHERE participant = ?1) LIMIT 1;

-- name: sessions.purge_index
-- The words of a deleted row stay in a search index until it is rebuilt.
INSERT INTO search (search) VALUES ('optimize');
INSERT INTO intention_search (intention_search) VALUES ('optimize');

-- name: change.add
INSERT INTO changes (command) VALUES (?1) RETURNING id;

-- name: change.last
SELECT id, command FROM changes ORDER BY id DESC LIMIT 1;

-- name: change.remove
DELETE FROM changes WHERE id = ?1;

-- name: change.add_label
INSERT INTO changed_labels (change_id, session_id, key, old_value, was_manual) VALUES (?1, ?2, ?3, ?4, ?5);

-- name: change.labels
SELECT session_id, key, old_value, was_manual FROM changed_labels WHERE change_id = ?1 ORDER BY id DESC;

-- name: change.label_count
SELECT count(*) FROM changed_labels WHERE change_id = ?1;

-- name: change.add_attributes
INSERT INTO changed_attributes
SELECT ?1, ?2, ?3,
       iif(key IN (SELECT key FROM participant_attributes WHERE participant = ?4), NULL, ?4), key, value
FROM participant_attributes WHERE participant = ?3;

-- name: change.undo_attributes
DELETE FROM participant_attributes WHERE (participant, key, value) IN (
    SELECT new_participant, key, value FROM changed_attributes WHERE change_id = ?1);
INSERT OR IGNORE INTO participant_attributes
SELECT old_participant, key, value FROM changed_attributes WHERE change_id = ?1;

-- name: change.add_piece
INSERT INTO changed_pieces VALUES (?1, ?2, ?3, ?4, ?5);

-- name: change.pieces
SELECT whole, session_id, old_name, old_idle_us FROM changed_pieces JOIN sessions ON id = session_id
WHERE change_id = ?1 ORDER BY whole, start_us;

-- name: changes.leave_piece
-- Piece ?1 is about to be joined to the first piece ?2, which holds its entries meanwhile.
UPDATE changed_labels SET session_id = ?2, piece_start_us = (SELECT start_us FROM sessions WHERE id = ?1)
WHERE session_id = ?1;

-- name: changes.return_to_piece
-- Piece ?1 has been cut from the first piece ?2. Only the earliest split can still be taken back.
UPDATE changed_labels SET session_id = ?1, piece_start_us = NULL
WHERE session_id = ?2 AND piece_start_us - (SELECT start_us FROM sessions WHERE id = ?1)
    BETWEEN 0 AND (SELECT round(duration_ms * 1000) FROM sessions WHERE id = ?1);
DELETE FROM changed_pieces WHERE session_id = ?2
AND change_id > (SELECT min(change_id) FROM changed_pieces WHERE session_id = ?2);
INSERT INTO changed_pieces
SELECT change_id, ?1, whole, old_name, old_idle_us FROM changed_pieces WHERE session_id = ?2 AND ?1 <> ?2;
