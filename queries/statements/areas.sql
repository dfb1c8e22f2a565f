-- Areas of interest, their images, and the visits to them.

-- name: areas.clear
DELETE FROM areas;
DELETE FROM area_conditions;
DELETE FROM area_settings;
DELETE FROM images;

-- name: area.add
INSERT INTO areas (name, outline, start_ms, end_ms, image) VALUES (?1, ?2, ?3, ?4, ?5);

-- name: area.add_condition
INSERT OR REPLACE INTO area_conditions VALUES (?1, ?2, ?3);

-- name: areas.all
SELECT id, name, outline, start_ms, end_ms, image FROM areas ORDER BY id;

-- name: area.conditions
SELECT key, value FROM area_conditions WHERE area_id = ?1;

-- name: area_settings.add
INSERT INTO area_settings VALUES (?1, ?2, ?3, ?4, ?5);
INSERT OR IGNORE INTO settings VALUES ('visits_revision', -1);

-- name: area_settings.get
SELECT * FROM area_settings;

-- name: image.add
INSERT INTO images VALUES (?1, ?2);

-- name: image.get
SELECT bytes FROM images WHERE name = ?1;

-- name: visits.unchecked
-- The setting is there from when areas are stored until their last visit is gone.
SELECT 1 FROM settings WHERE key = 'visits_revision' AND value <> (SELECT value FROM settings WHERE key = 'revision');

-- name: visits.set_checked
UPDATE settings SET value = ?1 WHERE key = 'visits_revision';
DELETE FROM settings WHERE key = 'visits_revision' AND NOT EXISTS (SELECT 1 FROM areas);

-- name: visits.have_other_key
SELECT 1 FROM session_files WHERE session_id = ?1 AND (visits_key IS NOT ?2 OR (?2 IS NULL AND visits > 0));

-- name: visits.set_key
UPDATE session_files SET visits_key = ?2 WHERE session_id = ?1;
