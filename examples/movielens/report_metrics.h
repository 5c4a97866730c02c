#pragma once

#include <firesteel/firesteel.h>

#include <span>
#include <string_view>

#include "report_options.h"

namespace movielens {

struct Tables {
  firesteel::DataFrame movies;
  firesteel::DataFrame ratings;
};

Tables ReadTables(const firesteel::SparkSession& spark, const Options& options);

struct Metric {
  std::string_view title;
  firesteel::DataFrame (*query)(const Tables& tables, const Options& options);
};

std::span<const Metric> Metrics();

}  // namespace movielens
