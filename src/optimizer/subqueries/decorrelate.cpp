#include "optimizer/subqueries/decorrelate.h"

#include <algorithm>
#include <unordered_map>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "plan/python_nodes.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCannotDecorrelate{
    "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.ACCESSING_OUTER_QUERY_COLUMN_IS_NOT_ALLOWED", "0A000",
    ErrorKind::kAnalysis};

std::vector<ExprPtr> ExprsOfNode(const Plan& node) {
  std::vector<ExprPtr> exprs;
  ForEachExpr(node, [&](const ExprPtr& expr) { exprs.push_back(expr); });
  return exprs;
}

/// What the aggregate gives for no rows.
Value ResultOfNothing(const AggregateCall& call, const Settings& settings) {
  const auto accumulator =
      BindFunction<AggregateFunction>(call.function, call.arguments, call.mode, settings).new_accumulator();
  accumulator->Grow(1);
  return accumulator->Results(0, 1).GetValue(0);
}

class Decorrelator {
 public:
  Decorrelator(const Plan& query, Correlation& correlation)
      : correlation_(correlation), outer_columns_(correlation.OuterColumnsOf(query)) {}

  Decorrelated Visit(const PlanPtr& node) {
    if (!IsCorrelated(node)) return {.plan = node};
    if (node->Is<Filter>()) return Restrict(Visit(node->input()), node->As<Filter>()->predicate);
    if (node->Is<Project>()) return VisitProject(node);
    if (node->Is<Aggregate>()) return IsGlobalAggregate(*node) ? VisitGlobalAggregate(node) : Group(node);
    if (node->Is<Expand>()) return VisitExpand(node);
    if (node->Is<Window>()) return VisitWindow(node);
    if (node->Is<Limit>()) return VisitLimit(node);
    if (node->Is<Union>()) return VisitUnion(*node);
    if (node->Is<Join>()) return VisitJoin(*node);
    if (!node->Is<Sort>() && !IsGenerator(*node)) {
      FailAt(node->origin(), kCannotDecorrelate, "A subquery cannot read the outer query's columns at or below a {}.",
             node->payload().kind().name);
    }
    Decorrelated rows = Visit(node->input());
    const PlanPtr local = Localize(node, rows);
    rows.plan = local->WithInputs({rows.plan});
    return rows;
  }

  /// A group that has no rows is missing from a grouped aggregation, but its count must still be 0.
  PlanPtr JoinWithAggregate(const PlanPtr& outer, const Definitions& stand_ins, const PlanPtr& node) {
    Aggregate aggregate = *node->As<Aggregate>();
    std::vector<NamedExpr> results;
    for (AggregateCall& call : aggregate.aggregates) {
      const Attribute column = std::exchange(call.column, NewAttribute(call.column.name, call.column.type));
      ExprPtr result = MakeColumnRef(call.column);
      if (const Value nothing = ResultOfNothing(call, correlation_.settings()); !nothing.is_null()) {
        result = MakeExpr(Coalesce{}, {result, MakeLiteral(nothing)}, column.type, /*nullable=*/false);
      }
      results.push_back({column, std::move(result)});
    }
    const Decorrelated groups = Group(MakePlan(std::move(aggregate), node->inputs(), node->origin()));
    const std::vector<ExprPtr> conditions = SubstituteAll(correlation_.Conditions(groups), stand_ins);
    return WithColumns(MakeJoin(JoinType::kLeft, outer, groups.plan, conditions), std::move(results));
  }

 private:
  bool IsCorrelated(const PlanPtr& node) {
    if (const auto known = is_correlated_.find(node); known != is_correlated_.end()) return known->second;
    const bool is_correlated =
        std::ranges::any_of(ExprsOfNode(*node), [&](const ExprPtr& expr) { return correlation_.ReadsOuter(*expr); }) ||
        std::ranges::any_of(node->inputs(), [&](const PlanPtr& input) { return IsCorrelated(input); });
    is_correlated_.emplace(node, is_correlated);
    return is_correlated;
  }

  /// Makes `rows` give the values of these outer columns, and says in which of its own.
  Definitions Supply(Decorrelated& rows, std::span<const Attribute> wanted) {
    if (wanted.empty()) return {};
    Definitions stand_ins = StandIns(rows);
    if (std::ranges::all_of(wanted, [&](const Attribute& column) { return stand_ins.contains(column.id); })) {
      DropNullKeys(rows);
      return stand_ins;
    }
    Decorrelated domain = correlation_.Domain(outer_columns_);
    stand_ins = StandIns(domain);
    domain.plan =
        MakeJoin(JoinType::kInner, rows.plan, domain.plan, SubstituteAll(correlation_.Conditions(rows), stand_ins));
    rows = std::move(domain);
    return stand_ins;
  }

  /// Such rows belong to no outer row.
  void DropNullKeys(Decorrelated& rows) const {
    std::vector<ExprPtr> tests;
    for (CorrelatedKey& key : rows.keys) {
      if (key.null_matches_null || !key.inner.nullable) continue;
      tests.push_back(MakeCall("isnotnull", {MakeColumnRef(key.inner)}, correlation_.settings()));
      key.inner.nullable = false;
    }
    rows.plan = FilterBy(tests, rows.plan);
  }

  /// `node`, reading columns of `rows` in place of outer ones.
  PlanPtr Localize(const PlanPtr& node, Decorrelated& rows) {
    const Definitions stand_ins = Supply(rows, correlation_.OuterColumnsOf(ExprsOfNode(*node)));
    return RewriteExprs(node, [&](const ExprPtr& expr) { return Substitute(expr, stand_ins); });
  }

  /// Makes the keys alone decide which rows belong together, and gives their columns.
  std::vector<Attribute> Partition(Decorrelated& rows) {
    const auto reads_inner = [&](const ExprPtr& condition) { return correlation_.ReadsInner(*condition); };
    std::vector<ExprPtr> mixed;
    std::ranges::copy_if(rows.others, std::back_inserter(mixed), reads_inner);
    const Definitions stand_ins = Supply(rows, correlation_.OuterColumnsOf(mixed));
    // A join with the domain has already taken them.
    if (std::erase_if(rows.others, reads_inner) > 0) rows.plan = FilterBy(SubstituteAll(mixed, stand_ins), rows.plan);
    return rows.KeyColumns();
  }

  /// Applies all conditions, and gives a column for each outer column.
  std::vector<ExprPtr> Close(Decorrelated& rows) {
    const Definitions stand_ins = Supply(rows, outer_columns_);
    std::vector<ExprPtr> conditions = SubstituteAll(correlation_.Conditions(rows), stand_ins);
    std::erase_if(conditions, [](const ExprPtr& test) {
      return (IsCallTo(*test, "=") || IsCallTo(*test, "<=>")) && !test->nullable() &&
             *test->child(0) == *test->child(1);
    });
    rows = {.plan = FilterBy(conditions, rows.plan)};
    std::vector<ExprPtr> values;
    for (const Attribute& column : outer_columns_) values.push_back(stand_ins.at(column.id));
    return values;
  }

  /// The rows of `plan`, whose last columns hold the values of the outer columns.
  Decorrelated KeyedByLastColumns(const PlanPtr& plan) const {
    Decorrelated rows{.plan = plan};
    const std::span<const Attribute> last = std::span(plan->output()).last(outer_columns_.size());
    for (size_t i = 0; i < last.size(); ++i) {
      rows.keys.push_back({.outer = MakeColumnRef(outer_columns_[i]), .inner = last[i], .null_matches_null = true});
    }
    return rows;
  }

  /// The inner columns that the conditions read and `node` does not give.
  std::vector<Attribute> ColumnsToCarry(const Decorrelated& rows, const Plan& node) const {
    ColumnSet read;
    for (const ExprPtr& condition : correlation_.Conditions(rows)) CollectColumns(*condition, read);
    for (const Attribute& column : node.output()) read.erase(column.id);
    std::vector<Attribute> columns;
    for (const Attribute& column : rows.plan->output()) {
      if (read.erase(column.id) > 0) columns.push_back(column);
    }
    return columns;
  }

  Decorrelated Restrict(Decorrelated rows, const ExprPtr& predicate) {
    std::vector<ExprPtr> movable;
    std::vector<ExprPtr> staying;
    for (const ExprPtr& conjunct : Conjuncts(predicate)) {
      const bool stays = !conjunct->deterministic() || AnyExpr(*conjunct, &Expr::Is<Subquery>);
      (stays ? staying : movable).push_back(conjunct);
    }
    correlation_.Restrict(rows, movable);
    const Definitions stand_ins = Supply(rows, correlation_.OuterColumnsOf(staying));
    rows.plan = FilterBy(SubstituteAll(std::move(staying), stand_ins), rows.plan);
    return rows;
  }

  Decorrelated VisitProject(const PlanPtr& node) {
    Decorrelated rows = Visit(node->input());
    Project project = *Localize(node, rows)->As<Project>();
    for (const Attribute& column : ColumnsToCarry(rows, *node)) project.columns.push_back(PassThrough(column));
    rows.plan = MakePlan(std::move(project), {rows.plan}, node->origin());
    return rows;
  }

  Decorrelated VisitExpand(const PlanPtr& node) {
    Decorrelated rows = Visit(node->input());
    Expand expand = *Localize(node, rows)->As<Expand>();
    for (const Attribute& column : ColumnsToCarry(rows, *node)) {
      expand.columns.push_back(column);
      for (std::vector<ExprPtr>& projection : expand.projections) projection.push_back(MakeColumnRef(column));
    }
    rows.plan = MakePlan(std::move(expand), {rows.plan}, node->origin());
    return rows;
  }

  Decorrelated Group(const PlanPtr& node) {
    Decorrelated rows = Visit(node->input());
    Aggregate aggregate = *Localize(node, rows)->As<Aggregate>();
    for (const Attribute& key : Partition(rows)) {
      if (!std::ranges::contains(node->output(), key.id, &Attribute::id)) aggregate.keys.push_back(PassThrough(key));
    }
    rows.plan = MakePlan(std::move(aggregate), {rows.plan}, node->origin());
    return rows;
  }

  Decorrelated VisitGlobalAggregate(const PlanPtr& node) {
    Decorrelated domain = correlation_.Domain(outer_columns_);
    domain.plan = JoinWithAggregate(domain.plan, StandIns(domain), node);
    return domain;
  }

  Decorrelated VisitWindow(const PlanPtr& node) {
    Decorrelated rows = Visit(node->input());
    Window window = *Localize(node, rows)->As<Window>();
    for (const Attribute& key : Partition(rows)) window.partition_by.push_back(MakeColumnRef(key));
    rows.plan = MakePlan(std::move(window), {rows.plan}, node->origin());
    return rows;
  }

  /// Numbers the rows of each outer row.
  Decorrelated VisitLimit(const PlanPtr& node) {
    const PlanPtr& input = node->input();
    // No join may come between a limit and its sort.
    if (input->Is<Project>() && IsDeterministic(*input)) {
      return Visit(input->WithInputs({node->WithInputs(input->inputs())}));
    }
    const Attribute number = NewAttribute("row_number", TypeId::kInt, /*nullable=*/false);
    Window window{.calls = {{.column = number, .function = "row_number"}}};
    if (const auto* sort = input->As<Sort>()) window.order_by = sort->keys;
    Decorrelated rows = VisitWindow(MakePlan(std::move(window), {input->Is<Sort>() ? input->input() : input}));

    const Limit& limit = *node->As<Limit>();
    const auto at_most = [&](int64_t count) {
      return MakeCall("<=", {MakeColumnRef(number), MakeLiteral(Value::Long(count))}, correlation_.settings());
    };
    std::vector<ExprPtr> tests;
    if (limit.offset > 0) tests.push_back(MakeCall("not", {at_most(limit.offset)}, correlation_.settings()));
    if (limit.count.has_value()) tests.push_back(at_most(limit.offset + *limit.count));
    rows.plan = FilterBy(tests, rows.plan);
    return rows;
  }

  Decorrelated VisitUnion(const Plan& node) {
    Inputs inputs;
    for (const PlanPtr& input : node.inputs()) {
      Decorrelated rows = Visit(input);
      Project project;
      for (const Attribute& column : input->output()) project.columns.push_back(PassThrough(column));
      for (const ExprPtr& value : Close(rows)) project.columns.push_back(NameExpr("key", value));
      inputs.push_back(MakePlan(std::move(project), {rows.plan}));
    }
    Union all = *node.As<Union>();
    for (const Attribute& column : outer_columns_) all.columns.push_back(NewAttribute(column.name, column.type));
    return KeyedByLastColumns(MakePlan(std::move(all), std::move(inputs), node.origin()));
  }

  Decorrelated VisitJoin(const Plan& node) {
    const Join& join = *node.As<Join>();
    std::array sides{Visit(node.input(0)), Visit(node.input(1))};
    if (join.type == JoinType::kInner) return InnerJoin(join, std::move(sides[0]), sides[1]);
    if (join.type == JoinType::kFull) return FullJoin(join, sides[0], sides[1]);

    // The other side's conditions decide only what matches, so they join the join's own.
    const size_t kept = join.type == JoinType::kRight ? 1 : 0;
    std::vector<ExprPtr> conditions = correlation_.Conditions(sides[1 - kept]);
    std::ranges::copy(Conjuncts(join.condition), std::back_inserter(conditions));
    const Definitions stand_ins = Supply(sides[kept], correlation_.OuterColumnsOf(conditions));
    sides[kept].plan = MakeJoin(join.type, sides[0].plan, sides[1].plan, SubstituteAll(conditions, stand_ins));
    return sides[kept];
  }

  Decorrelated InnerJoin(const Join& join, Decorrelated left, const Decorrelated& right) {
    std::vector<ExprPtr> local;
    std::vector<ExprPtr> correlated;
    for (const ExprPtr& conjunct : Conjuncts(join.condition)) {
      (correlation_.ReadsOuter(*conjunct) ? correlated : local).push_back(conjunct);
    }
    left.plan = MakeJoin(JoinType::kInner, left.plan, right.plan, local);
    for (const CorrelatedKey& key : right.keys) correlation_.AddKey(left, key);
    left.others.insert(left.others.end(), right.others.begin(), right.others.end());
    return correlated.empty() ? left : Restrict(std::move(left), MakeAnd(correlated));
  }

  Decorrelated FullJoin(const Join& join, Decorrelated& left, Decorrelated& right) {
    const std::vector<ExprPtr> left_values = Close(left);
    const std::vector<ExprPtr> right_values = Close(right);
    Definitions stand_ins;
    std::vector<ExprPtr> conditions = Conjuncts(join.condition);
    std::vector<NamedExpr> merged;
    for (size_t i = 0; i < outer_columns_.size(); ++i) {
      const Attribute& column = outer_columns_[i];
      stand_ins.emplace(column.id, left_values[i]);
      conditions.push_back(correlation_.Equals(left_values[i], right_values[i], /*null_matches_null=*/true));
      merged.push_back(NameExpr(
          column.name, MakeExpr(Coalesce{}, {AsNullable(left_values[i]), right_values[i]}, column.type, true)));
    }
    const PlanPtr both = MakeJoin(JoinType::kFull, left.plan, right.plan, SubstituteAll(conditions, stand_ins));
    return KeyedByLastColumns(WithColumns(both, std::move(merged)));
  }

  static ExprPtr AsNullable(const ExprPtr& column) {
    return MakeExpr(*column->As<ColumnRef>(), {}, column->type(), /*nullable=*/true);
  }

  Correlation& correlation_;
  std::vector<Attribute> outer_columns_;
  std::unordered_map<PlanPtr, bool> is_correlated_;
};

}  // namespace

Decorrelated Decorrelate(const PlanPtr& query, Correlation& correlation) {
  return Decorrelator(*query, correlation).Visit(query);
}

PlanPtr JoinWithAggregate(const PlanPtr& outer, const PlanPtr& aggregate, Correlation& correlation) {
  return Decorrelator(*aggregate, correlation).JoinWithAggregate(outer, {}, aggregate);
}

bool IsGenerator(const Plan& node) {
  return node.Is<Generate>() || node.Is<PythonGenerate>() || node.Is<LateralJoin>();
}

bool IsGlobalAggregate(const Plan& node) { return node.Is<Aggregate>() && node.As<Aggregate>()->keys.empty(); }

}  // namespace firesteel::core
