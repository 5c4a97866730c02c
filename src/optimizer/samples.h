#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "plan/plan_nodes.h"
#include "plan/table_sample.h"

namespace firesteel::core {

/// Answers questions about the rows of a scan from its table's footers, or by computing expressions on a sample. All
/// scans of a table share what is read, and nothing is read before it is needed.
class Samples {
 public:
  explicit Samples(Settings settings);

  /// The share of the rows that pass `predicate`.
  std::optional<double> Selectivity(const Scan& scan, const ExprPtr& predicate);

  /// How many combinations of values `exprs` have.
  std::optional<double> DistinctValues(const Scan& scan, std::span<const ExprPtr> exprs);

  /// How many they have room for, if they are dense integer columns whose ranges are known. It reads no rows.
  std::optional<double> MostValues(const Scan& scan, std::span<const ExprPtr> exprs);

 private:
  struct Sample {
    std::vector<Attribute> columns;
    TableSample rows;
    size_t wanted_rows = 0;
  };

  /// Expressions here read the table's own columns.
  struct KnownTable {
    std::vector<Attribute> columns;  ///< By ordinal.
    std::deque<Sample> samples;
    std::map<size_t, std::optional<Bounds>> ranges;
    ExprMap<std::optional<double>> selectivities;
    std::vector<std::pair<std::vector<ExprPtr>, double>> distinct_values;
  };

  KnownTable& Known(const Scan& scan);
  ExprPtr OverTable(const Scan& scan, const ExprPtr& expr);
  const Sample& SampleFor(const Scan& scan, std::span<const ExprPtr> exprs, SampleSize size);
  std::optional<Bounds> RangeOf(const Scan& scan, const Expr& expr);

  QueryContext context_;  ///< Its own, since a sample is no part of the query's progress.
  std::map<TablePtr, KnownTable> tables_;
};

}  // namespace firesteel::core
