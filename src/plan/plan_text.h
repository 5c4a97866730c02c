#pragma once

#include <functional>
#include <string>

#include "plan/plan.h"

// Plans and expressions for people to read. A kind of node without a printer of its own shows its members.
namespace firesteel::core {

/// Much as in SQL, with each column as name#id.
std::string ExprText(const Expr& expr);

/// Gives what to add to the line of a node.
using NodeAnnotator = std::function<std::string(const Plan& node)>;

/// A line for each node, with its inputs indented beneath it.
std::string PlanText(const Plan& plan, const NodeAnnotator& annotate = {});

}  // namespace firesteel::core
