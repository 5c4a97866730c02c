package movielens;

import static org.apache.spark.sql.functions.avg;
import static org.apache.spark.sql.functions.col;
import static org.apache.spark.sql.functions.count;
import static org.apache.spark.sql.functions.desc;
import static org.apache.spark.sql.functions.explode;
import static org.apache.spark.sql.functions.row_number;
import static org.apache.spark.sql.functions.split;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.expressions.Window;
import org.apache.spark.sql.expressions.WindowSpec;

/** Six questions about the MovieLens ratings, asked of the server that SPARK_REMOTE names. */
public final class JavaReport {
  private static final int TOP = 10;

  private final Dataset<Row> movies;
  private final Dataset<Row> ratings;
  private final Dataset<Row> genres;

  private JavaReport(SparkSession spark, Path folder) {
    movies = read(spark, folder.resolve("movies.csv"), "movieId INT, title STRING, genres STRING");
    ratings = read(spark, folder.resolve("ratings.csv"), "userId INT, movieId INT, rating DOUBLE, timestamp BIGINT");
    genres = movies.select(col("movieId"), explode(split(col("genres"), "[|]")).as("genre"));
  }

  private static Dataset<Row> read(SparkSession spark, Path file, String schema) {
    return spark.read().option("header", true).option("escape", "\"").schema(schema).csv(file.toString());
  }

  private Dataset<Row> bestFilms(int filmRatings) {
    return ratings.groupBy("movieId")
        .agg(avg("rating").as("average_score"), count("*").as("times_rated"))
        .filter(col("times_rated").geq(filmRatings))
        .join(movies, "movieId")
        .select("average_score", "title")
        .orderBy(desc("average_score"), col("title"))
        .limit(TOP);
  }

  private Dataset<Row> mostRatedFilms() {
    return ratings.groupBy("movieId")
        .agg(count("*").as("times_rated"))
        .join(movies, "movieId")
        .select("times_rated", "title")
        .orderBy(desc("times_rated"), col("title"))
        .limit(TOP);
  }

  private Dataset<Row> userGenreAverages() {
    Dataset<Row> activeUsers = ratings.groupBy("userId").count().filter(col("count").geq(250));
    return ratings.join(activeUsers, "userId")
        .join(genres, "movieId")
        .groupBy("userId", "genre")
        .agg(avg("rating").as("average_score"))
        .orderBy("userId", "genre");
  }

  private Dataset<Row> harshestUsers() {
    return ratings.groupBy("userId")
        .agg(avg("rating").as("average_rating"), count("*").as("films_rated"))
        .filter(col("films_rated").geq(100))
        .select("userId", "average_rating")
        .orderBy("average_rating", "userId")
        .limit(TOP);
  }

  private Dataset<Row> genresByRating() {
    return ratings.join(genres, "movieId")
        .groupBy("genre")
        .agg(avg("rating").as("average_rating"))
        .select("average_rating", "genre")
        .orderBy(desc("average_rating"), col("genre"));
  }

  private Dataset<Row> relatedGenres() {
    WindowSpec commonestFirst = Window.partitionBy("genre").orderBy(desc("times"), col("related"));
    return genres.join(genres.withColumnRenamed("genre", "related"), "movieId")
        .filter(col("genre").notEqual(col("related")))
        .groupBy("genre", "related")
        .agg(count("*").as("times"))
        .withColumn("place", row_number().over(commonestFirst))
        .filter(col("place").equalTo(1))
        .select("times", "genre", "related")
        .orderBy("genre");
  }

  private void print(int filmRatings, int rows) {
    Map<String, Dataset<Row>> questions = new LinkedHashMap<>();
    questions.put("1. The best films", bestFilms(filmRatings));
    questions.put("2. The most rated films", mostRatedFilms());
    questions.put("3. Each active user's average for each genre", userGenreAverages());
    questions.put("4. The users with the lowest average", harshestUsers());
    questions.put("5. Genres by average rating", genresByRating());
    questions.put("6. Each genre's most related genre", relatedGenres());
    questions.forEach((title, answer) -> {
      System.out.println(title);
      long start = System.nanoTime();
      answer.show(rows, false);
      System.out.printf("Took %.2f s%n%n", (System.nanoTime() - start) / 1e9);
    });
  }

  public static void main(String[] arguments) {
    if (arguments.length == 0) {
      System.err.println("Usage: JavaReport FOLDER [FILM_RATINGS [ROWS]]");
      System.exit(2);
    }
    int filmRatings = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 5000;
    int rows = arguments.length > 2 ? Integer.parseInt(arguments[2]) : 20;
    SparkSession spark = SparkSession.builder().getOrCreate();
    new JavaReport(spark, Path.of(arguments[0]).toAbsolutePath()).print(filmRatings, rows);
    spark.stop();
  }
}
