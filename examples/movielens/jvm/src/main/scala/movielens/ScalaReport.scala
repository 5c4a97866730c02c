package movielens

import java.nio.file.Path

import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.sql.expressions.Window
import org.apache.spark.sql.functions._

/** Six questions about the MovieLens ratings, asked of the server that SPARK_REMOTE names. */
final class ScalaReport(spark: SparkSession, folder: Path, filmRatings: Int) {
  import spark.implicits._

  private val top = 10
  private val movies = read("movies.csv", "movieId INT, title STRING, genres STRING")
  private val ratings = read("ratings.csv", "userId INT, movieId INT, rating DOUBLE, timestamp BIGINT")
  private val genres = movies.select($"movieId", explode(split($"genres", "[|]")).as("genre"))

  private def read(file: String, schema: String): DataFrame =
    spark.read.option("header", true).option("escape", "\"").schema(schema).csv(folder.resolve(file).toString)

  private def bestFilms = ratings.groupBy("movieId")
    .agg(avg("rating").as("average_score"), count("*").as("times_rated"))
    .filter($"times_rated" >= filmRatings)
    .join(movies, "movieId")
    .select("average_score", "title")
    .orderBy($"average_score".desc, $"title")
    .limit(top)

  private def mostRatedFilms = ratings.groupBy("movieId")
    .agg(count("*").as("times_rated"))
    .join(movies, "movieId")
    .select("times_rated", "title")
    .orderBy($"times_rated".desc, $"title")
    .limit(top)

  private def userGenreAverages = ratings
    .join(ratings.groupBy("userId").count().filter($"count" >= 250), "userId")
    .join(genres, "movieId")
    .groupBy("userId", "genre")
    .agg(avg("rating").as("average_score"))
    .orderBy("userId", "genre")

  private def harshestUsers = ratings.groupBy("userId")
    .agg(avg("rating").as("average_rating"), count("*").as("films_rated"))
    .filter($"films_rated" >= 100)
    .select("userId", "average_rating")
    .orderBy("average_rating", "userId")
    .limit(top)

  private def genresByRating = ratings.join(genres, "movieId")
    .groupBy("genre")
    .agg(avg("rating").as("average_rating"))
    .select("average_rating", "genre")
    .orderBy($"average_rating".desc, $"genre")

  private def relatedGenres = genres.join(genres.withColumnRenamed("genre", "related"), "movieId")
    .filter($"genre" =!= $"related")
    .groupBy("genre", "related")
    .agg(count("*").as("times"))
    .withColumn("place", row_number().over(Window.partitionBy("genre").orderBy($"times".desc, $"related")))
    .filter($"place" === 1)
    .select("times", "genre", "related")
    .orderBy("genre")

  def questions: Seq[(String, DataFrame)] = Seq(
    "1. The best films" -> bestFilms,
    "2. The most rated films" -> mostRatedFilms,
    "3. Each active user's average for each genre" -> userGenreAverages,
    "4. The users with the lowest average" -> harshestUsers,
    "5. Genres by average rating" -> genresByRating,
    "6. Each genre's most related genre" -> relatedGenres)
}

object ScalaReport {
  def main(arguments: Array[String]): Unit = {
    if (arguments.isEmpty) {
      System.err.println("Usage: ScalaReport FOLDER [FILM_RATINGS [ROWS]]")
      sys.exit(2)
    }
    val filmRatings = arguments.lift(1).fold(5000)(_.toInt)
    val rows = arguments.lift(2).fold(20)(_.toInt)
    val spark = SparkSession.builder().getOrCreate()
    for ((title, answer) <- new ScalaReport(spark, Path.of(arguments(0)).toAbsolutePath, filmRatings).questions) {
      println(title)
      val start = System.nanoTime()
      answer.show(rows, truncate = false)
      println(f"Took ${(System.nanoTime() - start) / 1e9}%.2f s\n")
    }
    spark.stop()
  }
}
