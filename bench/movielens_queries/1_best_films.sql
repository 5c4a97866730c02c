WITH scores AS (
  SELECT movieId, avg(rating) AS average_score FROM ratings GROUP BY movieId HAVING count(*) >= 5000
)
SELECT average_score, title
FROM scores JOIN movies ON movies.movieId = scores.movieId
ORDER BY average_score DESC, title
LIMIT 10
