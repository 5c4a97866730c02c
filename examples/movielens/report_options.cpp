#include "report_options.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include <limits>
#include <sstream>
#include <stdexcept>

#include "report_metrics.h"

namespace movielens {
namespace {

constexpr std::string_view kUsage = R"(Usage: movielens [NAME=VALUE]... FOLDER

FOLDER holds movies.csv and ratings.csv.

  metrics=1,2,...        which of the six to compute (all)
  logLevel=LEVEL         INFO also logs the inputs, and DEBUG the plans (WARN)
  rows=N|all             how many rows of each result to print (20)
  ratingType=TYPE        the SQL type of a rating, such as 'DECIMAL(10,2)' (DOUBLE)
  filmRatings=N          the ratings that a film needs for metric 1 (5000)
  activeUserRatings=N    the ratings that a user needs for metric 3 (250)
  harshUserRatings=N     the ratings that a user needs for metric 4 (100)
  master=local[N]        the number of threads (every core))";

[[noreturn]] void FailUsage(std::string_view problem) {
  throw std::invalid_argument(fmt::format("{}\n\n{}", problem, kUsage));
}

int ParseCount(std::string_view text) {
  int count = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), count);
  if (error != std::errc() || end != text.end() || count < 0) FailUsage(fmt::format("'{}' is not a count.", text));
  return count;
}

std::vector<size_t> ParseMetrics(const std::string& text) {
  std::vector<size_t> metrics;
  std::istringstream list(text);
  for (std::string item; std::getline(list, item, ',');) {
    const size_t metric = ParseCount(item);
    if (metric < 1 || metric > Metrics().size()) FailUsage(fmt::format("There is no metric {}.", metric));
    metrics.push_back(metric);
  }
  if (metrics.empty()) FailUsage("metrics= needs at least one number.");
  return metrics;
}

Verbosity ParseLogLevel(std::string level) {
  std::ranges::transform(level, level.begin(), [](unsigned char letter) { return std::toupper(letter); });
  if (level == "OFF" || level == "FATAL" || level == "ERROR" || level == "WARN") return Verbosity::kResults;
  if (level == "INFO") return Verbosity::kInputs;
  if (level == "DEBUG" || level == "TRACE" || level == "ALL") return Verbosity::kPlans;
  FailUsage(fmt::format("'{}' is not a log level.", level));
}

void SetOption(const std::string& name, const std::string& value, Options& options) {
  if (name == "metrics") {
    options.metrics = ParseMetrics(value);
  } else if (name == "logLevel") {
    options.verbosity = ParseLogLevel(value);
  } else if (name == "rows") {
    options.rows = value == "all" ? std::numeric_limits<int>::max() : ParseCount(value);
  } else if (name == "ratingType") {
    options.rating_type = value;
  } else if (name == "filmRatings") {
    options.film_ratings = ParseCount(value);
  } else if (name == "activeUserRatings") {
    options.active_user_ratings = ParseCount(value);
  } else if (name == "harshUserRatings") {
    options.harsh_user_ratings = ParseCount(value);
  } else if (name == "master") {
    options.master = value;
  } else {
    FailUsage(fmt::format("There is no option '{}'.", name));
  }
}

}  // namespace

Options ParseOptions(std::span<char* const> arguments) {
  Options options;
  for (size_t metric = 1; metric <= Metrics().size(); ++metric) options.metrics.push_back(metric);
  for (const std::string argument : arguments) {
    const size_t equals = argument.find('=');
    if (equals < argument.find('/')) {
      SetOption(argument.substr(0, equals), argument.substr(equals + 1), options);
    } else if (options.folder.empty() && !argument.starts_with('-')) {
      options.folder = argument;
    } else {
      FailUsage(fmt::format("'{}' is not an option.", argument));
    }
  }
  if (options.folder.empty()) FailUsage("Name the folder that holds the data.");
  return options;
}

}  // namespace movielens
