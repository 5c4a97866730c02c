"""The six MovieLens queries in Polars' lazy API, with the same joins and aggregations as their SQL."""

from pathlib import Path

import polars as pl

RATINGS = {"userId": pl.Int32, "movieId": pl.Int32, "rating": pl.Float64, "timestamp": pl.Int64}
MOVIES = {"movieId": pl.Int32, "title": pl.String, "genres": pl.String}


def build_query(number: int, folder: Path) -> pl.LazyFrame:
    ratings = pl.scan_csv(folder / "ratings.csv", schema=RATINGS)
    movies = pl.scan_csv(folder / "movies.csv", schema=MOVIES)
    queries = (best_films, most_rated, user_genre_averages, harshest_users, genres_by_rating, related_genres)
    return queries[number - 1](ratings, movies)


def film_genres(movies: pl.LazyFrame) -> pl.LazyFrame:
    """Categories group faster than strings."""
    genres = movies.select("movieId", genre=pl.col("genres").str.split("|")).explode("genre")
    return genres.cast({"genre": pl.Categorical})


def best_films(ratings: pl.LazyFrame, movies: pl.LazyFrame) -> pl.LazyFrame:
    scores = ratings.group_by("movieId").agg(pl.len(), average_score=pl.mean("rating")).filter(pl.col("len") >= 5000)
    titled = scores.join(movies, on="movieId").select("average_score", "title")
    return titled.sort("average_score", "title", descending=[True, False]).head(10)


def most_rated(ratings: pl.LazyFrame, movies: pl.LazyFrame) -> pl.LazyFrame:
    counts = ratings.group_by("movieId").agg(times_rated=pl.len())
    titled = counts.join(movies, on="movieId").select("times_rated", "title")
    return titled.sort("times_rated", "title", descending=[True, False]).head(10)


def user_genre_averages(ratings: pl.LazyFrame, movies: pl.LazyFrame) -> pl.LazyFrame:
    regulars = ratings.group_by("userId").len().filter(pl.col("len") >= 250)
    rated = ratings.join(regulars, on="userId", how="semi").join(film_genres(movies), on="movieId")
    return rated.group_by("userId", "genre").agg(average_score=pl.mean("rating")).sort("userId", "genre")


def harshest_users(ratings: pl.LazyFrame, _movies: pl.LazyFrame) -> pl.LazyFrame:
    users = ratings.group_by("userId").agg(pl.len(), average_rating=pl.mean("rating")).filter(pl.col("len") >= 100)
    return users.select("userId", "average_rating").sort("average_rating", "userId").head(10)


def genres_by_rating(ratings: pl.LazyFrame, movies: pl.LazyFrame) -> pl.LazyFrame:
    genres = ratings.join(film_genres(movies), on="movieId").group_by("genre").agg(average_rating=pl.mean("rating"))
    return genres.select("average_rating", "genre").sort("average_rating", descending=True)


def related_genres(_ratings: pl.LazyFrame, movies: pl.LazyFrame) -> pl.LazyFrame:
    genres = film_genres(movies)
    pairs = genres.join(genres.rename({"genre": "related"}), on="movieId").filter(pl.col("genre") != pl.col("related"))
    together = pairs.group_by("genre", "related").agg(times=pl.len())
    ranked = together.sort("genre", "times", "related", descending=[False, True, False])
    return ranked.unique("genre", keep="first", maintain_order=True).select("times", "genre", "related")
