-- name: sessions.starts
SELECT id, start_us FROM sessions;

-- name: prediction_score.add
INSERT OR REPLACE INTO prediction_scores VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13);

-- name: prediction_scores.get
SELECT fold, model, input, points, top1, top2, top3, fit_seconds, trees, depth, gaze_weight
FROM prediction_scores WHERE dataset_version = ?1 AND options = ?2;

