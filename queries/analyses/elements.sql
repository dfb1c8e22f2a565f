-- The 100 UI elements that the most sessions use
SELECT interface, role, label, count(DISTINCT session_id) AS sessions, count(*) AS actions
FROM timeline JOIN sessions ON id = session_id
WHERE label IS NOT NULL GROUP BY interface, role, label
ORDER BY sessions DESC, count(*) DESC, label LIMIT 100;
