SELECT userId, avg(rating) AS average_rating
FROM ratings GROUP BY userId HAVING count(*) >= 100
ORDER BY average_rating, userId
LIMIT 10
