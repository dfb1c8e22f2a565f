-- Importing a file: its row of `files`, its rows of `session_files`, and its sessions and events.

-- name: file.add
INSERT INTO files (path, origin, format) VALUES (?1, ?2, '');

-- name: file.finish
UPDATE files SET (format, digest, given, detail_digest, property_keys) = (?2, ?3, ?4, ?5, ?6) WHERE id = ?1;

-- name: file.changed
SELECT count(*), total(digest <> ?3 OR (?4 IS NOT NULL AND given IS NOT ?4)), total(given IS NOT ?4),
       total(detail_digest <> ?5)
FROM files WHERE path = ?2 AND id <> ?1;

-- name: file.stored_sessions
SELECT count(DISTINCT ordinal) FROM files JOIN session_files ON file_id = id WHERE path = ?2 AND id <> ?1;

-- name: files.drop_empty
DELETE FROM files WHERE path = ?1 AND format <> 'participants'
AND NOT EXISTS (SELECT 1 FROM session_files WHERE file_id = files.id);

-- name: file.earlier_sessions
SELECT identity, session_id FROM files JOIN session_files ON file_id = id
WHERE path = ?2 AND id <> ?1 AND idle_us IS NULL;

-- name: session_files.of_path
SELECT * FROM imported_sessions WHERE path = ?2 AND file_id <> ?1;

-- name: session_files.with_events
SELECT * FROM imported_sessions WHERE digest = ?1 AND identity = ?2 AND other_names
UNION ALL
SELECT * FROM imported_sessions WHERE digest = ?1 AND participant = ?3 AND session = ?4 AND other_names IS NULL;

-- name: session_files.any_renamed
SELECT 1 FROM session_files INDEXED BY session_files_by_identity WHERE other_names LIMIT 1;

-- name: session_files.renamed
SELECT 1 FROM session_files WHERE identity = ?1 AND other_names LIMIT 1;

-- name: session_files.of_pieces
SELECT * FROM imported_sessions WHERE identity = ?1 AND other_names AND idle_us IS NOT NULL
ORDER BY session_start_us, session_id;

-- name: session_file.reassign
UPDATE session_files SET file_id = ?3, ordinal = ?4 WHERE session_id = ?1 AND file_id = ?2;

-- name: session_files.second
SELECT 1 FROM session_files WHERE session_id = ?1 LIMIT 1 OFFSET 1;

-- name: session.full_name
SELECT participant || '/' || session FROM sessions WHERE id = ?1;

-- name: session_file.was_imported
SELECT count(*) FROM files JOIN session_files ON file_id = id
WHERE path = ?2 AND id <> ?1 AND ordinal = ?3 AND session_files.digest = ?4;

-- name: file.duplicate
SELECT path FROM files WHERE digest = ?2 AND id <> ?1 AND path IS NOT ?3;

-- name: file.is_on_disk
-- Whether the log was a file of its own, and neither an archive's member nor standard input.
SELECT 1 FROM files WHERE path = ?1 AND origin = path;

-- name: session_files.totals
SELECT file_id, digest, key_events, mouse_events, scrolls, actions - coalesce(visits, 0), gaze_samples, start_us, end_us
FROM session_files WHERE session_id = ?1;

-- name: file.path
SELECT path FROM files WHERE id = ?1;

-- name: participant.add_attribute
INSERT INTO participant_attributes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?3 WHERE ?4;

-- name: session.update_totals
UPDATE sessions
SET (events, key_events, mouse_events, scrolls, actions, gaze_samples, start_us, duration_ms) = (
    SELECT total(p.key_events + p.mouse_events + p.scrolls + p.actions + p.gaze_samples),
           total(p.key_events), total(p.mouse_events), total(p.scrolls), total(p.actions),
           total(p.gaze_samples), min(p.start_us), (max(p.end_us) - min(p.start_us)) / 1000.0
    FROM session_files AS p WHERE session_id = ?1)
WHERE id = ?1;

-- name: page.add
INSERT OR REPLACE INTO pages VALUES (?1, ?2, ?3, ?4, ?5);

-- name: session_file.delete
DELETE FROM session_files WHERE session_id = ?1 AND file_id = ?2;

-- name: file.add_without_events
INSERT INTO files (path, origin, format) SELECT ?1, ?1, 'participants'
WHERE ?1 IS NOT NULL AND NOT EXISTS (SELECT 1 FROM files WHERE path = ?1);

-- name: file.sessions
SELECT session_id FROM files JOIN session_files ON file_id = id WHERE path = ?1;

-- name: session.find
SELECT id, events, start_us + CAST(round(duration_ms * 1000) AS INTEGER), task FROM sessions
WHERE session = ?1 AND participant = ?2;

-- name: session.find_by_name
SELECT id, events, start_us + CAST(round(duration_ms * 1000) AS INTEGER), task FROM sessions WHERE session = ?1;

-- name: session.find_by_id
SELECT id, events, start_us + CAST(round(duration_ms * 1000) AS INTEGER), task FROM sessions WHERE id = ?1;

-- name: session.find_neighbour
-- Of the participant's sessions named PARTICIPANT-DATE-TIME, the one before ?2, or else the one after.
SELECT id, events, start_us + CAST(round(duration_ms * 1000) AS INTEGER) AS end_us, task FROM sessions
WHERE id IN (
    (SELECT id FROM sessions WHERE session > ?1 || '-' AND session <= ?1 || ?2 AND +participant = ?1
     ORDER BY session DESC LIMIT 1),
    (SELECT id FROM sessions WHERE session > ?1 || ?2 AND session < ?1 || '.' AND +participant = ?1
     ORDER BY session LIMIT 1))
AND end_us >= ?3 AND start_us <= ?4 ORDER BY start_us;

-- name: session.find_only
SELECT id, events, start_us + CAST(round(duration_ms * 1000) AS INTEGER) AS end_us, task FROM sessions
WHERE session = ?1 AND participant BETWEEN coalesce(?2, '') AND coalesce(?2, x'') AND end_us >= ?3 AND start_us <= ?4
GROUP BY session HAVING count(*) = 1;

-- name: sessions.last_id
SELECT max(id) FROM sessions;

-- name: sessions.add
INSERT OR FAIL INTO sessions VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: session_files.add
INSERT OR FAIL INTO session_files (session_id, file_id, ordinal, identity, digest, detail_digest, key_events,
    mouse_events, scrolls, actions, gaze_samples, start_us, end_us, x_min, x_max, y_min, y_max)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: session_file.check_names
-- An identity is the participant's length in bytes, a space, the participant and the session.
UPDATE session_files SET other_names = 1 WHERE session_id = ?1 AND file_id = ?2
AND identity <> (SELECT length(CAST(participant AS BLOB)) || ' ' || participant || session FROM sessions WHERE id = ?1);

-- name: session_sets.add
INSERT OR FAIL INTO session_sets VALUES (?, ?);

-- name: attribute_set.add
INSERT INTO attribute_sets (pairs) VALUES (?1);

-- name: session.extend_totals
-- The file's events come after all the session's others, which have times.
UPDATE sessions AS s
SET (events, key_events, mouse_events, scrolls, actions, gaze_samples, duration_ms) = (
    SELECT s.events + p.key_events + p.mouse_events + p.scrolls + p.actions + p.gaze_samples,
           s.key_events + p.key_events, s.mouse_events + p.mouse_events, s.scrolls + p.scrolls,
           s.actions + p.actions, s.gaze_samples + p.gaze_samples, (p.end_us - s.start_us) / 1000.0
    FROM session_files AS p WHERE session_id = ?1 AND file_id = ?2)
WHERE id = ?1;

-- name: login.add
INSERT OR IGNORE INTO logins VALUES (?1, ?2);

-- name: login.user
SELECT min(participant) FROM logins JOIN sessions ON id = session_id WHERE anonymous_id = ?1
HAVING count(DISTINCT participant) = 1;

-- name: logins.anonymous_sessions
SELECT id FROM sessions WHERE participant IN (SELECT anonymous_id FROM logins);
