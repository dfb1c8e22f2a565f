-- The action log, and groups of sessions.

-- name: sessions.participants
SELECT id, participant, actions FROM sessions ORDER BY id;

-- name: event_blocks.from
SELECT * FROM event_blocks WHERE id >= ?1 ORDER BY id;

-- name: input.census
SELECT max(key_events + mouse_events > 0), max(mouse_events > 0 AND actions = 0) FROM sessions;

-- name: action_log.size
SELECT sum(length(bytes)) FROM action_log WHERE id >> 32 = ?1;

-- name: action_log.get
SELECT bytes FROM action_log WHERE id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff ORDER BY id;

-- name: action_log.add
DELETE FROM action_log WHERE ?2 = 0 AND id BETWEEN ?1 << 32 AND (?1 << 32) + 0xffffffff;
INSERT INTO action_log VALUES ((?1 << 32) + ?2, ?3);

-- name: actions.names
-- Of the first actions only, so that completion is quick.
SELECT DISTINCT name FROM (
    SELECT coalesce(label, name) AS name FROM sessions AS s CROSS JOIN stored_events ON session_id = s.id
    WHERE actions > 0 AND kind = 'action' LIMIT 50000)
WHERE substr(name, 1, length(?1)) = ?1 ORDER BY name;

-- name: attributes.keys
SELECT min(key) FROM (SELECT key FROM participant_attributes UNION SELECT key FROM attribute_sets, json_each(pairs))
GROUP BY key COLLATE NOCASE;

-- name: attributes.keys_with_value
SELECT key FROM participant_attributes WHERE value = ?1
UNION SELECT key FROM attribute_sets, json_each(pairs) WHERE CAST(value AS TEXT) = ?1;

-- name: sessions.may_have_field_value
SELECT EXISTS (SELECT 1 FROM sessions WHERE CASE ?1
    WHEN 'participant' THEN participant = ?2 WHEN 'task' THEN task = ?2 WHEN 'interface' THEN interface = ?2
    WHEN 'domain' THEN domain = ?2 WHEN 'subdomain' THEN subdomain = ?2 WHEN 'intention' THEN intention = ?2
    ELSE ?2 IN (session, participant || '/' || session) END);

-- name: sessions.field_values
SELECT id, CASE ?1 WHEN 'participant' THEN participant WHEN 'task' THEN task WHEN 'interface' THEN interface
    WHEN 'domain' THEN domain WHEN 'subdomain' THEN subdomain WHEN 'intention' THEN intention
    ELSE iif(EXISTS (SELECT 1 FROM sessions AS o WHERE o.session = s.session AND o.id <> s.id), participant || '/', '') || session
    END AS value
FROM sessions AS s WHERE value IS NOT NULL;

-- name: sessions.periods
-- Of the sessions that start at a date, from 1980 on.
SELECT id, CASE ?1 WHEN 'day' THEN date(start_us / 1000000, 'unixepoch')
    WHEN 'week' THEN date(start_us / 1000000, 'unixepoch', '-6 days', 'weekday 1')
    ELSE strftime('%Y-%m', start_us / 1000000, 'unixepoch') END
FROM sessions WHERE start_us >= 315532800000000;
