-- name: cohort.open
INSERT OR IGNORE INTO dataset_versions VALUES (?1);
SELECT changes();

-- name: cohort.add_session
INSERT INTO dataset_sessions VALUES (?1, ?2);

-- name: recognition.find
SELECT id FROM recognitions WHERE options = ?1 AND cohort = ?2;

-- name: recognition.open
INSERT INTO recognitions (options, cohort, tasks) VALUES (?1, ?2, ?3)
ON CONFLICT DO UPDATE SET tasks = ?3 RETURNING id;

-- name: recognition.get
SELECT tasks, iif(model_selection = ?2, model, NULL) FROM recognitions WHERE id = ?1;

-- name: recognition.has_model
SELECT count(model) FROM recognitions WHERE id = ?1 AND model_selection = ?2;

-- name: recognition.keep_model
UPDATE recognitions SET model = ?2, model_selection = ?3 WHERE id = ?1;

-- name: fold.exists
SELECT count(*) FROM folds WHERE recognition_id = ?1 AND fold = ?2;

-- name: fold.add
INSERT OR REPLACE INTO folds VALUES (?1, ?2, ?3, ?4, ?5);

-- name: folds.get
SELECT training_windows, seconds, losses FROM folds WHERE recognition_id = ?1 ORDER BY fold;

-- name: fold.whole
SELECT id, tasks, training_windows, seconds, losses FROM recognitions JOIN folds ON recognition_id = id
WHERE options = ?1 AND cohort = ?2 AND fold = ?3;

-- name: fold.predictions
SELECT session_id, first_atom, task, predicted, confidence, probabilities FROM predictions
WHERE recognition_id = ?1 AND fold = ?2 ORDER BY session_id, first_atom;

-- name: session.digests
SELECT group_concat(digest || ' ' || coalesce(start_us, '') || ' ' || coalesce(end_us, ''))
FROM (SELECT * FROM session_files WHERE session_id = ?1 ORDER BY file_id);

-- name: prediction.add
INSERT OR REPLACE INTO predictions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8);

-- name: predictions.get
SELECT session_id, first_atom, fold, task, probabilities FROM predictions
WHERE recognition_id = ?1 ORDER BY session_id, first_atom;

-- name: finding.exists
SELECT count(*) FROM completed_runs WHERE selection = ?1 AND command = ?2;

-- name: finding.add
INSERT OR IGNORE INTO completed_runs (selection, command) VALUES (?1, ?2);

-- name: findings.list
SELECT command FROM completed_runs WHERE selection IN (?1, ?2) ORDER BY id;

-- name: model.save
INSERT OR REPLACE INTO saved_models VALUES (?1, ?2, ?3, ?4);

-- name: model.maker
SELECT maker FROM saved_models WHERE name = ?1;

-- name: model.get
SELECT model FROM saved_models WHERE name = ?1;

-- name: model.forget
DELETE FROM saved_models WHERE name = ?1;
SELECT changes();

