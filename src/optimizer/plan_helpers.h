#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "plan/plan_nodes.h"
#include "plan/plan_properties.h"

namespace firesteel::core {

/// For Substitute().
using Definitions = std::unordered_map<ColumnId, ExprPtr>;

Definitions DefinitionsOf(std::span<const NamedExpr> columns);

/// `node` itself if no input changes.
PlanPtr MapInputs(const PlanPtr& node, const std::function<PlanPtr(const PlanPtr&)>& rewrite);

/// Keeps the rows that pass all `conjuncts`, which are tried in order and each only once.
PlanPtr FilterBy(std::span<const ExprPtr> conjuncts, const PlanPtr& input);

/// Gives exactly these columns of `input`, through a Project if it has others.
PlanPtr KeepColumns(std::span<const Attribute> columns, const PlanPtr& input);

/// Whether the executor will hash this join rather than compare all pairs of rows.
bool HasJoinKey(const Plan& join);

}  // namespace firesteel::core
