-- Participants, sessions and events of each task
SELECT coalesce(task, '(none)') AS task, count(DISTINCT participant) AS participants,
       count(*) AS sessions, sum(key_events) AS key_events, sum(mouse_events) AS mouse_events,
       sum(actions) AS actions, round(avg(duration_ms) / 1000, 1) AS mean_seconds
FROM sessions GROUP BY sessions.task ORDER BY sessions.task NULLS LAST;
