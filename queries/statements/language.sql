-- name: summaries.missing
SELECT id FROM sessions
WHERE id BETWEEN ?1 AND ?2 AND id NOT IN (SELECT session_id FROM summaries) ORDER BY id;

-- name: summary.add
DELETE FROM summaries WHERE session_id = ?1;
INSERT INTO summaries VALUES (?1, ?2, ?3);
INSERT INTO search (rowid, summary, subgoals, actions, place) VALUES (?1, ?3, ?4, ?5, ?6);
INSERT INTO intention_search (rowid, intention)
SELECT id, intention FROM sessions WHERE id = ?1 AND intention IS NOT NULL;

-- name: subgoal.add
INSERT INTO subgoals VALUES (?1, ?2, ?3, ?4);

-- name: summary.get
SELECT summary FROM summaries WHERE session_id = ?1;

-- name: subgoals.get
SELECT first_step, last_step, subgoal FROM subgoals WHERE session_id = ?1 ORDER BY first_step;

-- name: search.rank
-- The weights are those of summary, sub-goals, actions and place.
SELECT rowid, -bm25(search, 1.0, 0.5, 1.0, 2.0) AS score FROM search(?1) ORDER BY score DESC, rowid;

-- name: search.explain
SELECT highlight(search, 0, char(1), char(2)), highlight(search, 1, char(1), char(2)),
       highlight(search, 2, char(1), char(2)), highlight(search, 3, char(1), char(2))
FROM search(?1) WHERE rowid = ?2;

-- name: intentions.rank
SELECT rowid, -rank FROM intention_search(?1) ORDER BY rank, rowid;

-- name: intentions.explain
SELECT highlight(intention_search, 0, char(1), char(2)) FROM intention_search(?1) WHERE rowid = ?2;
