WITH film_genres AS (SELECT movieId, explode(split(genres, '[|]')) AS genre FROM movies)
SELECT avg(rating) AS average_rating, genre
FROM ratings JOIN film_genres ON film_genres.movieId = ratings.movieId
GROUP BY genre
ORDER BY average_rating DESC
