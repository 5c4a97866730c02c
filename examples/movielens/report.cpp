// Six questions about the MovieLens ratings, asked through the C++ DataFrame API. Each reads the CSV files anew.

#include <firesteel/firesteel.h>
#include <fmt/base.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>

#include "report_metrics.h"
#include "report_options.h"

namespace movielens {
namespace {

/// Returns the seconds that it took.
double PrintMetric(size_t number, const Tables& tables, const Options& options) {
  const Metric& metric = Metrics()[number - 1];
  const auto start = std::chrono::steady_clock::now();
  const firesteel::DataFrame answer = metric.query(tables, options);
  const std::string table = answer.showString(options.rows, /*truncate=*/0);
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;

  if (options.verbosity >= Verbosity::kPlans) fmt::println(stderr, "{}", answer.explainString());
  fmt::println("{}. {} ({:.2f} s)\n{}", number, metric.title, elapsed.count(), table);
  if (!table.ends_with('\n')) fmt::println("Pass rows=all to see the rest.\n");
  return elapsed.count();
}

void PrintReport(const Options& options) {
  const auto spark = firesteel::SparkSession::builder().appName("MovieLens").master(options.master).getOrCreate();
  const Tables tables = ReadTables(spark, options);
  if (options.verbosity >= Verbosity::kInputs) {
    fmt::println(stderr, "Reading {} on {}.\nmovies: {}ratings: {}", options.folder, options.master,
                 tables.movies.schemaString(), tables.ratings.schemaString());
  }
  double seconds = 0;
  for (const size_t number : options.metrics) seconds += PrintMetric(number, tables, options);
  fmt::println("Total: {:.2f} s", seconds);
}

}  // namespace
}  // namespace movielens

int main(int argc, char** argv) {
  try {
    movielens::PrintReport(movielens::ParseOptions({argv + 1, argv + argc}));
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::println(stderr, "{}", error.what());
    return EXIT_FAILURE;
  }
}
