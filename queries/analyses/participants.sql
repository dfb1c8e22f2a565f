-- Sessions, tasks and events of each participant
SELECT participant, count(*) AS sessions, count(DISTINCT task) AS tasks, sum(events) AS events,
       round(sum(duration_ms) / 60000, 1) AS minutes
FROM sessions GROUP BY participant ORDER BY participant;
