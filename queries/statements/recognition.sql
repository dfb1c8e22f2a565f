-- name: dataset_version.add
INSERT OR IGNORE INTO dataset_versions VALUES (?1);
SELECT changes();

-- name: dataset_version.add_session
INSERT INTO dataset_sessions VALUES (?1, ?2);

-- name: session.digests
SELECT group_concat(digest || ' ' || coalesce(start_us, '') || ' ' || coalesce(end_us, ''))
FROM (SELECT * FROM session_files WHERE session_id = ?1 ORDER BY file_id);

-- name: recognition.find
SELECT id FROM recognitions WHERE options = ?1 AND dataset_version = ?2;

-- name: recognition.add
INSERT INTO recognitions (options, dataset_version, tasks) VALUES (?1, ?2, ?3)
ON CONFLICT DO UPDATE SET tasks = ?3 RETURNING id;

-- name: recognition.tasks
SELECT tasks FROM recognitions WHERE id = ?1;

-- name: recognition.has_model
SELECT count(model) FROM recognitions WHERE id = ?1 AND model_selection = ?2;

-- name: recognition.model
SELECT model FROM recognitions WHERE id = ?1 AND model_selection = ?2 AND model IS NOT NULL;

-- name: recognition.set_model
UPDATE recognitions SET model = ?2, model_selection = ?3 WHERE id = ?1;

-- name: fold.add
INSERT OR REPLACE INTO folds VALUES (?1, ?2, ?3, ?4, ?5);

-- name: fold.get
SELECT training_windows, seconds, losses FROM folds WHERE recognition_id = ?1 AND fold = ?2;

-- name: prediction.add
INSERT OR REPLACE INTO predictions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8);

-- name: predictions.get
SELECT session_id, first_atom, fold, task, predicted, confidence, probabilities FROM predictions
WHERE recognition_id = ?1 AND (?2 IS NULL OR fold = ?2) ORDER BY session_id, first_atom;

-- name: completed_run.append_setting
SELECT json_insert(?1, '$[#]', json_array(?2, ?3));

-- name: completed_run.exists
SELECT count(*) FROM completed_runs WHERE selection = ?1 AND kind = ?2 AND settings = ?3;

-- name: completed_run.add
INSERT OR IGNORE INTO completed_runs (selection, kind, settings) VALUES (?1, ?2, ?3);

-- name: completed_runs.list
SELECT kind, settings, selection FROM completed_runs WHERE selection IN (?1, ?2) ORDER BY id;

-- name: completed_runs.comparisons
SELECT kind, settings, selection FROM completed_runs
WHERE kind IN ('group_comparison', 'activity_comparison', 'trajectory_comparison') ORDER BY id;

-- name: completed_run.settings
SELECT json_extract(value, '$[0]') || '', json_extract(value, '$[1]') || '' FROM json_each(?1);

-- name: saved_model.put
INSERT OR REPLACE INTO saved_models VALUES (?1, ?2, ?3, ?4);

-- name: saved_model.maker
SELECT maker FROM saved_models WHERE name = ?1;

-- name: saved_model.get
SELECT model FROM saved_models WHERE name = ?1;

-- name: saved_model.delete
DELETE FROM saved_models WHERE name = ?1;
SELECT changes();

-- name: models.names
SELECT name FROM saved_models WHERE substr(name, 1, length(?1)) = ?1 ORDER BY name;
