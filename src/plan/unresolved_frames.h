#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/unresolved_plans.h"

// More plans and expressions as front ends write them: those that began as methods of DataFrame. A plan has one input
// unless it says otherwise.
namespace firesteel::core {

// Partitions

struct UnresolvedRepartition {
  static constexpr std::string_view kName = "UnresolvedRepartition";
  /// Without keys, kHash and kRange deal rows in turn. kId has one key: the partition's number.
  enum class By : uint8_t { kHash, kRange, kId };
  By by = By::kHash;
  std::vector<SortKey> keys;  ///< Only kRange heeds their directions.
  std::optional<int64_t> count;
};

struct UnresolvedCoalesce {
  static constexpr std::string_view kName = "UnresolvedCoalesce";
  int64_t count = 1;
};

/// sortWithinPartitions() and SORT BY.
struct UnresolvedSortPartitions {
  static constexpr std::string_view kName = "UnresolvedSortPartitions";
  UnresolvedSort sort;
};

// Some of the rows

/// Keeps a row if its random number is in [lower, upper). With replacement, `upper - lower` is the mean number of
/// its copies.
struct UnresolvedSample {
  static constexpr std::string_view kName = "UnresolvedSample";
  double lower = 0;
  double upper = 0;
  bool with_replacement = false;
  std::optional<int64_t> seed;
  bool sorts_first = false;  ///< For randomSplit(), whose parts must all see the rows in one order.
};

struct Stratum {
  Value value;
  double fraction = 0;
};

struct UnresolvedSampleBy {
  static constexpr std::string_view kName = "UnresolvedSampleBy";
  ExprPtr column;
  std::vector<Stratum> strata;
  std::optional<int64_t> seed;
};

struct UnresolvedTail {
  static constexpr std::string_view kName = "UnresolvedTail";
  int64_t count = 0;
};

// Reshaping

struct UnresolvedPivot {
  static constexpr std::string_view kName = "UnresolvedPivot";
  std::optional<std::vector<ExprPtr>> keys;  ///< If unset, every column that the pivot does not read.
  ExprPtr column;
  std::vector<ExprPtr> values;  ///< Constants, perhaps under an Alias. If there are none, the data is asked.
  std::vector<ExprPtr> aggregates;
};

/// What one row that UNPIVOT makes is filled from.
struct UnpivotGroup {
  std::vector<ExprPtr> values;  ///< One for each of the new value columns.
  std::optional<std::string> label;
};

struct UnresolvedUnpivot {
  static constexpr std::string_view kName = "UnresolvedUnpivot";
  /// At most one of these two is unset, and then stands for the columns that the other does not name.
  std::optional<std::vector<ExprPtr>> ids;
  std::optional<std::vector<UnpivotGroup>> groups;
  std::string label_name;
  std::vector<std::string> value_names;
  bool keeps_nulls = true;
};

struct UnresolvedTranspose {
  static constexpr std::string_view kName = "UnresolvedTranspose";
  ExprPtr index;  ///< Null for the first column.
};

/// to(schema).
struct UnresolvedToSchema {
  static constexpr std::string_view kName = "UnresolvedToSchema";
  Schema schema;
};

// Missing values. Columns are UnresolvedColumns, and none means all.

/// One value fills those of the columns that are of its kind. Several go with the columns in turn, and are cast.
struct UnresolvedFillNulls {
  static constexpr std::string_view kName = "UnresolvedFillNulls";
  std::vector<ExprPtr> columns;
  std::vector<Value> values;
};

struct UnresolvedDropNulls {
  static constexpr std::string_view kName = "UnresolvedDropNulls";
  std::vector<ExprPtr> columns;
  std::optional<int64_t> min_present;  ///< If unset, every one of the columns must have a value.
};

struct Replacement {
  Value from;
  Value to;
};

struct UnresolvedReplace {
  static constexpr std::string_view kName = "UnresolvedReplace";
  std::vector<ExprPtr> columns;
  std::vector<Replacement> replacements;
};

// Statistics

/// summary(), and describe().
struct UnresolvedSummary {
  static constexpr std::string_view kName = "UnresolvedSummary";
  std::vector<std::string> statistics;  ///< None for summary()'s usual ones.
};

/// describe() of `columns` of `input`, or of all if there are none.
PlanPtr MakeDescribe(PlanPtr input, std::vector<ExprPtr> columns);

struct UnresolvedCrosstab {
  static constexpr std::string_view kName = "UnresolvedCrosstab";
  ExprPtr rows;
  ExprPtr columns;
};

/// cov() or corr(), as one DOUBLE.
struct UnresolvedPairStatistic {
  static constexpr std::string_view kName = "UnresolvedPairStatistic";
  enum class Kind : uint8_t { kCovariance, kCorrelation };
  Kind kind = Kind::kCovariance;
  std::vector<ExprPtr> columns;
};

/// approxQuantile(), as one array with an array of DOUBLE for each column.
struct UnresolvedQuantiles {
  static constexpr std::string_view kName = "UnresolvedQuantiles";
  std::vector<ExprPtr> columns;
  std::vector<double> probabilities;
  double relative_error = 0;
};

struct UnresolvedFrequentItems {
  static constexpr std::string_view kName = "UnresolvedFrequentItems";
  std::vector<ExprPtr> columns;
  double support = 0.01;
};

struct UnresolvedObserve {
  static constexpr std::string_view kName = "UnresolvedObserve";
  std::string name;
  std::vector<ExprPtr> metrics;
  int64_t frame_id = 0;
};

/// Two inputs. Joins each left row with the one right row whose time is closest to its own.
struct UnresolvedAsOfJoin {
  static constexpr std::string_view kName = "UnresolvedAsOfJoin";
  enum class Direction : uint8_t { kBackward, kForward, kNearest };
  UnresolvedJoin join;  ///< Inner or left, on equalities.
  ExprPtr left_time;
  ExprPtr right_time;
  ExprPtr tolerance;  ///< May be null.
  bool allows_equal_times = true;
  Direction direction = Direction::kBackward;
};

// Expressions

/// colRegex(): the columns whose whole names match, in the places where a star may stand.
struct UnresolvedRegex {
  static constexpr std::string_view kName = "UnresolvedRegex";
  std::string pattern;
  UnresolvedStar among;
};

/// withField(), whose children are the struct and the value; or dropFields(), with only the struct.
struct UnresolvedFieldEdit {
  static constexpr std::string_view kName = "UnresolvedFieldEdit";
  std::vector<std::string> path;
};

/// WITHIN GROUP (ORDER BY children), as the last child of an UnresolvedCall.
struct UnresolvedWithinGroup {
  static constexpr std::string_view kName = "UnresolvedWithinGroup";
  std::vector<SortDirection> directions;
};

}  // namespace firesteel::core
