#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace movielens {

enum class Verbosity { kResults, kInputs, kPlans };

struct Options {
  std::string folder;
  std::vector<size_t> metrics;  ///< Numbered from 1.
  Verbosity verbosity = Verbosity::kResults;
  std::string master = "local[*]";
  std::string rating_type = "DOUBLE";
  size_t rows = 20;

  // How many ratings it takes to be counted.
  int film_ratings = 5000;
  int active_user_ratings = 250;
  int harsh_user_ratings = 100;
};

/// Reads `name=value` arguments and a folder. Throws std::invalid_argument, with the usage, for anything else.
Options ParseOptions(std::span<char* const> arguments);

}  // namespace movielens
