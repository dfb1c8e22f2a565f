-- Events, which are stored in blocks. src/store/event_block.h describes a block's text.

-- name: event_blocks.add
INSERT OR FAIL INTO event_blocks VALUES (?, ?, ?, ?, ?);

-- name: event_blocks.between
SELECT * FROM event_blocks WHERE id BETWEEN ?1 AND ?2 ORDER BY id;

-- name: event_blocks.holding
-- The blocks that hold the events with ids from ?1 to ?2, and perhaps the one before.
SELECT * FROM event_blocks
WHERE id BETWEEN iif(?1 & 0xffffffff = 1, ?1, (SELECT max(id) FROM event_blocks WHERE id <= ?1)) AND ?2 ORDER BY id;

-- name: event_blocks.delete
DELETE FROM event_blocks WHERE id BETWEEN (?1 << 32) + ?2 + 1 AND (?1 << 32) + 0xffffffff;

-- name: event_blocks.last_step
SELECT (id & 0xffffffff) + steps - 1 FROM event_blocks
WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff ORDER BY id DESC LIMIT 1;

-- name: file.property_keys
SELECT value FROM files, json_each(property_keys) WHERE files.id = ?1;

-- name: stored_events.declare
CREATE TABLE stored_events (
    session_id INTEGER, step INTEGER, file_id INTEGER, time_us INTEGER, kind TEXT, name TEXT, x REAL, y REAL,
    role TEXT, label TEXT, value TEXT, target_size REAL, target_x REAL, target_y REAL, properties TEXT);

-- name: stored_events.add_views
-- These hide the workspace's views of the same names, and give the same rows faster.
CREATE TEMP VIEW events AS
SELECT e.* FROM sessions AS s NOT INDEXED CROSS JOIN stored_events AS e ON e.session_id = s.id;
CREATE TEMP VIEW timeline AS
SELECT s.id AS session_id, s.session, s.participant, s.task, e.step, (e.time_us - s.start_us) / 1000.0 AS time_ms,
       e.kind, e.name, e.x, e.y, e.role, e.label, e.value, e.target_size, e.target_x, e.target_y
FROM sessions AS s CROSS JOIN stored_events AS e ON e.session_id = s.id;
CREATE TEMP VIEW properties AS
SELECT e.session_id, e.step, e.name, json_extract(f.property_keys, '$[' || p.key || ']') COLLATE NOCASE AS key, p.value
FROM events AS e CROSS JOIN json_each(e.properties) AS p CROSS JOIN files AS f ON f.id = e.file_id
WHERE p.value <> '';

-- name: session.property_keys
SELECT DISTINCT value FROM session_files JOIN files ON files.id = file_id, json_each(property_keys) WHERE session_id = ?1;

-- name: property_keys.all
SELECT DISTINCT value FROM files, json_each(property_keys);

-- name: session.has_earlier_property
SELECT 1 FROM files, json_each(property_keys)
WHERE files.id = (SELECT max(file_id) FROM session_files WHERE session_id = ?1 AND file_id < ?2)
AND value = ?3 COLLATE NOCASE;

-- name: file.add_property_key
-- Gives the key's position, from 0.
UPDATE files SET property_keys = json_insert(coalesce(property_keys, '[]'), '$[#]', ?2)
WHERE id = ?1 AND NOT EXISTS (SELECT 1 FROM json_each(property_keys) WHERE value = ?2 COLLATE NOCASE);
SELECT key FROM files, json_each(property_keys) WHERE files.id = ?1 AND value = ?2 COLLATE NOCASE;
