#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan_nodes.h"

// Python functions in plans. Only the server's library can bind and run them (src/python).
namespace firesteel::core {

/// How a function takes and gives its rows. The numbers are those of PySpark's PythonEvalType.
enum class PythonKind : uint16_t {
  kPlain = 100,
  kPlainOverArrow = 101,
  kPandas = 200,
  kPandasGroups = 201,
  kPandasAggregate = 202,
  kPandasWindow = 203,
  kPandasIterator = 204,
  kPandasMap = 205,
  kPandasCogroups = 206,
  kArrowMap = 207,
  kArrowGroups = 209,
  kArrowCogroups = 210,
  kArrowGroupIterator = 215,
  kPandasGroupIterator = 216,
  kArrow = 250,
  kArrowIterator = 251,
  kArrowAggregate = 252,
  kArrowWindow = 253,
  kTable = 300,
  kTableOverArrow = 301,
  kArrowTable = 302,
};

struct PythonFunction {
  std::string name;
  PythonKind kind = PythonKind::kPlain;
  std::string pickle;
  std::string python_version;  ///< Of the program that pickled it: "3.12".
  bool deterministic = true;
  int64_t session = 0;  ///< The id of the PythonSession whose workers run it.

  bool IsScalar() const;
  bool IsAggregate() const;
  bool IsIterator() const { return kind == PythonKind::kPandasIterator || kind == PythonKind::kArrowIterator; }
  bool IsTableFunction() const { return kind >= PythonKind::kTable; }
};

/// The children are the arguments.
struct UnresolvedPythonCall {
  static constexpr std::string_view kName = "UnresolvedPythonCall";
  PythonFunction function;
  std::optional<DataType> result_type;  ///< Unset for a table function that decides it in its analyze method.
  std::string result_metadata;
};

/// mapInPandas(), applyInPandas() and their relatives. One input, or two for a cogroup.
struct UnresolvedPythonMap {
  static constexpr std::string_view kName = "UnresolvedPythonMap";
  ExprPtr call;                            ///< An UnresolvedPythonCall without arguments.
  std::vector<std::vector<ExprPtr>> keys;  ///< For each input, if the function takes groups.
};

/// A call of a table function, in FROM. No input.
struct UnresolvedPythonTable {
  static constexpr std::string_view kName = "UnresolvedPythonTable";
  ExprPtr call;  ///< An UnresolvedPythonCall.
};

/// `TABLE(query) PARTITION BY ... ORDER BY ...`, or asTable(), as an argument of a table function.
struct TableArgument {
  static constexpr std::string_view kName = "TableArgument";
  PlanPtr query;
  bool single_partition = false;
  std::vector<ExprPtr> partition_by;
  std::vector<SortKey> order_by;
};

/// The children are the arguments. An aggregate has one instead: the list of a group's arguments, as structs.
///
/// A call that gives a value for each row may stand in any expression, until ExtractPythonCalls moves it into a
/// PythonProject. A call of any other kind is the whole of the `call` of one of the nodes below, or the only argument
/// of a WindowCall.
struct PythonCall {
  static constexpr std::string_view kName = "PythonCall";
  PythonFunction function;
  std::vector<std::string> keywords;  ///< The names of the last arguments, where those are passed by name.
  std::vector<std::string> metadata;  ///< Of each argument, since it may name a user-defined type.
  std::vector<size_t> tables;         ///< Which arguments of a table function are the rows of a table.
  std::string analysis;               ///< What a table function's analyze method returned, pickled.
};

/// Whether `expr` is a PythonCall that gives a value for each row.
bool IsPythonValue(const Expr& expr);

/// Gives the input's columns, then these. Each is a PythonCall whose arguments are PythonCalls or call no Python.
/// One trip to a worker computes them all. An iterator function is alone in its node.
struct PythonProject {
  static constexpr std::string_view kName = "PythonProject";
  std::vector<NamedExpr> columns;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// A Window whose calls are all of Python aggregates.
struct PythonWindow {
  static constexpr std::string_view kName = "PythonWindow";
  Window window;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// With no keys, all rows are one group.
struct PythonGrouping {
  std::vector<ExprPtr> keys;
  std::vector<SortKey> order_by;
};

/// Gives only the rows that a function makes of each group, or else of each partition. A table is passed to it as an
/// argument that is a struct.
struct PythonMap {
  static constexpr std::string_view kName = "PythonMap";
  ExprPtr call;
  std::optional<PythonGrouping> grouping;
  std::vector<Attribute> columns;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Gives the input's columns, then those of a table function that is called for each row.
struct PythonGenerate {
  static constexpr std::string_view kName = "PythonGenerate";
  ExprPtr call;
  bool outer = false;  ///< Whether a row that gives nothing is kept, with NULLs.
  std::vector<Attribute> columns;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

}  // namespace firesteel::core
