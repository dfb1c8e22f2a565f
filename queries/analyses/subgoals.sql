-- The 100 sub-goals that the most sessions have
SELECT subgoal, count(DISTINCT session_id) AS sessions,
       round(avg(last_step - first_step + 1), 1) AS mean_steps
FROM subgoals GROUP BY subgoal ORDER BY sessions DESC, subgoal LIMIT 100;
