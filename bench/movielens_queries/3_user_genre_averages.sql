WITH regulars AS (SELECT userId FROM ratings GROUP BY userId HAVING count(*) >= 250),
film_genres AS (SELECT movieId, explode(split(genres, '[|]')) AS genre FROM movies)
SELECT ratings.userId, genre, avg(rating) AS average_score
FROM ratings
JOIN regulars ON regulars.userId = ratings.userId
JOIN film_genres ON film_genres.movieId = ratings.movieId
GROUP BY ratings.userId, genre
ORDER BY ratings.userId, genre
