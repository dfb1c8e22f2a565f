-- How often each key is pressed, and by how many participants
SELECT name AS key, count(*) AS presses, count(DISTINCT participant) AS participants
FROM timeline WHERE kind = 'keydown' GROUP BY name ORDER BY presses DESC, name;
