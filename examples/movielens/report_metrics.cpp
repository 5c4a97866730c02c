#include "report_metrics.h"

#include <array>

namespace movielens {
namespace {

using firesteel::DataFrame;
using firesteel::Window;
using namespace firesteel::functions;

constexpr int kTopCount = 10;

/// A row for each genre of each film.
DataFrame Genres(const Tables& tables) {
  return tables.movies.select({"movieId", explode(split("genres", "[|]")).alias("genre")});
}

DataFrame BestFilms(const Tables& tables, const Options& options) {
  return tables.ratings.groupBy("movieId")
      .agg({avg("rating").alias("average_score"), count("*").alias("times_rated")})
      .filter(col("times_rated") >= options.film_ratings)
      .join(tables.movies, "movieId")
      .select({"average_score", "title"})
      .orderBy({desc("average_score"), "title"})
      .limit(kTopCount);
}

DataFrame MostRatedFilms(const Tables& tables, const Options& /*options*/) {
  return tables.ratings.groupBy("movieId")
      .agg(count("*").alias("times_rated"))
      .join(tables.movies, "movieId")
      .select({"times_rated", "title"})
      .orderBy({desc("times_rated"), "title"})
      .limit(kTopCount);
}

DataFrame UserGenreAverages(const Tables& tables, const Options& options) {
  const DataFrame active_users =
      tables.ratings.groupBy("userId").count().filter(col("count") >= options.active_user_ratings);
  return tables.ratings.join(active_users, "userId")
      .join(Genres(tables), "movieId")
      .groupBy({"userId", "genre"})
      .agg(avg("rating").alias("average_score"))
      .orderBy({"userId", "genre"});
}

DataFrame HarshestUsers(const Tables& tables, const Options& options) {
  return tables.ratings.groupBy("userId")
      .agg({avg("rating").alias("average_rating"), count("*").alias("films_rated")})
      .filter(col("films_rated") >= options.harsh_user_ratings)
      .select({"userId", "average_rating"})
      .orderBy({"average_rating", "userId"})
      .limit(kTopCount);
}

DataFrame GenresByRating(const Tables& tables, const Options& /*options*/) {
  return tables.ratings.join(Genres(tables), "movieId")
      .groupBy("genre")
      .agg(avg("rating").alias("average_rating"))
      .select({"average_rating", "genre"})
      .orderBy({desc("average_rating"), "genre"});
}

DataFrame RelatedGenres(const Tables& tables, const Options& /*options*/) {
  const DataFrame genres = Genres(tables);
  const auto commonest_first = Window::partitionBy("genre").orderBy({desc("times"), "related"});
  return genres.join(genres.withColumnRenamed("genre", "related"), "movieId")
      .filter(col("genre") != col("related"))
      .groupBy({"genre", "related"})
      .agg(count("*").alias("times"))
      .withColumn("place", row_number().over(commonest_first))
      .filter(col("place") == 1)
      .select({"times", "genre", "related"})
      .orderBy("genre");
}

constexpr std::array kMetrics{
    Metric{"The best films", BestFilms},
    Metric{"The most rated films", MostRatedFilms},
    Metric{"Each active user's average for each genre", UserGenreAverages},
    Metric{"The users with the lowest average", HarshestUsers},
    Metric{"Genres by average rating", GenresByRating},
    Metric{"Each genre's most related genre", RelatedGenres},
};

}  // namespace

Tables ReadTables(const firesteel::SparkSession& spark, const Options& options) {
  const firesteel::DataFrameReader reader = spark.read().option("header", true);
  return {
      .movies = reader.schema("movieId INT, title STRING, genres STRING").csv(options.folder + "/movies.csv"),
      .ratings = reader.schema("userId INT, movieId INT, rating " + options.rating_type + ", timestamp BIGINT")
                     .csv(options.folder + "/ratings.csv"),
  };
}

std::span<const Metric> Metrics() { return kMetrics; }

}  // namespace movielens
