-- Importing a file: its row of `files`, its rows of `session_files`, and its sessions and events.

-- name: file.add
INSERT INTO files (path, origin, format) VALUES (?1, ?2, '') RETURNING id;

-- name: file.finish
UPDATE files SET format = ?2, digest = ?3, given = ?4 WHERE id = ?1;

-- name: file.changed
SELECT count(*), total(digest <> ?3 OR (?4 IS NOT NULL AND given IS NOT ?4)), total(given IS NOT ?4)
FROM files WHERE path = ?2 AND id <> ?1;

-- name: files.drop_empty
DELETE FROM files WHERE path = ?1 AND format <> 'participants'
AND NOT EXISTS (SELECT 1 FROM session_files WHERE file_id = files.id);

-- name: file.earlier_sessions
SELECT identity, session_id FROM files JOIN session_files ON file_id = id
WHERE path = ?2 AND id <> ?1 AND idle_us IS NULL;

-- name: session_files.of_path
SELECT * FROM stored_parts WHERE path = ?2 AND file_id <> ?1;

-- name: session_files.with_events
SELECT * FROM stored_parts WHERE digest = ?1 AND identity = ?2;

-- name: session_files.of_pieces
SELECT * FROM stored_parts WHERE identity = ?1 AND idle_us IS NOT NULL ORDER BY session_start_us, session_id;

-- name: session_file.reassign
UPDATE events SET file_id = ?3 WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff AND file_id = ?2;
UPDATE session_files SET file_id = ?3, ordinal = ?4 WHERE session_id = ?1 AND file_id = ?2;

-- name: session_files.count
SELECT count(*) FROM session_files WHERE session_id = ?1;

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

-- name: file.case_clash
SELECT own || ' and ' || other.participant
FROM (SELECT DISTINCT participant AS own FROM session_files JOIN sessions ON id = session_id WHERE file_id = ?1)
JOIN sessions AS other ON other.participant COLLATE NOCASE = own AND other.participant <> own
LIMIT 1;

-- name: session.open
INSERT INTO sessions (participant, session) VALUES (?1, ?2)
ON CONFLICT DO UPDATE SET events = events RETURNING id, events, task;

-- name: session.open_by_id
SELECT id, events, task FROM sessions WHERE id = ?1;

-- name: session_files.totals
SELECT file_id, p.digest, key_events, mouse_events, scrolls, actions, gaze_samples,
       start_us, end_us, path
FROM session_files AS p JOIN files ON id = file_id WHERE session_id = ?1;

-- name: session.set_fields
UPDATE sessions SET (task, interface, domain, subdomain, intention, screen_width, screen_height)
    = (?2, ?3, ?4, ?5, ?6, ?7, ?8)
WHERE id = ?1;

-- name: session.add_attribute
INSERT OR IGNORE INTO session_attributes VALUES (?1, ?2, ?3);

-- name: participant.add_attribute
INSERT INTO participant_attributes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?3 WHERE ?4;

-- name: session.drop_if_empty
DELETE FROM sessions WHERE id = ?1 AND events = 0
AND NOT EXISTS (SELECT 1 FROM events WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff);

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

-- name: session_file.add
INSERT INTO session_files VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16, NULL);

-- name: session_file.delete
DELETE FROM events WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff AND file_id = ?2;
DELETE FROM session_files WHERE session_id = ?1 AND file_id = ?2;

-- name: events.insert
-- The writer adds the rows of parameters.
INSERT OR FAIL INTO events (file_id, {columns}) VALUES

-- name: events.scrub
UPDATE events SET (label, value) = (?2, ?3) WHERE id = ?1;

-- name: events.texts
SELECT id, label, value FROM events
WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff AND file_id = ?2 AND coalesce(label, value) IS NOT NULL;

-- name: events.reorder
-- Numbers the steps afresh, by time and then by arrival, through the unused upper half of the
-- session's ids.
INSERT INTO events
SELECT (?1 << 32) + 0x80000000 + row_number() OVER (ORDER BY time_us NULLS LAST, id),
       file_id, time_us, kind, name, x, y, role, label, value, target_size, target_x, target_y
FROM events WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0x7fffffff;
DELETE FROM events WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0x7fffffff;
UPDATE events SET id = id - 0x80000000 WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff;

-- name: file.add_without_events
INSERT INTO files (path, origin, format) SELECT ?1, ?1, 'participants'
WHERE ?1 IS NOT NULL AND NOT EXISTS (SELECT 1 FROM files WHERE path = ?1);

-- name: file.sessions
SELECT session_id FROM files JOIN session_files ON file_id = id WHERE path = ?1;
