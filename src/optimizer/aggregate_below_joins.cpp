#include <algorithm>
#include <array>
#include <optional>
#include <vector>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "optimizer/partial_aggregates.h"
#include "optimizer/plan_helpers.h"

// Aggregate(Join(large, small)) becomes Aggregate(Join(Aggregate(large by what the nodes above read), small)). Of the
// inputs of the joins below an aggregation, it picks the one where that saves most.
namespace firesteel::core {
namespace {

// Costs are for one row, where joining it costs 1.
constexpr double kNumberKeyCost = 0.25;
constexpr double kTextKeyCost = 1.5;
/// For each group of the lower aggregation, which makes its states for the upper one to merge.
constexpr double kStateCost = 2;
/// Estimates are rough, so it must save this share of the work above.
constexpr double kLeastSaving = 0.15;
/// With more groups than fit in the cache, grouping a row costs more than joining it. That pays only if the upper
/// aggregation is spared the same, by having at least this share of as many.
constexpr double kMostCachedGroups = 100'000;
constexpr double kLeastShareOfGroups = 0.25;
constexpr size_t kMostSteps = 16;

double GroupingCost(std::span<const ExprPtr> keys) {
  double cost = 1;
  for (const ExprPtr& key : keys)
    cost += key->type().physical() == PhysicalType::kString ? kTextKeyCost : kNumberKeyCost;
  return cost;
}

/// sum(CASE WHEN test THEN x END) is sum(x) FILTER (WHERE test), whose test and value may come from different tables.
void MoveTestToFilter(AggregateCall& call) {
  if (call.arguments.size() != 1) return;
  const ExprPtr argument = call.arguments.front();
  if (!argument->Is<CaseWhen>() || argument->children().size() != 3 || !IsNullLiteral(*argument->child(2))) return;
  if (argument->child(1)->type() != argument->type()) return;
  call.filter = call.filter == nullptr ? argument->child(0) : MakeAnd(std::array{call.filter, argument->child(0)});
  call.arguments = {argument->child(1)};
}

/// The same aggregate, reading what the projection below it reads.
PlanPtr WithoutProjectBelow(const PlanPtr& node) {
  const auto* project = node->input()->As<Project>();
  if (project == nullptr || !IsDeterministic(*node->input())) return node;
  const Definitions definitions = DefinitionsOf(project->columns);
  return RewriteExprs(node, [&](const ExprPtr& expr) { return Substitute(expr, definitions); })
      ->WithInputs(node->input()->inputs());
}

/// A node that the states will pass.
struct Step {
  PlanPtr node;
  size_t input = 0;
  ColumnSet needed;  ///< By the nodes above it.
};

/// Where the lower aggregation might stand.
struct Place {
  PlanPtr rows;
  std::vector<Step> path;  ///< From the top.
  ColumnSet needed;
  double work_above = 0;
  double fewest_rows = 0;  ///< The joins above send their keys down, so it sees little more than they give.
  bool is_padded = false;
};

class EarlyAggregator {
 public:
  EarlyAggregator(Aggregate aggregate, SizeEstimator& sizes, const Settings& settings)
      : aggregate_(std::move(aggregate)), sizes_(sizes), settings_(settings) {
    std::ranges::for_each(aggregate_.aggregates, MoveTestToFilter);
  }

  PlanPtr Rewrite(const PlanPtr& input) && {
    // Below a join, a call also sees the rows that match nothing, so nothing about it may fail.
    if (!AllOperands(aggregate_, [](const Expr& operand) { return !MayFail(operand); })) return nullptr;
    Place top{.rows = input, .fewest_rows = sizes_.Of(input).rows};
    if (!sizes_.AreMany(top.fewest_rows)) return nullptr;
    for (const NamedExpr& key : aggregate_.keys) CollectColumns(*upper_keys_.emplace_back(key.expr), top.needed);
    top.work_above = top.fewest_rows * GroupingCost(upper_keys_);
    SearchBelow(top);
    return best_.has_value() ? Build(*best_) : nullptr;
  }

 private:
  void SearchBelow(const Place& above) {
    const Plan& node = *above.rows;
    if (!(node.Is<Join>() || node.Is<Project>() || node.Is<Filter>()) || !IsDeterministic(node)) return;
    if (above.path.size() == kMostSteps) return;
    for (size_t input = 0; input < node.inputs().size(); ++input) {
      if (const std::optional<Place> place = StepInto(above, input)) {
        if (node.Is<Join>()) Consider(*place);
        SearchBelow(*place);
      }
    }
  }

  std::optional<Place> StepInto(const Place& above, size_t input) const {
    const Plan& node = *above.rows;
    const PlanPtr& rows = node.input(input);
    if (!AllArguments([&](const Expr& argument) { return Gives(*rows, argument); })) return std::nullopt;
    Place place = above;
    place.rows = rows;
    // What a filter reads of the other side, or of this projection, must reach the upper aggregation.
    for (const AggregateCall& call : aggregate_.aggregates) {
      for (const ExprPtr& conjunct : Conjuncts(call.filter)) {
        if (Gives(node, *conjunct) && !Gives(*rows, *conjunct)) CollectColumns(*conjunct, place.needed);
      }
    }
    place.path.push_back({above.rows, input, place.needed});
    if (const auto* project = node.As<Project>()) {
      for (const NamedExpr& named : project->columns) {
        if (place.needed.contains(named.column.id)) CollectColumns(*named.expr, place.needed);
      }
      return place;
    }
    ForEachExpr(node, [&](const ExprPtr& predicate) { CollectColumns(*predicate, place.needed); });
    const auto* join = node.As<Join>();
    if (join == nullptr) return place;
    if (input == 1 && (join->type == JoinType::kSemi || join->type == JoinType::kAnti)) return std::nullopt;
    if (Pads(join->type, input)) {
      // A row of padding has no state, so it must count for nothing.
      const ColumnSet columns = IdsOf(rows->output());
      if (!AllArguments([&](const Expr& value) { return IsNullWhenNull(value, columns, settings_); }))
        return std::nullopt;
      place.is_padded = true;
    }
    place.work_above += above.fewest_rows;
    const bool is_filtered =
        !KeepsUnmatched(join->type, input) &&
        std::ranges::any_of(EqualityKeys(node, input), [](const ExprPtr& key) { return TakesKeyFilter(*key); });
    const double dropped_above = above.fewest_rows / std::max(1.0, sizes_.Of(above.rows).rows);
    place.fewest_rows = sizes_.Of(rows).rows * dropped_above;
    if (is_filtered) place.fewest_rows = std::min(place.fewest_rows, above.fewest_rows);
    return place;
  }

  bool AllArguments(const std::function<bool(const Expr&)>& test) const {
    return std::ranges::all_of(aggregate_.aggregates, [&](const AggregateCall& call) {
      return std::ranges::all_of(call.arguments, [&](const ExprPtr& argument) { return test(*argument); });
    });
  }

  void Consider(const Place& place) {
    std::vector<ExprPtr> keys;
    for (const Attribute& key : GroupingColumns(*place.rows, place.needed)) keys.push_back(MakeColumnRef(key));
    const double cost = place.fewest_rows * GroupingCost(keys);
    const double least_saving = std::max(best_saving_, place.work_above * kLeastSaving);
    if (keys.empty() || place.work_above - cost <= least_saving || !sizes_.AreMany(place.fewest_rows)) return;
    const double groups_per_row = sizes_.DistinctValues(place.rows, keys) / std::max(1.0, sizes_.Of(place.rows).rows);
    const double saving =
        (place.work_above * (1 - groups_per_row)) - cost - (place.fewest_rows * groups_per_row * kStateCost);
    if (saving <= least_saving) return;
    const double groups = place.fewest_rows * groups_per_row;
    const PlanPtr& joined = place.path.front().node;
    if (groups > kMostCachedGroups && sizes_.DistinctValues(joined, upper_keys_) < groups * kLeastShareOfGroups) return;
    best_saving_ = saving;
    best_ = place;
  }

  PlanPtr Build(const Place& place) {
    const Aggregate lower = Split(aggregate_, GroupingColumns(*place.rows, place.needed), *place.rows, settings_);
    ColumnSet filtered_by;
    for (const AggregateCall& call : aggregate_.aggregates) {
      if (call.filter != nullptr) CollectColumns(*call.filter, filtered_by);
    }
    PlanPtr plan = MakePlan(lower, {place.rows});
    for (auto step = place.path.rbegin(); step != place.path.rend(); ++step) {
      Inputs inputs = step->node->inputs();
      inputs[step->input] = std::move(plan);
      if (!step->node->Is<Project>()) {
        plan = step->node->WithInputs(std::move(inputs));
        continue;
      }
      Project project = *step->node->As<Project>();
      std::erase_if(project.columns, [&](const NamedExpr& named) {
        return !step->needed.contains(named.column.id) && !filtered_by.contains(named.column.id);
      });
      for (const AggregateCall& call : lower.aggregates) project.columns.push_back(PassThrough(call.column));
      plan = MakePlan(std::move(project), std::move(inputs));
    }
    for (AggregateCall& call : aggregate_.aggregates) {
      std::vector<ExprPtr> conjuncts = Conjuncts(call.filter);
      if (place.is_padded) conjuncts.push_back(MakeCall("isnotnull", {call.states}, settings_));
      if (!conjuncts.empty()) call.filter = MakeAnd(conjuncts);
    }
    return MakePlan(std::move(aggregate_), {plan});
  }

  Aggregate aggregate_;
  std::vector<ExprPtr> upper_keys_;
  SizeEstimator& sizes_;
  const Settings& settings_;
  std::optional<Place> best_;
  double best_saving_ = 0;
};

bool ReadsJoin(const Plan& node) {
  const Plan& input = *node.input();
  return input.Is<Join>() || ((input.Is<Project>() || input.Is<Filter>()) && ReadsJoin(input));
}

}  // namespace

PlanPtr AggregateBelowJoins(const PlanPtr& node, SizeEstimator& sizes, const Settings& settings) {
  if (!sizes.takes_samples() || !ReadsJoin(*node)) return nullptr;
  const PlanPtr direct = WithoutProjectBelow(node);
  return EarlyAggregator(*direct->As<Aggregate>(), sizes, settings).Rewrite(direct->input());
}

}  // namespace firesteel::core
