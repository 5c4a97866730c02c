#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "column/key_encoder.h"
#include "functions/function.h"
#include "plan/plan.h"

// Resolved plan nodes. A node refers to its inputs' columns through ColumnRef expressions only.
namespace firesteel::core {

using Inputs = std::vector<PlanPtr>;

/// A computed column. One that passes a column through keeps its id; every other has a new one.
struct NamedExpr {
  Attribute column;
  ExprPtr expr;
};

NamedExpr PassThrough(const Attribute& column);
NamedExpr NameExpr(std::string name, const ExprPtr& expr);

/// The only leaf: files, VALUES and range() are all tables.
struct Scan {
  static constexpr std::string_view kName = "Scan";
  TablePtr table;
  std::vector<Attribute> columns;
  std::vector<size_t> ordinals;  ///< Of each column in the table's schema; ascending.
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Reads all of `table`, into new columns.
PlanPtr MakeScan(const TablePtr& table);

struct Project {
  static constexpr std::string_view kName = "Project";
  std::vector<NamedExpr> columns;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

struct Filter {
  static constexpr std::string_view kName = "Filter";
  ExprPtr predicate;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

struct AggregateCall {
  Attribute column;
  std::string function;
  ErrorMode mode = ErrorMode::kAnsi;
  std::vector<ExprPtr> arguments;  ///< count(*) has the literal 1.
  bool distinct = false;
  ExprPtr filter;  ///< May be null.
  /// If set, these states are merged and `arguments`, constants or Placeholders, serve only to bind the function.
  ExprPtr states;
};

/// Gives the keys, then the aggregates. With no keys it gives exactly one row; with no aggregates it is DISTINCT.
struct Aggregate {
  static constexpr std::string_view kName = "Aggregate";
  std::vector<NamedExpr> keys;
  std::vector<AggregateCall> aggregates;
  /// Gives states rather than results, for an Aggregate above to merge. A key may then come out more than once.
  bool partial = false;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Gives each row once for each projection. Grouping sets and UNPIVOT are built on it.
struct Expand {
  static constexpr std::string_view kName = "Expand";
  std::vector<Attribute> columns;
  std::vector<std::vector<ExprPtr>> projections;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// A cross join is an inner join without a condition.
enum class JoinType : uint8_t { kInner, kLeft, kRight, kFull, kSemi, kAnti };
enum class JoinSide : uint8_t { kLeft, kRight };

/// Gives the left columns, then, except for semi and anti joins, the right ones. The executor takes as keys the
/// conjuncts that compare one side with the other by "=" or "<=>".
struct Join {
  static constexpr std::string_view kName = "Join";
  JoinType type = JoinType::kInner;
  ExprPtr condition;  ///< May be null.
  /// The side to hold in memory, from a hint or the optimizer; else the right. Any type of join can hold either.
  std::optional<JoinSide> build_side;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

struct SortKey {
  ExprPtr expr;
  SortDirection direction;
};

/// Stable: rows that tie keep their order.
struct Sort {
  static constexpr std::string_view kName = "Sort";
  std::vector<SortKey> keys;
  std::optional<int64_t> limit;  ///< Makes it a top-N.
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

struct Limit {
  static constexpr std::string_view kName = "Limit";
  std::optional<int64_t> count;
  int64_t offset = 0;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// One end of a window frame; inclusive.
struct FrameBound {
  enum class Kind : uint8_t {
    kUnbounded,
    kRows,   ///< `rows` after the current row: negative for PRECEDING, 0 for CURRENT ROW.
    kPeers,  ///< CURRENT ROW in a RANGE frame.
    kValue,  ///< Where the window's one sort key reaches `value`: the key plus or minus the offset.
  };
  Kind kind = Kind::kUnbounded;
  int64_t rows = 0;
  ExprPtr value;  ///< Has the sort key's type.
};

/// A WindowFunction or an AggregateFunction.
struct WindowCall {
  Attribute column;
  std::string function;
  ErrorMode mode = ErrorMode::kAnsi;
  std::vector<ExprPtr> arguments;
  bool ignore_nulls = false;  ///< For WindowFunctions. Aggregates take it as an argument.
  ExprPtr filter;             ///< May be null.
  FrameBound lower;
  FrameBound upper;
};

/// Gives the input's columns, then the calls'.
struct Window {
  static constexpr std::string_view kName = "Window";
  std::vector<ExprPtr> partition_by;
  std::vector<SortKey> order_by;
  std::vector<WindowCall> calls;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Gives the input's columns, then those of a GeneratorFunction.
struct Generate {
  static constexpr std::string_view kName = "Generate";
  std::string function;
  ErrorMode mode = ErrorMode::kAnsi;
  std::vector<ExprPtr> arguments;
  bool outer = false;
  std::vector<Attribute> columns;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// UNION ALL, by position, into new columns. The inputs' columns have these types already.
struct Union {
  static constexpr std::string_view kName = "Union";
  std::vector<Attribute> columns;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

}  // namespace firesteel::core
