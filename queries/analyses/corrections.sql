-- How many key presses delete, in each session
SELECT session, participant, task, count(*) AS presses,
       sum(name IN ('Backspace', 'Delete')) AS deletions,
       round(100.0 * avg(name IN ('Backspace', 'Delete')), 1) AS percent
FROM timeline WHERE kind = 'keydown' GROUP BY session_id ORDER BY percent DESC, session_id;
