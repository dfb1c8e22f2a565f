-- name: recognition.find
SELECT id, windows_per_s, model FROM recognitions WHERE options = ?1 AND selection = ?2;

-- name: recognitions.list
SELECT options FROM recognitions WHERE selection = ?1 ORDER BY id;

-- name: recognition.add
DELETE FROM recognitions WHERE options = ?1 AND selection = ?2;
INSERT INTO recognitions (options, selection, windows_per_s, model) VALUES (?1, ?2, ?3, ?4) RETURNING id;

-- name: prediction.add
INSERT INTO predictions VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7);

-- name: predictions.get
SELECT session_id, first_atom, fold, task, predicted, confidence FROM predictions
WHERE recognition_id = ?1 ORDER BY session_id, first_atom;

-- name: model.save
INSERT OR REPLACE INTO saved_models VALUES (?1, ?2, ?3, ?4);

-- name: model.get
SELECT model FROM saved_models WHERE name = ?1;

-- name: model.forget
DELETE FROM saved_models WHERE name = ?1;
SELECT changes();

-- name: models.names
SELECT name FROM saved_models WHERE substr(name, 1, length(?1)) = ?1 ORDER BY name;
