-- name: file.add
INSERT INTO files (path, origin, format) VALUES (?1, ?2, '') RETURNING id;

-- name: file.finish
UPDATE files SET format = ?2, digest = ?3, given = ?4 WHERE id = ?1;

-- name: file.changed
SELECT count(*) FROM files WHERE path = ?2 AND id <> ?1
AND (digest <> ?3 OR (?4 IS NOT NULL AND given IS NOT ?4));

-- name: file.earlier_parts
SELECT session_id, file_id, participant, identity, count(*) OVER (PARTITION BY file_id, ordinal)
FROM files AS f
JOIN parts ON file_id = f.id JOIN sessions AS s ON s.id = session_id
WHERE path = ?2 AND f.id <> ?1;

-- name: file.earlier_has_part
SELECT count(*) FROM files JOIN parts ON file_id = id WHERE path = ?2 AND id <> ?1 AND ordinal = ?3;

-- name: part.exists
SELECT count(*) FROM parts WHERE digest = ?1 AND identity = ?2;

-- name: file.twin
SELECT path FROM files WHERE digest = ?2 AND id <> ?1 AND path IS NOT ?3;

-- name: file.namesakes
SELECT own || ' and ' || other.participant
FROM (SELECT DISTINCT participant AS own FROM parts JOIN sessions ON id = session_id WHERE file_id = ?1)
JOIN sessions AS other ON other.participant COLLATE NOCASE = own AND other.participant <> own
LIMIT 1;

-- name: session.open
INSERT INTO sessions (participant, session) VALUES (?1, ?2)
ON CONFLICT DO UPDATE SET events = events RETURNING id, events, task;

-- name: session.reopen
SELECT id, events, task FROM sessions WHERE id = ?1;

-- name: session.parts
SELECT file_id, p.digest, key_events, mouse_events, scrolls, actions, gaze_samples,
       start_us, end_us, path
FROM parts AS p JOIN files ON id = file_id WHERE session_id = ?1;

-- name: session.describe
-- With ?9 the file's labels win over those already there.
UPDATE sessions SET
    task = coalesce(iif(?9, ?2, NULL), task, ?2),
    interface = coalesce(iif(?9, ?3, NULL), interface, ?3),
    domain = coalesce(iif(?9, ?4, NULL), domain, ?4),
    subdomain = coalesce(iif(?9, ?5, NULL), subdomain, ?5),
    intention = coalesce(iif(?9, ?6, NULL), intention, ?6),
    screen_width = coalesce(iif(?9, ?7, NULL), screen_width, ?7),
    screen_height = coalesce(iif(?9, ?8, NULL), screen_height, ?8)
WHERE id = ?1;

-- name: session.add_attribute
INSERT INTO session_attributes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?3 WHERE ?4;

-- name: participant.add_attribute
INSERT INTO participant_attributes VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET value = ?3 WHERE ?4;

-- name: session.drop_if_empty
DELETE FROM sessions WHERE id = ?1 AND events = 0;

-- name: session.total
UPDATE sessions
SET (events, key_events, mouse_events, scrolls, actions, gaze_samples, start_us, duration_ms) = (
    SELECT total(p.key_events + p.mouse_events + p.scrolls + p.actions + p.gaze_samples),
           total(p.key_events), total(p.mouse_events), total(p.scrolls), total(p.actions),
           total(p.gaze_samples), min(p.start_us), (max(p.end_us) - min(p.start_us)) / 1000.0
    FROM parts AS p WHERE session_id = ?1)
WHERE id = ?1;

-- name: page.add
INSERT INTO pages VALUES (?1, ?2, ?3, ?4, ?5);

-- name: part.add
INSERT INTO parts VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, ?16);

-- name: part.drop
DELETE FROM events WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff AND file_id = ?2;
DELETE FROM parts WHERE session_id = ?1 AND file_id = ?2;

-- name: events.insert
-- The writer adds the rows of parameters.
INSERT OR FAIL INTO events (file_id, {columns}) VALUES

-- name: events.scrub
UPDATE events SET value = NULL WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff AND value = ?2;

-- name: session.was_split
SELECT count(*) FROM sessions JOIN parts ON session_id = id
WHERE participant = ?1 AND session = ?2 || '-1' AND identity = ?3;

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

-- name: session.times
SELECT time_us FROM events WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff AND time_us IS NOT NULL
ORDER BY id;

-- name: piece.add
INSERT INTO sessions (session, participant, task, interface, domain, subdomain, intention, screen_width,
                      screen_height)
SELECT ?2, participant, task, interface, domain, subdomain, intention, screen_width, screen_height
FROM sessions WHERE id = ?1 RETURNING id;

-- name: piece.fill
-- Steps from ?3 and before ?4 go from session ?1 to ?2. Its parts keep their digests, by which their
-- files are known to have been imported.
UPDATE events SET id = (?2 << 32) + (id & 0xffffffff) - ?3 + 1
WHERE id >= (?1 << 32) + ?3 AND id < (?1 << 32) + ?4;
INSERT INTO session_attributes SELECT ?2, key, value FROM session_attributes WHERE session_id = ?1;
INSERT INTO parts (session_id, file_id, ordinal, identity, digest, key_events, mouse_events, scrolls,
                   actions, gaze_samples)
SELECT ?2, file_id, ordinal, identity, digest, 0, 0, 0, 0, 0 FROM parts WHERE session_id = ?1;

-- name: piece.count
-- Its parts' totals, afresh from its events. 30000 is BEYOND_ANY_SCREEN.
UPDATE parts SET (key_events, mouse_events, scrolls, actions, gaze_samples, start_us, end_us, x_min,
                  x_max, y_min, y_max) = (
    SELECT total(kind LIKE 'key%'), total(of_mouse), total(kind = 'scroll'), total(kind = 'action'),
           total(kind = 'gaze'), min(time_us), max(time_us), min(x) FILTER (WHERE of_mouse AND near),
           max(x) FILTER (WHERE of_mouse AND near), min(y) FILTER (WHERE of_mouse AND near),
           max(y) FILTER (WHERE of_mouse AND near)
    FROM (SELECT *, kind LIKE 'mouse%' OR kind = 'click' AS of_mouse, max(abs(x), abs(y)) < 30000 AS near
          FROM events WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff) AS own
    WHERE own.file_id = parts.file_id)
WHERE session_id = ?1;
DELETE FROM parts
WHERE session_id = ?1 AND key_events + mouse_events + scrolls + actions + gaze_samples = 0;
DELETE FROM cohorts WHERE digest IN (SELECT cohort FROM cohort_sessions WHERE session_id = ?1);

-- name: file.sessions
SELECT session_id FROM files JOIN parts ON file_id = id WHERE path = ?1;
