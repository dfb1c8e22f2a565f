-- name: atoms.cached
SELECT session_id FROM atoms WHERE modality = ?1;

-- name: atoms.get
SELECT length, names, codes FROM atoms WHERE session_id = ?1 AND modality = ?2;

-- name: atoms.states
SELECT states FROM atoms WHERE session_id = ?1 AND modality = ?2;

-- name: atoms.put
INSERT OR REPLACE INTO atoms VALUES (?1, ?2, ?3, ?4, ?5, ?6);

-- name: vocabulary.find
SELECT id, atom_names FROM vocabularies WHERE modality = ?1 AND selection = ?2 AND merge_limit = ?3;

-- name: vocabulary.evict
-- Only the latest few vocabularies are kept, since each holds an encoding of all its sessions.
DELETE FROM vocabularies WHERE modality = ?1 AND selection = ?2 AND merge_limit = ?3;
DELETE FROM vocabularies WHERE id NOT IN (SELECT id FROM vocabularies ORDER BY id DESC LIMIT 15);

-- name: vocabulary.add
INSERT INTO vocabularies (modality, selection, merge_limit, condition, atom_names)
VALUES (?1, ?2, ?3, ?4, ?5) RETURNING id;

-- name: activity.add
INSERT INTO activities VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8);

-- name: activities.get
SELECT left_symbol, right_symbol, count, participants, description FROM activities
WHERE vocabulary_id = ?1 ORDER BY rank;

-- name: encoding.add
INSERT INTO encodings VALUES (?1, ?2, ?3, ?4);

-- name: encodings.get
SELECT length, symbols FROM encodings WHERE vocabulary_id = ?1 ORDER BY session_id;

-- name: encoding.get
SELECT length, symbols FROM encodings WHERE vocabulary_id = ?1 AND session_id = ?2;

-- name: profile.add
INSERT INTO activity_profiles VALUES (?1, ?2, ?3, ?4, ?5);

-- name: profile.get
SELECT profile FROM activity_profiles WHERE vocabulary_id = ?1 AND symbol = ?2;

-- name: profiles.usage
SELECT occurrences, participants FROM activity_profiles WHERE vocabulary_id = ?1 ORDER BY symbol;

-- name: applied_vocabulary.get
SELECT name, content FROM applied_vocabularies WHERE modality = ?1;

-- name: applied_vocabulary.remove
-- Ids now name other activities, so the stamp makes cached answers to patterns miss, and a
-- report must not repeat a comparison that names one.
DELETE FROM completed_runs WHERE kind LIKE '%comparison'
    AND settings REGEXP '(?i)\b' || substr(?1, 1, 1) || '\d+\b';
DELETE FROM applied_vocabularies WHERE modality = ?1;
DELETE FROM vocabularies WHERE modality = ?1 AND merge_limit = 0;
UPDATE settings SET value = random() WHERE key = 'stamp';

-- name: applied_vocabulary.add
INSERT INTO applied_vocabularies VALUES (?1, ?2, ?3);
