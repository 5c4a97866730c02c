#include <algorithm>

#include "optimizer/expr_properties.h"
#include "optimizer/partial_aggregates.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/subqueries/shared_plan.h"

// Grouping sets repeat the states of the finest groups instead of the rows. Where those are many and each set lies
// within the one before, as in a ROLLUP, each is computed from that one.
namespace firesteel::core {
namespace {

/// With this many, little is lost even if no two rows share a group.
constexpr size_t kLeastGroupingSets = 3;
/// With fewer, holding each level costs more than it saves.
constexpr size_t kLeastLevels = 5;

/// The columns that every projection computes alike.
Definitions CommonColumns(const Expand& expand) {
  Definitions common;
  for (size_t index = 0; index < expand.columns.size(); ++index) {
    const ExprPtr& first = expand.projections.front()[index];
    if (std::ranges::all_of(expand.projections, [&](const auto& projection) { return *projection[index] == *first; })) {
      common.emplace(expand.columns[index].id, first);
    }
  }
  return common;
}

/// Only the columns `wanted`.
Expand Narrowed(const Expand& expand, const ColumnSet& wanted) {
  Expand narrow{.projections = std::vector<std::vector<ExprPtr>>(expand.projections.size())};
  for (size_t index = 0; index < expand.columns.size(); ++index) {
    if (!wanted.contains(expand.columns[index].id)) continue;
    narrow.columns.push_back(expand.columns[index]);
    for (size_t set = 0; set < expand.projections.size(); ++set) {
      narrow.projections[set].push_back(expand.projections[set][index]);
    }
  }
  return narrow;
}

ColumnSet ColumnsOfAll(std::span<const ExprPtr> exprs) {
  ColumnSet columns;
  for (const ExprPtr& expr : exprs) CollectColumns(*expr, columns);
  return columns;
}

bool IsRollup(const Expand& expand) {
  const auto reads_more = [](const std::vector<ExprPtr>& set, const std::vector<ExprPtr>& next) {
    const ColumnSet read = ColumnsOfAll(set);
    return !std::ranges::all_of(next, [&](const ExprPtr& expr) { return ReadsOnly(*expr, read); });
  };
  return std::ranges::adjacent_find(expand.projections, reads_more) == expand.projections.end();
}

/// The rows of a ROLLUP's Expand, as a union of levels, each of which merges the states of the one before.
class RollupLevels {
 public:
  /// `calls` merge the states that `finest` gives.
  RollupLevels(const PlanPtr& finest, std::vector<AggregateCall> calls, SizeEstimator& sizes)
      : finest_(finest), calls_(std::move(calls)), sizes_(sizes) {
    levels_.emplace_back(finest, sizes);
    for (const Attribute& column : finest->output()) columns_.emplace(column.id, MakeColumnRef(column));
  }

  PlanPtr Build(const Expand& expand) && {
    Inputs sets;
    for (const std::vector<ExprPtr>& projection : expand.projections) {
      if (!sets.empty()) AddLevel(ColumnsOfAll(projection));
      Definitions columns;
      const PlanPtr level = ReadLastLevel(columns);
      Project project;
      for (size_t index = 0; index < projection.size(); ++index) {
        project.columns.push_back(NameExpr(expand.columns[index].name, Substitute(projection[index], columns)));
      }
      sets.push_back(MakePlan(std::move(project), {level}));
    }
    PlanPtr plan = MakePlan(Union{expand.columns}, std::move(sets));
    for (auto level = levels_.rbegin(); level != levels_.rend(); ++level) plan = level->Provide(plan);
    return plan;
  }

 private:
  /// `columns` receives what stands there for those of the finest level.
  PlanPtr ReadLastLevel(Definitions& columns) {
    Definitions copies;
    PlanPtr leaf = levels_.back().Read(copies);
    for (const auto& [id, column] : columns_) columns.emplace(id, Substitute(column, copies));
    return leaf;
  }

  void AddLevel(const ColumnSet& read) {
    Definitions before;
    const PlanPtr input = ReadLastLevel(before);
    Aggregate level{.partial = true};
    Definitions columns;
    for (const NamedExpr& key : finest_->As<Aggregate>()->keys) {
      if (!read.contains(key.column.id)) continue;
      const NamedExpr& own = level.keys.emplace_back(NameExpr(key.column.name, before.at(key.column.id)));
      columns.emplace(key.column.id, MakeColumnRef(own.column));
    }
    // Without keys it would make a group of no rows. The set reads the level before instead.
    if (level.keys.empty()) return;
    for (AggregateCall call : calls_) {
      const ColumnId states = call.states->As<ColumnRef>()->id;
      if (columns.contains(states)) continue;
      call.column = NewAttribute(call.function + "_state", call.states->type());
      call.states = before.at(states);
      columns.emplace(states, MakeColumnRef(level.aggregates.emplace_back(std::move(call)).column));
    }
    levels_.emplace_back(MakePlan(std::move(level), {input}), sizes_);
    columns_ = std::move(columns);
  }

  PlanPtr finest_;
  std::vector<AggregateCall> calls_;
  SizeEstimator& sizes_;
  std::vector<SharedPlan> levels_;
  Definitions columns_;  ///< The column of the last level for each of the finest.
};

}  // namespace

PlanPtr AggregateBelowExpand(const Plan& node, SizeEstimator& sizes, const Settings& settings) {
  const Plan& sets = *node.input();
  const size_t set_count = sets.As<Expand>()->projections.size();
  if (set_count < kLeastGroupingSets || !IsDeterministic(sets)) return nullptr;
  Aggregate aggregate = *node.As<Aggregate>();
  const Definitions common = CommonColumns(*sets.As<Expand>());
  const auto reads_common = [&](const Expr& operand) {
    return std::ranges::all_of(ColumnsOf(operand), [&](ColumnId id) { return common.contains(id); });
  };
  if (aggregate.aggregates.empty() || !AllOperands(aggregate, reads_common)) return nullptr;

  ColumnSet grouped;
  for (const NamedExpr& key : aggregate.keys) CollectColumns(*key.expr, grouped);
  Expand expand = Narrowed(*sets.As<Expand>(), grouped);
  ColumnSet needed;
  for (const std::vector<ExprPtr>& projection : expand.projections) needed.merge(ColumnsOfAll(projection));
  const std::vector<Attribute> keys = GroupingColumns(*sets.input(), std::move(needed));
  if (keys.empty()) return nullptr;

  PlanPtr finest = RewriteExprs(MakePlan(Split(aggregate, keys, sets, settings), sets.inputs()),
                                [&](const ExprPtr& expr) { return Substitute(expr, common); });
  const bool goes_by_level =
      sizes.takes_samples() && set_count >= kLeastLevels && IsRollup(expand) && sizes.AreMany(sizes.Of(finest).rows);
  if (PlanPtr earlier = AggregateBelowJoins(finest, sizes, settings)) finest = std::move(earlier);
  const std::vector<AggregateCall> merges = aggregate.aggregates;
  for (AggregateCall& call : aggregate.aggregates) {
    for (std::vector<ExprPtr>& projection : expand.projections) projection.push_back(call.states);
    call.states = MakeColumnRef(expand.columns.emplace_back(NewAttribute("state", call.states->type())));
  }
  PlanPtr input = goes_by_level ? RollupLevels(finest, merges, sizes).Build(expand) : MakePlan(expand, {finest});
  return MakePlan(std::move(aggregate), {std::move(input)}, node.origin());
}

}  // namespace firesteel::core
