#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/data_source.h"
#include "plan/plan.h"

// Functions written in SQL.
namespace firesteel::core {

struct SqlParameter {
  std::string name;
  DataType type;
  ExprPtr default_value;  ///< May be null.
};

/// An unresolved call that carries its function. The children are the arguments. It has one of `body`, `query` and
/// `java_class`.
struct SqlFunctionCall {
  static constexpr std::string_view kName = "SqlFunctionCall";
  std::string name;
  std::string database;  ///< Empty for a temporary function.
  std::vector<SqlParameter> parameters;
  std::string comment;

  ExprPtr body;  ///< Of a scalar function.
  std::optional<DataType> result_type;

  PlanPtr query;  ///< Of a table function.
  std::vector<SqlParameter> result_columns;

  std::string java_class;  ///< Such a function is recorded, but cannot be called.

  std::string text;              ///< The statement that defined it, from its parameters on.
  std::vector<Option> settings;  ///< Those that it was defined under.
};

struct CreateFunction {
  static constexpr std::string_view kName = "CreateFunction";
  std::vector<std::string> name;
  SqlFunctionCall function;
  bool temporary = false;
  bool replace = false;
  bool if_not_exists = false;
  bool reads_no_table = false;  ///< CONTAINS SQL
};

struct DropFunction {
  static constexpr std::string_view kName = "DropFunction";
  std::vector<std::string> name;
  bool temporary = false;
  bool if_exists = false;
};

struct RefreshFunction {
  static constexpr std::string_view kName = "RefreshFunction";
  std::vector<std::string> name;
};

struct ShowFunctions {
  static constexpr std::string_view kName = "ShowFunctions";
  bool built_in = true;
  bool registered = true;
  std::vector<std::string> database;
  std::optional<std::string> pattern;
};

struct DescribeFunction {
  static constexpr std::string_view kName = "DescribeFunction";
  std::vector<std::string> name;
  bool extended = false;
};

}  // namespace firesteel::core
