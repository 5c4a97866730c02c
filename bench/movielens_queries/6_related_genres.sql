WITH film_genres AS (SELECT movieId, explode(split(genres, '[|]')) AS genre FROM movies),
together AS (
  SELECT one.genre, other.genre AS related, count(*) AS times
  FROM film_genres one JOIN film_genres other ON one.movieId = other.movieId AND one.genre <> other.genre
  GROUP BY one.genre, other.genre
),
ranked AS (
  SELECT times, genre, related, row_number() OVER (PARTITION BY genre ORDER BY times DESC, related) AS place
  FROM together
)
SELECT times, genre, related FROM ranked WHERE place = 1 ORDER BY genre
