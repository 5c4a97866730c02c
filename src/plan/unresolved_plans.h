#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/data_source.h"
#include "plan/unresolved_exprs.h"

// Plans as front ends write them: SQL, the C++ API and Spark Connect all build these. Each has one input unless it
// says otherwise.
namespace firesteel::core {

/// A table, view or CTE. No input.
struct UnresolvedRelation {
  static constexpr std::string_view kName = "UnresolvedRelation";
  std::vector<std::string> parts;
};

/// Files, as in spark.read or csv.`path`. No input.
struct UnresolvedRead {
  static constexpr std::string_view kName = "UnresolvedRead";
  ReadRequest request;
};

/// A table that is already open: local data, or the one row of a SELECT without FROM. No input.
struct UnresolvedTable {
  static constexpr std::string_view kName = "UnresolvedTable";
  TablePtr table;
};

/// VALUES. No input.
struct UnresolvedValues {
  static constexpr std::string_view kName = "UnresolvedValues";
  std::vector<std::vector<ExprPtr>> rows;
};

/// range(...), or a generator in FROM. No input.
struct UnresolvedTableFunction {
  static constexpr std::string_view kName = "UnresolvedTableFunction";
  ExprPtr call;
};

/// `AS name (columns)`. Either may be empty: toDF() renames only the columns.
struct UnresolvedAlias {
  static constexpr std::string_view kName = "UnresolvedAlias";
  std::string name;
  std::vector<std::string> columns;
};

/// Marks its input as a DataFrame, so that df["a"] finds that DataFrame's column even in a self-join.
struct FrameTag {
  static constexpr std::string_view kName = "FrameTag";
  int64_t frame_id = 0;
};

struct GroupBy {
  /// Empty for an aggregation of all rows. ROLLUP and CUBE are written out as sets.
  std::vector<ExprPtr> keys;
  std::optional<std::vector<std::vector<size_t>>> sets;  ///< Indices into `keys`.
  bool all = false;                                      ///< GROUP BY ALL
};

struct NamedWindow {
  std::string name;
  WindowSpec spec;
};

/// A SELECT list with what belongs to it; also select() and groupBy().agg(). It aggregates if it has `group_by` or
/// calls an aggregate.
struct UnresolvedSelect {
  static constexpr std::string_view kName = "UnresolvedSelect";
  std::vector<ExprPtr> items;
  std::optional<GroupBy> group_by;
  ExprPtr having;  ///< May be null.
  std::vector<NamedWindow> windows;
  bool distinct = false;
  bool from_sql = false;  ///< In SQL, GROUP BY may name an item by its position or its alias.
};

/// withColumns(): each Alias replaces the column of its name, or is added at the end.
struct UnresolvedWithColumns {
  static constexpr std::string_view kName = "UnresolvedWithColumns";
  std::vector<ExprPtr> aliases;
};

/// withColumnsRenamed(), one pair after another. Names that match nothing are ignored.
struct UnresolvedRename {
  static constexpr std::string_view kName = "UnresolvedRename";
  std::vector<std::string> old_names;
  std::vector<std::string> new_names;
};

/// drop(). Whatever matches nothing is ignored.
struct UnresolvedDrop {
  static constexpr std::string_view kName = "UnresolvedDrop";
  std::vector<std::string> names;
  std::vector<ExprPtr> columns;
};

/// distinct() and dropDuplicates(). With no names, all columns count.
struct UnresolvedDeduplicate {
  static constexpr std::string_view kName = "UnresolvedDeduplicate";
  std::vector<std::string> names;
};

struct UnresolvedFilter {
  static constexpr std::string_view kName = "UnresolvedFilter";
  ExprPtr predicate;
};

/// Two inputs.
struct UnresolvedJoin {
  static constexpr std::string_view kName = "UnresolvedJoin";
  JoinType type = JoinType::kInner;
  ExprPtr condition;  ///< May be null.
  std::vector<std::string> using_columns;
  bool natural = false;
};

/// The keys may use columns and aggregates that the SELECT below does not give.
struct UnresolvedSort {
  static constexpr std::string_view kName = "UnresolvedSort";
  std::vector<SortKey> keys;
  bool from_sql = false;  ///< In SQL, a key may be a position, or ALL.
};

struct UnresolvedLimit {
  static constexpr std::string_view kName = "UnresolvedLimit";
  ExprPtr count;  ///< Either may be null.
  ExprPtr offset;
};

/// Two inputs; or more, for a chain of the same UNION.
struct UnresolvedSetOperation {
  static constexpr std::string_view kName = "UnresolvedSetOperation";
  enum class Kind : uint8_t { kUnion, kIntersect, kExcept };
  Kind kind = Kind::kUnion;
  bool all = false;
  bool by_name = false;
  bool allow_missing_columns = false;
};

struct UnresolvedLateralView {
  static constexpr std::string_view kName = "UnresolvedLateralView";
  ExprPtr call;
  bool outer = false;
  std::string name;
  std::vector<std::string> columns;
};

struct CommonTable {
  std::string name;
  PlanPtr query;  ///< Under an UnresolvedAlias, if it has a column list.
};

struct UnresolvedWith {
  static constexpr std::string_view kName = "UnresolvedWith";
  std::vector<CommonTable> tables;
};

/// `/*+ name(parameters) */` above a SELECT, or hint().
struct UnresolvedHint {
  static constexpr std::string_view kName = "UnresolvedHint";
  std::string name;
  std::vector<ExprPtr> parameters;
};

}  // namespace firesteel::core
