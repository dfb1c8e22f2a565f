-- How many actions a session takes on each interface
SELECT interface, domain, count(*) AS sessions, min(actions) AS fewest,
       round(avg(actions), 1) AS mean, max(actions) AS most
FROM sessions WHERE interface IS NOT NULL GROUP BY interface, domain ORDER BY mean DESC, interface;
