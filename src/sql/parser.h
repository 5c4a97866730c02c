#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "plan/node.h"

// SQL text to unresolved trees, each node with its Origin. Call these through RunOnDeepStack.
namespace firesteel::core {

/// How deep parentheses, subqueries, CASE and prefix operators may nest. Deeper SQL fails with kNestedTooDeeply.
inline constexpr int kMaxSqlNesting = 2000;

/// A query (plan/unresolved_plans.h) or a command (plan/statements.h). Semicolons may follow it.
PlanPtr ParseStatement(std::string_view text, const Settings& settings);

/// The same for a part of a script, so that errors count lines from the start of the script.
PlanPtr ParseStatement(const Origin& statement, const Settings& settings);

/// One item of a SELECT list: an expression, perhaps with an alias, or a star.
ExprPtr ParseExpression(std::string_view text, const Settings& settings);

/// The parts of a name such as db.`my view`.
std::vector<std::string> ParseQualifiedName(std::string_view text);

struct Script {
  /// Without their semicolons, and without those that hold only space and comments. All share one text.
  std::vector<Origin> statements;
  /// False if the last statement lacks its semicolon, or the text ends inside a quote or a comment.
  bool complete = true;
};

/// Cuts `text` at the semicolons outside quotes, comments and BEGIN ... END. Bad syntax is left for ParseStatement to
/// report.
Script SplitStatements(std::string text);

}  // namespace firesteel::core
