#include <algorithm>
#include <array>
#include <unordered_set>

#include "analyzer/expr_binder.h"
#include "analyzer/outer_scope.h"
#include "analyzer/special_forms.h"
#include "catalog/names.h"
#include "eval/binding.h"
#include "plan/plan_properties.h"
#include "plan/python_nodes.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kConditionNotBoolean{"JOIN_CONDITION_IS_NOT_BOOLEAN_TYPE", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kRandomCondition{"INVALID_NON_DETERMINISTIC_EXPRESSIONS", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kUnknownUsingColumn{"UNRESOLVED_USING_COLUMN_FOR_JOIN", "42703", ErrorKind::kAnalysis};
constexpr ErrorClass kRandomLateralCondition{
    "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.LATERAL_JOIN_CONDITION_NON_DETERMINISTIC", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kRandomLateralQuery{
    "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.NON_DETERMINISTIC_LATERAL_SUBQUERIES", "0A000", ErrorKind::kAnalysis};

void Append(Columns& columns, const Columns& more) { columns.insert(columns.end(), more.begin(), more.end()); }

Columns AsNullable(Columns columns) {
  for (ColumnPtr& column : columns) {
    if (column->attribute.nullable) continue;
    Attribute attribute = column->attribute;
    attribute.nullable = true;
    column = MakeColumn(std::move(attribute), column->qualifier);
  }
  return columns;
}

/// The columns that one input gives to the result of a join.
struct Side {
  Columns keys;  ///< Those that USING names.
  Columns others;
  Columns hidden;

  Side(const Scope& scope, Columns using_keys) : keys(std::move(using_keys)), hidden(scope.hidden()) {
    ColumnSet key_ids;
    for (const ColumnPtr& key : keys) key_ids.insert(key->attribute.id);
    std::ranges::copy_if(scope.columns(), std::back_inserter(others),
                         [&](const ColumnPtr& column) { return !key_ids.contains(column->attribute.id); });
  }

  void MakeNullable() {
    for (Columns* columns : {&keys, &others, &hidden}) *columns = AsNullable(std::move(*columns));
  }
};

std::vector<std::string> CommonNames(const PlanBinder& query, const Scope& left, const Scope& right) {
  std::vector<std::string> names = left.Names();
  std::unordered_set<std::string> seen;
  std::erase_if(names, [&](const std::string& name) {
    return right.PositionsOf(name, query.case_sensitive).empty() ||
           !seen.insert(NameKey(name, query.case_sensitive)).second;
  });
  return names;
}

Columns FindUsingKeys(const PlanBinder& query, const Scope& scope, std::span<const std::string> names,
                      std::string_view side) {
  Columns keys;
  for (const std::string& name : names) {
    const std::vector<size_t> positions = scope.PositionsOf(name, query.case_sensitive);
    if (positions.empty()) {
      Fail(kUnknownUsingColumn, "The {} side of the join has no column {}.{}", side, QuoteName(name),
           SuggestNames(name, scope.Names()));
    }
    keys.push_back(scope.columns()[positions.front()]);
  }
  return keys;
}

ExprPtr BindCondition(const PlanBinder& query, const ExprPtr& written, Relation both, const Scope& left,
                      const Scope& right, const ErrorClass& if_random) {
  Columns columns = left.columns();
  Columns hidden = left.hidden();
  Append(columns, right.columns());
  Append(hidden, right.hidden());
  both.scope = MakeScope(std::move(columns), std::move(hidden));
  ExprBinder binder(query, both, Clause::kOther);
  const Term condition = BindPredicate(binder, written, kConditionNotBoolean);
  if (!condition.expr->deterministic()) {
    FailAt(written->origin(), if_random, "The join condition \"{}\" is random. Compute that in a SELECT first.",
           condition.text);
  }
  return condition.expr;
}

/// Sets the scope of a join. Each pair of USING keys shows as one column, ahead of the others.
void NameResult(const PlanBinder& query, JoinType type, Side left, Side right, Relation& result) {
  if (type == JoinType::kRight || type == JoinType::kFull) left.MakeNullable();
  if (type == JoinType::kLeft || type == JoinType::kFull) right.MakeNullable();
  Columns columns = type == JoinType::kRight ? right.keys : left.keys;
  Columns hidden;
  if (type == JoinType::kFull) {
    std::vector<NamedExpr> merged;
    for (size_t i = 0; i < columns.size(); ++i) {
      const ExprPtr either = MakeCoalesce(query, {left.keys[i]->reference, right.keys[i]->reference}, {});
      merged.push_back(NameExpr(left.keys[i]->attribute.name, either));
      columns[i] = MakeColumn(merged.back().column);
    }
    result.plan = AppendColumns(result.plan, std::move(merged));
  }
  Append(columns, left.others);
  if (type == JoinType::kRight || type == JoinType::kFull) Append(hidden, left.keys);
  Append(hidden, left.hidden);
  if (type != JoinType::kSemi && type != JoinType::kAnti) {
    Append(columns, right.others);
    if (type != JoinType::kRight) Append(hidden, right.keys);
    Append(hidden, right.hidden);
  }
  result.scope = MakeScope(std::move(columns), std::move(hidden));
}

Relation BindJoin(const PlanBinder& query, const UnresolvedJoin& written, const Plan& node) {
  std::array inputs{query.Bind(node.input(0)), query.Bind(node.input(1))};
  Separate(inputs);
  const Scope& left_scope = *inputs[0].scope;
  const Scope& right_scope = *inputs[1].scope;
  const std::vector<std::string> names =
      written.natural ? CommonNames(query, left_scope, right_scope) : written.using_columns;
  Side left(left_scope, FindUsingKeys(query, left_scope, names, "left"));
  Side right(right_scope, FindUsingKeys(query, right_scope, names, "right"));

  Relation result = Combine(inputs);
  std::vector<ExprPtr> conditions;
  for (size_t i = 0; i < names.size(); ++i) {
    conditions.push_back(
        MakeCall("=", {left.keys[i]->reference, right.keys[i]->reference}, query.settings, node.origin()));
  }
  if (written.condition != nullptr) {
    result.plan =
        MakePlan(Join{.type = JoinType::kInner}, {inputs[0].plan, inputs[1].plan});  // What the condition sees.
    conditions.push_back(BindCondition(query, written.condition, result, left_scope, right_scope, kRandomCondition));
  }
  Join join{.type = written.type, .condition = conditions.empty() ? nullptr : MakeAnd(conditions)};
  // With a hint on both sides, the optimizer picks the smaller.
  if (inputs[0].broadcast != inputs[1].broadcast) {
    join.build_side = inputs[0].broadcast ? JoinSide::kLeft : JoinSide::kRight;
  }
  result.plan = MakePlan(std::move(join), {inputs[0].plan, inputs[1].plan}, node.origin());
  NameResult(query, written.type, std::move(left), std::move(right), result);
  return result;
}

/// The condition becomes a filter at the top of the lateral query, which reads all but its own columns as arguments.
PlanPtr WithCondition(const PlanPtr& lateral, const ExprPtr& condition, OuterScope& scope) {
  const ColumnSet own = IdsOf(lateral->output());
  const ExprPtr predicate = RewriteDown(condition, [&](const ExprPtr& part) -> ExprPtr {
    const auto* column = part->As<ColumnRef>();
    const bool is_outer = column != nullptr ? !own.contains(column->id) : part->Is<OuterRef>();
    return is_outer ? scope.Import({.expr = part}).expr : nullptr;
  });
  return MakePlan(Filter{predicate}, {lateral});
}

/// A Python table function does not count, since it is called for each row.
bool IsRandom(const PlanPtr& plan) {
  return !plan->Is<PythonGenerate>() && (!IsDeterministic(*plan) || std::ranges::any_of(plan->inputs(), IsRandom));
}

Relation BindLateralJoin(const PlanBinder& query, const UnresolvedLateralJoin& written, const Plan& node) {
  const Relation left = query.Bind(node.input(0));
  ExprBinder left_binder(query, left, Clause::kOther);
  OuterScope scope(left_binder);
  PlanBinder inner = query;
  inner.outer_scope = &scope;
  Relation right = inner.Bind(node.input(1));
  if (right.reused) Renumber(right);
  // Rows with equal arguments share one run of the query.
  if (IsRandom(right.plan) && !HasAtMostOneRow(*left.plan)) {
    Fail(kRandomLateralQuery, "A lateral query cannot be random. Compute the random value in a SELECT outside it.");
  }

  Relation result = Combine(std::array{left, right});
  PlanPtr lateral = right.plan;
  if (written.condition != nullptr) {
    result.plan = left.plan;
    lateral = WithCondition(
        lateral, BindCondition(query, written.condition, result, *left.scope, *right.scope, kRandomLateralCondition),
        scope);
  }
  LateralJoin join{.outer = written.type == JoinType::kLeft, .arguments = scope.arguments(), .query = lateral};
  result.plan = MakePlan(std::move(join), {left.plan}, node.origin());
  NameResult(query, written.type, Side(*left.scope, {}), Side(*right.scope, {}), result);
  return result;
}

const std::array kRules{PlanRule(BindJoin), PlanRule(BindLateralJoin)};

}  // namespace
}  // namespace firesteel::core
