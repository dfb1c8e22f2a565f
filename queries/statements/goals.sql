-- The goals that `goals` has found, and the user's edits of them.

-- name: goals.clear
DELETE FROM goals;
DELETE FROM goal_runs;
INSERT INTO goal_runs VALUES (?1, ?2, ?3, ?4, 1);
UPDATE settings SET value = random() WHERE key = 'stamp';

-- name: goal.add
INSERT INTO goals VALUES (?1, ?2, ?3, ?4, ?5);

-- name: goals.all
SELECT session_id, name, route, reached FROM goals ORDER BY session_id;

-- name: goals.last_run
SELECT command, encoder, compared_by, threshold, is_current FROM goal_runs;

-- name: goal_edit.add
INSERT INTO goal_edits SELECT ?1, ?2, max(id) FROM sessions;

-- name: goal_edit.last_session
SELECT max(last_session) FROM goal_edits WHERE name = ?1;

-- name: sessions.goal_column
(SELECT name FROM goals WHERE session_id = t.id)

-- name: sessions.goal_names
SELECT session_id, name FROM goals;
