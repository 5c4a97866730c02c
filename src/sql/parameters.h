#pragma once

#include <map>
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
};

/// As in parser.h. The values take the markers' places in the tree, so they are never read as SQL.
PlanPtr ParseStatement(std::string_view text, const Settings& settings, const SqlParameters& parameters);

}  // namespace firesteel::core
