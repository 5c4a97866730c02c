#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"

// Functions written in SQL.
namespace firesteel::core {

struct SqlParameter {
  std::string name;
  DataType type;
  ExprPtr default_value;  ///< May be null.
};

/// An unresolved call that carries its function. The children are the arguments.
struct SqlFunctionCall {
  static constexpr std::string_view kName = "SqlFunctionCall";
  std::string name;
  std::vector<SqlParameter> parameters;
  std::optional<DataType> result_type;
  std::string comment;
  ExprPtr body;
};

struct CreateFunction {
  static constexpr std::string_view kName = "CreateFunction";
  SqlFunctionCall function;
  bool replace = false;
};

struct DropFunction {
  static constexpr std::string_view kName = "DropFunction";
  std::vector<std::string> name;
  bool if_exists = false;
};

struct ShowFunctions {
  static constexpr std::string_view kName = "ShowFunctions";
  bool built_in = true;
  bool registered = true;
  std::optional<std::string> pattern;
};

struct DescribeFunction {
  static constexpr std::string_view kName = "DescribeFunction";
  std::vector<std::string> name;
};

}  // namespace firesteel::core
