#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/plan.h"

// BEGIN ... END. The nodes hold statements and conditions as text, which has been checked for syntax. It is parsed each
// time it is reached, because what its IDENTIFIER clauses name depends on the variables. Labels are in lower case.
namespace firesteel::core {

struct ScriptParameter {
  std::string name;
  ExprPtr value;
};

/// Its input is a ScriptBlock.
struct SqlScript {
  static constexpr std::string_view kName = "SqlScript";
  std::vector<ScriptParameter> parameters;
};

/// Takes the place of the rest of its block when a step fails.
struct ScriptHandler {
  /// Error classes, SQLSTATEs, and the two below.
  std::vector<std::string> conditions;
  PlanPtr step;

  static constexpr std::string_view kNotFound = "NOT FOUND";
  static constexpr std::string_view kAnyError = "SQLEXCEPTION";
};

/// Its inputs are its steps.
struct ScriptBlock {
  static constexpr std::string_view kName = "ScriptBlock";
  std::string label;
  std::vector<ScriptHandler> handlers;
};

struct ScriptStatement {
  static constexpr std::string_view kName = "ScriptStatement";
  Origin text;
};

/// IF or CASE. It has an input for each test, and perhaps one more for ELSE.
struct ScriptChoice {
  static constexpr std::string_view kName = "ScriptChoice";
  std::optional<Origin> subject;  ///< What the tests are compared with.
  std::vector<Origin> tests;
};

/// WHILE, REPEAT, LOOP or FOR. Its input is the body.
struct ScriptLoop {
  static constexpr std::string_view kName = "ScriptLoop";
  std::string label;
  std::optional<Origin> while_true;
  std::optional<Origin> until_true;
  std::optional<Origin> query;
  std::string row_name;  ///< Qualifies the variables that hold a row of `query`.
};

/// LEAVE or ITERATE.
struct ScriptJump {
  static constexpr std::string_view kName = "ScriptJump";
  std::string label;
  bool iterates = false;
};

}  // namespace firesteel::core
