-- The 100 longest pauses between input events or actions
SELECT session, participant, task, step, round(pause_ms / 1000, 1) AS seconds_before
FROM (SELECT session, participant, task, step,
             time_ms - lag(time_ms) OVER (PARTITION BY session_id ORDER BY step) AS pause_ms
      FROM timeline WHERE kind <> 'gaze')
WHERE pause_ms IS NOT NULL ORDER BY pause_ms DESC LIMIT 100;
