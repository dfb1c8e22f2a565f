-- name: summaries.missing
SELECT id FROM sessions
WHERE id BETWEEN ?1 AND ?2 AND id NOT IN (SELECT session_id FROM summaries) ORDER BY id;

-- name: summary.add
DELETE FROM summaries WHERE session_id = ?1;
INSERT INTO summaries VALUES (?1, ?2, ?3, ?7);
INSERT INTO search (rowid, summary, subgoals, actions, place) VALUES (?1, ?3, ?4, ?5, ?6);
INSERT INTO intention_search (rowid, intention)
SELECT id, intention FROM sessions WHERE id = ?1 AND intention IS NOT NULL;

-- name: summary.mark_abridged
INSERT INTO abridged_summaries SELECT session_id FROM summaries WHERE session_id = ?1 AND made_with = 'rules';

-- name: subgoal.add
INSERT INTO subgoals VALUES (?1, ?2, ?3, ?4, ?5);

-- name: summary.get
SELECT summary FROM summaries WHERE session_id = ?1;

-- name: summary.provenance
SELECT made_with, subgoals_with FROM summaries WHERE session_id = ?1;

-- name: subgoals.get
SELECT first_step, last_step, steps, subgoal FROM subgoals WHERE session_id = ?1 ORDER BY first_step;

-- name: subgoal.get
SELECT subgoal FROM subgoals WHERE session_id = ?1 AND first_step = ?2;

-- name: intentions.exist
SELECT 1 FROM sessions WHERE intention IS NOT NULL LIMIT 1;

-- name: search.has_label
-- Visits to areas of interest count only in a session without other actions.
SELECT 1 FROM stored_events WHERE session_id = ?1 AND label IS NOT NULL
    AND (role IS NOT 'area of interest' OR NOT EXISTS (
        SELECT 1 FROM stored_events WHERE session_id = ?1 AND kind = 'action' AND role IS NOT 'area of interest')) LIMIT 1;

-- name: embedding.get
SELECT vector FROM embeddings WHERE model = ?1 AND text = ?2;

-- name: embedding.add
INSERT OR REPLACE INTO embeddings VALUES (?1, ?2, ?3, ?4);

-- name: search.passages
SELECT session_id, summary, 0, 0, 0 FROM summaries
UNION ALL
SELECT session_id, subgoal, first_step, last_step, steps FROM subgoals;

-- name: search.routes
-- Each session's site and actions, in the wording of text/route_text.h. ?1 is the longest, in
-- characters of actions.
SELECT rowid, iif(place = '', '', place || ': ') || replace(replace(actions, ': ', ' '), char(10), '; ')
FROM search WHERE length(actions) BETWEEN 1 AND ?1;

-- name: intentions.passages
SELECT id, intention, 0, 0, 0 FROM sessions WHERE intention IS NOT NULL;

-- name: search.first_file
SELECT path FROM files ORDER BY id LIMIT 1;

-- name: search.fts5_api
SELECT fts5(?1);

-- name: search.lengths
SELECT id, sz FROM search_docsize ORDER BY id;

-- name: search.occurrences
-- The rows of one session come together.
SELECT doc, CASE col WHEN 'summary' THEN 0 WHEN 'subgoals' THEN 1 WHEN 'actions' THEN 2 ELSE 3 END
FROM search_uses WHERE term = ?1;

-- name: search.common_stems
SELECT term FROM search_stems WHERE cnt >= ?1;

-- name: search.highlight
SELECT mark_matches(search, 0), mark_matches(search, 1), mark_matches(search, 2), mark_matches(search, 3)
FROM search(?1) WHERE rowid = ?2;

-- name: intentions.rank
SELECT rowid, -rank FROM intention_search(?1);

-- name: intentions.highlight
SELECT mark_matches(intention_search, 0) FROM intention_search(?1) WHERE rowid = ?2;
