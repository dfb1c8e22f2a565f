-- Selecting sessions, and reading their labels and events.

-- name: sessions.select
-- The blanks take the attributes' columns and the user's condition.
SELECT id, session, participant, task, interface, domain, subdomain, screen_width, screen_height,
       key_events, mouse_events, scrolls, actions, gaze_samples, events, duration_ms, start_us,
       EXISTS (SELECT 1 FROM sessions AS o WHERE o.session = s.session AND o.id <> s.id)
FROM (SELECT *, session AS name {} FROM sessions AS t) AS s
WHERE ({}
)
ORDER BY id;

-- name: sessions.select_ids
SELECT id FROM (SELECT *, session AS name {} FROM sessions AS t) AS s WHERE ({}
);

-- name: session.by_id
SELECT id, session, participant, task, interface, domain, subdomain, screen_width, screen_height,
       key_events, mouse_events, scrolls, actions, gaze_samples, events, duration_ms, start_us,
       EXISTS (SELECT 1 FROM sessions AS o WHERE o.session = s.session AND o.id <> s.id)
FROM sessions AS s WHERE id = ?1;

-- name: sessions.first_page
id IN (SELECT id FROM sessions ORDER BY id LIMIT 200)

-- name: sessions.attribute_column
(SELECT {value} FROM (
    SELECT value FROM session_attributes WHERE session_id = t.id AND key = {key}
    UNION ALL
    SELECT value FROM participant_attributes WHERE participant = t.participant AND key = {key}))

-- name: sessions.attribute_number
CAST(iif(value GLOB '*[0-9]*', replace(value, ',', '.'), NULL) AS NUMERIC)

-- name: sessions.attribute_keys
-- Each key; whether its values are numbers, apart from those that say there is none; and whether
-- some are dates that end in the year. A number of over 18 digits, or with a leading zero, is a code.
SELECT key, max(value REGEXP '^[-+]?\d') AND min(value REGEXP
    '(?i)^(?!\d{19}|0\d)([-+]?\d*\.?\d+(e[-+]?\d+)?|[-+]?\d+,(\d\d?|\d{4,})|nan?|#?n/a|null|none|[-.?])$'),
    max(value REGEXP '^\d\d?[-/.]\d\d?[-/.]\d')
FROM (SELECT key, value FROM participant_attributes UNION SELECT key, value FROM attribute_sets, json_each(pairs))
GROUP BY key ORDER BY key;

-- name: sessions.attribute_values
-- The participants' values and then the sessions' own, which override them. Each set is parsed once.
WITH own AS MATERIALIZED (
    SELECT a.id, pair.value FROM attribute_sets AS a, json_each(pairs) AS pair WHERE pair.key = ?1 COLLATE NOCASE)
SELECT id, value FROM (SELECT 1 FROM participant_attributes WHERE key = ?1 LIMIT 1)
CROSS JOIN sessions CROSS JOIN participant_attributes USING (participant) WHERE key = ?1
UNION ALL
SELECT session_id, value FROM session_sets CROSS JOIN own ON own.id = set_id;

-- name: sessions.named
-- A participant's name may have slashes too, so each slash of ?1 is tried.
WITH RECURSIVE slashes (at) AS (
    SELECT 0 UNION ALL SELECT at + instr(substr(?1, at + 1), '/') FROM slashes WHERE instr(substr(?1, at + 1), '/'))
SELECT id, participant, session FROM slashes CROSS JOIN sessions
ON session = substr(?1, at + 1) AND (at = 0 OR participant = substr(?1, 1, at - 1)) ORDER BY participant;

-- name: sessions.names
SELECT reference FROM (
    SELECT iif(count(*) OVER (PARTITION BY session) > 1, participant || '/', '') || session AS reference
    FROM sessions)
WHERE substr(reference, 1, length(?1)) = ?1;

-- name: sessions.tasks
-- A loose index scan, which costs one look-up a task, since the import of every file runs it.
WITH RECURSIVE tasks (task) AS (
    SELECT min(task) FROM sessions WHERE task IS NOT NULL
    UNION ALL
    SELECT (SELECT min(task) FROM sessions WHERE task > tasks.task) FROM tasks WHERE task IS NOT NULL)
SELECT task FROM tasks WHERE substr(task, 1, length(?1)) = ?1;

-- name: session.intention
SELECT intention FROM sessions WHERE id = ?1;

-- name: session.attributes
SELECT key, value FROM attributes WHERE session_id = ?1 ORDER BY key;

-- name: session.own_attributes
SELECT key, value FROM session_attributes WHERE session_id = ?1;

-- name: participant.attributes
SELECT key, value FROM participant_attributes WHERE participant = ?1;

-- name: participant.extent
SELECT min(x_min), max(x_max), min(y_min), max(y_max)
FROM sessions JOIN session_files ON session_id = id
WHERE participant = ?1 AND screen_width IS NULL AND sessions.mouse_events > 0;

-- name: participant.exists
SELECT count(*) FROM sessions WHERE participant = ?1;

-- name: participants.all
SELECT participant FROM sessions;

-- name: participant.set_attribute
INSERT OR REPLACE INTO participant_attributes VALUES (?1, ?2, ?3);

-- name: sessions.narrow
CREATE TEMP VIEW sessions AS SELECT * FROM main.sessions WHERE id IN ({ids});
CREATE TEMP VIEW session_files AS SELECT * FROM main.session_files WHERE session_id IN ({ids});
CREATE TEMP VIEW attributes AS SELECT * FROM main.attributes WHERE session_id IN ({ids});
CREATE TEMP VIEW summaries AS SELECT * FROM main.summaries WHERE session_id IN ({ids});
CREATE TEMP VIEW subgoals AS SELECT * FROM main.subgoals WHERE session_id IN ({ids});
CREATE TEMP VIEW predictions AS SELECT * FROM main.predictions WHERE session_id IN ({ids});

-- name: attributes.with_rarity
-- Each attribute value, and whether logs or sheets alone gave it, to fewer than ?1 participants.
SELECT a.key, value, count(DISTINCT participant) < ?1 AND count(manual.key) = 0
FROM session_attributes AS a JOIN sessions ON id = a.session_id
LEFT JOIN manual_labels AS manual ON manual.session_id = a.session_id AND manual.key = a.key
GROUP BY a.key, value
UNION ALL SELECT key, value, count(*) < ?1 FROM participant_attributes GROUP BY key, value;

-- name: page.get
SELECT elements, chosen FROM pages WHERE session_id = ?1 AND action = ?2;

-- name: models.names
SELECT name FROM saved_models WHERE substr(name, 1, length(?1)) = ?1 ORDER BY name;
