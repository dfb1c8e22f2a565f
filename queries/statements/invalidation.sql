-- Discards derived data when its inputs change. src/store/invalidation.h has the rules in a table.

-- name: invalidate.atoms_and_summary
DELETE FROM summaries WHERE session_id = ?1;
DELETE FROM embeddings WHERE session_id = ?1;
DELETE FROM atoms WHERE session_id = ?1;

-- name: invalidate.mouse_data
-- Without a screen size, mouse atoms depend on the extent of all the participant's sessions.
DELETE FROM summaries WHERE made_with = 'rules' AND subgoals_with = 'rules' AND session_id IN (
    SELECT id FROM sessions WHERE participant = ?1 AND screen_width IS NULL AND mouse_events > 0);
DELETE FROM atoms WHERE session_id IN (
    SELECT id FROM sessions WHERE participant = ?1 AND screen_width IS NULL AND mouse_events > 0);
DELETE FROM dataset_versions WHERE digest IN (
    SELECT dataset_version FROM sessions JOIN dataset_sessions ON session_id = id
    WHERE participant = ?1 AND screen_width IS NULL AND mouse_events > 0);

-- name: session.mouse_owner
SELECT participant FROM sessions WHERE id = ?1 AND mouse_events > 0;

-- name: invalidate.rule_summary
-- Only what is quick to derive again. A language model's summary stays.
DELETE FROM summaries WHERE session_id = ?1 AND made_with = 'rules' AND subgoals_with = 'rules';
DELETE FROM embeddings WHERE session_id = ?1;

-- name: invalidate.atoms
DELETE FROM atoms WHERE session_id = ?1;

-- name: summary.rename_interface
-- A rule-based summary of a language model's sub-goals opens with "On INTERFACE, ".
UPDATE summaries SET summary = coalesce('On ' || ?3 || ', ' || lower(substr(body, 1, 1)),
                                        upper(substr(body, 1, 1))) || substr(body, 2)
FROM (SELECT substr(summary, coalesce(length('On ' || ?2 || ', '), 0) + 1) AS body
      FROM summaries WHERE session_id = ?1)
WHERE session_id = ?1 AND made_with = 'rules';

-- name: summary.reindex
UPDATE search SET (summary, place) = (
    SELECT summary, substr(coalesce(', ' || interface, '') || coalesce(', ' || domain, '') ||
                           coalesce(', ' || subdomain, ''), 3)
    FROM summaries JOIN sessions ON id = session_id WHERE session_id = ?1)
WHERE rowid = ?1;

-- name: invalidate.workspace
UPDATE settings SET value = value + 1 WHERE key = 'revision';
UPDATE settings SET value = random() WHERE key = 'stamp';
DELETE FROM vocabularies;
DELETE FROM action_log;
DELETE FROM goals;
UPDATE goal_runs SET is_current = 0 WHERE is_current;
DELETE FROM summaries WHERE session_id IN abridged_summaries;
UPDATE recognitions SET model = NULL, model_selection = NULL WHERE model IS NOT NULL;
DELETE FROM completed_runs WHERE selection NOT IN dataset_versions
    OR kind IN ('group_comparison', 'activity_comparison', 'trajectory_comparison');

-- name: invalidate.dataset_versions
DELETE FROM dataset_versions WHERE digest IN (SELECT dataset_version FROM dataset_sessions WHERE session_id = ?1);

-- name: invalidate.attribute_sets
DELETE FROM attribute_sets WHERE id NOT IN (SELECT set_id FROM session_sets);
DELETE FROM settings WHERE key = 'unused_attribute_sets';

-- name: derived.any
SELECT EXISTS (SELECT 1 FROM atoms) OR EXISTS (SELECT 1 FROM summaries) OR EXISTS (SELECT 1 FROM dataset_versions);
