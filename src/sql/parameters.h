#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "plan/node.h"

namespace firesteel::core {

/// The values of a statement's markers: literals, or calls such as array() and map() of them.
struct SqlParameters {
  std::map<std::string, ExprPtr, std::less<>> named;  ///< For :name.
  std::vector<ExprPtr> positional;                    ///< For each ?, in order.
  bool has_unnamed = false;  ///< Whether some arguments of EXECUTE IMMEDIATE are only in `positional`.

  /// Gives the value of an unresolved expression, if it is a constant. Without it, only literals are constants.
  std::function<std::optional<Value>(const ExprPtr& expr)> evaluate;
};

/// As in parser.h. The values take the markers' places in the tree, so they are never read as SQL.
PlanPtr ParseStatement(std::string_view text, const Settings& settings, const SqlParameters& parameters);
PlanPtr ParseStatement(const Origin& statement, const Settings& settings, const SqlParameters& parameters);

/// These read the texts that the nodes of plan/sql_scripts.h hold.
PlanPtr ParseScriptStatement(const Origin& text, const Settings& settings, const SqlParameters& parameters);
ExprPtr ParseScriptExpression(const Origin& text, const Settings& settings, const SqlParameters& parameters);

}  // namespace firesteel::core
