#pragma once

#include <functional>
#include <optional>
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

/// Whether `node` gives every column that `expr` reads.
bool Gives(const Plan& node, const Expr& expr);

struct InputExpr {
  size_t input = 0;
  ExprPtr expr;
};

/// An expression over the columns of `node`, in terms of the one input that they come from, if there is one.
std::optional<InputExpr> StepDown(const Plan& node, const ExprPtr& expr);

/// Whether a join gives the rows of this input that match nothing.
bool KeepsUnmatched(JoinType type, size_t input);

/// Whether a join may give NULLs in place of a row of this input.
bool Pads(JoinType type, size_t input);

/// The operands that the input `side` gives to the join's "=" keys.
std::vector<ExprPtr> EqualityKeys(const Plan& join, size_t side);

/// Whether the executor will hash this join rather than compare all pairs of rows.
bool HasJoinKey(const Plan& join);

}  // namespace firesteel::core
