WITH counts AS (SELECT movieId, count(*) AS times_rated FROM ratings GROUP BY movieId)
SELECT times_rated, title
FROM counts JOIN movies ON movies.movieId = counts.movieId
ORDER BY times_rated DESC, title
LIMIT 10
