"""Six questions about the MovieLens ratings, in plain PySpark. Each reads the CSV files anew.

firesteel submit report.py FOLDER
"""

import argparse
import time
from collections.abc import Callable
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F

TOP = 10


class Report:
    def __init__(self, spark: SparkSession, folder: Path, film_ratings: int) -> None:
        reader = spark.read.options(header=True, escape='"')
        self.movies = reader.csv(f"{folder}/movies.csv", "movieId INT, title STRING, genres STRING")
        self.ratings = reader.csv(f"{folder}/ratings.csv", "userId INT, movieId INT, rating DOUBLE, timestamp BIGINT")
        self.genres = self.movies.select("movieId", F.explode(F.split("genres", "[|]")).alias("genre"))
        self.film_ratings = film_ratings

    def questions(self) -> dict[str, Callable[[], DataFrame]]:
        return {
            "The best films": self.best_films,
            "The most rated films": self.most_rated_films,
            "Each active user's average for each genre": self.user_genre_averages,
            "The users with the lowest average": self.harshest_users,
            "Genres by average rating": self.genres_by_rating,
            "Each genre's most related genre": self.related_genres,
        }

    def best_films(self) -> DataFrame:
        return (
            self.ratings.groupBy("movieId")
            .agg(F.avg("rating").alias("average_score"), F.count("*").alias("times_rated"))
            .filter(F.col("times_rated") >= self.film_ratings)
            .join(self.movies, "movieId")
            .select("average_score", "title")
            .orderBy(F.desc("average_score"), "title")
            .limit(TOP)
        )

    def most_rated_films(self) -> DataFrame:
        return (
            self.ratings.groupBy("movieId")
            .agg(F.count("*").alias("times_rated"))
            .join(self.movies, "movieId")
            .select("times_rated", "title")
            .orderBy(F.desc("times_rated"), "title")
            .limit(TOP)
        )

    def user_genre_averages(self) -> DataFrame:
        active_users = self.ratings.groupBy("userId").count().filter(F.col("count") >= 250)
        return (
            self.ratings.join(active_users, "userId")
            .join(self.genres, "movieId")
            .groupBy("userId", "genre")
            .agg(F.avg("rating").alias("average_score"))
            .orderBy("userId", "genre")
        )

    def harshest_users(self) -> DataFrame:
        return (
            self.ratings.groupBy("userId")
            .agg(F.avg("rating").alias("average_rating"), F.count("*").alias("films_rated"))
            .filter(F.col("films_rated") >= 100)
            .select("userId", "average_rating")
            .orderBy("average_rating", "userId")
            .limit(TOP)
        )

    def genres_by_rating(self) -> DataFrame:
        return (
            self.ratings.join(self.genres, "movieId")
            .groupBy("genre")
            .agg(F.avg("rating").alias("average_rating"))
            .select("average_rating", "genre")
            .orderBy(F.desc("average_rating"), "genre")
        )

    def related_genres(self) -> DataFrame:
        commonest_first = Window.partitionBy("genre").orderBy(F.desc("times"), "related")
        return (
            self.genres.join(self.genres.withColumnRenamed("genre", "related"), "movieId")
            .filter(F.col("genre") != F.col("related"))
            .groupBy("genre", "related")
            .agg(F.count("*").alias("times"))
            .withColumn("place", F.row_number().over(commonest_first))
            .filter(F.col("place") == 1)
            .select("times", "genre", "related")
            .orderBy("genre")
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Six questions about the MovieLens ratings.")
    parser.add_argument("folder", type=Path, help="holds movies.csv and ratings.csv")
    parser.add_argument("film_ratings", type=int, nargs="?", default=5000, help="the ratings that a best film needs")
    parser.add_argument("rows", type=int, nargs="?", default=20, help="how many rows of each answer to print")
    options = parser.parse_args()

    spark = SparkSession.builder.appName("MovieLens").getOrCreate()
    report = Report(spark, options.folder.resolve(), options.film_ratings)
    for number, (title, question) in enumerate(report.questions().items(), start=1):
        print(f"{number}. {title}")
        start = time.perf_counter()
        question().show(options.rows, truncate=False)
        print(f"Took {time.perf_counter() - start:.2f} s\n")
    spark.stop()


if __name__ == "__main__":
    main()
