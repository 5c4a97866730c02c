#include <unordered_set>
#include <vector>

#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"
#include "plan/memory_table.h"
#include "plan/observations.h"
#include "plan/partition_nodes.h"
#include "plan/shared_rows.h"

namespace firesteel::core {
namespace {

/// A plan that gives at least those of its columns that are in `needed`, in their order.
PlanPtr Prune(const PlanPtr& node, const ColumnSet& needed);

/// The same, giving no others.
PlanPtr PruneExactly(const PlanPtr& node, const ColumnSet& needed) {
  std::vector<Attribute> columns;
  for (const Attribute& column : node->output()) {
    if (needed.contains(column.id)) columns.push_back(column);
  }
  return KeepColumns(columns, Prune(node, needed));
}

std::vector<size_t> NeededPositions(const Plan& node, const ColumnSet& needed) {
  std::vector<size_t> positions;
  for (size_t position = 0; position < node.output().size(); ++position) {
    if (needed.contains(node.output()[position].id)) positions.push_back(position);
  }
  return positions;
}

template <typename T>
std::vector<T> Pick(const std::vector<T>& items, const std::vector<size_t>& positions) {
  std::vector<T> picked;
  picked.reserve(positions.size());
  for (const size_t position : positions) picked.push_back(items[position]);
  return picked;
}

void AddColumnsReadBy(const Plan& node, ColumnSet& columns) {
  ForEachExpr(node, [&](const ExprPtr& expr) { CollectColumns(*expr, columns); });
}

/// For a node that computes all of its columns, and so never touches others of its input.
PlanPtr PruneBelowComputation(const PlanPtr& node) {
  ColumnSet read;
  AddColumnsReadBy(*node, read);
  return MapInputs(node, [&](const PlanPtr& input) { return Prune(input, read); });
}

/// For a node that passes its inputs' columns on. Most pay for each one, by holding it or by repeating its rows.
PlanPtr PruneBelowCarrier(const PlanPtr& node, const ColumnSet& needed) {
  ColumnSet read;
  for (const Attribute& column : node->output()) {
    if (needed.contains(column.id)) read.insert(column.id);
  }
  AddColumnsReadBy(*node, read);
  const auto prune = node->Is<Filter>() ? Prune : PruneExactly;
  return MapInputs(node, [&](const PlanPtr& input) { return prune(input, read); });
}

PlanPtr PruneScan(const Plan& node, const ColumnSet& needed) {
  const Scan& scan = *node.As<Scan>();
  const std::vector<size_t> kept = NeededPositions(node, needed);
  return MakePlan(Scan{scan.table, Pick(scan.columns, kept), Pick(scan.ordinals, kept)}, {}, node.origin());
}

PlanPtr PruneProject(const PlanPtr& node, const ColumnSet& needed) {
  const std::vector<size_t> kept = NeededPositions(*node, needed);
  if (kept.size() == node->output().size()) return PruneBelowComputation(node);
  return PruneBelowComputation(
      MakePlan(Project{Pick(node->As<Project>()->columns, kept)}, node->inputs(), node->origin()));
}

PlanPtr PruneAggregate(const Plan& node, const ColumnSet& needed) {
  Aggregate aggregate = *node.As<Aggregate>();
  std::erase_if(aggregate.aggregates, [&](const AggregateCall& call) { return !needed.contains(call.column.id); });
  if (aggregate.keys.empty() && aggregate.aggregates.empty()) return MakeScan(MakeOneRowTable());
  return PruneBelowComputation(MakePlan(std::move(aggregate), node.inputs(), node.origin()));
}

PlanPtr PruneExpand(const Plan& node, const ColumnSet& needed) {
  const Expand& expand = *node.As<Expand>();
  const std::vector<size_t> kept = NeededPositions(node, needed);
  Expand pruned{.columns = Pick(expand.columns, kept)};
  for (const std::vector<ExprPtr>& projection : expand.projections)
    pruned.projections.push_back(Pick(projection, kept));
  return PruneBelowComputation(MakePlan(std::move(pruned), node.inputs(), node.origin()));
}

PlanPtr PruneWindow(const Plan& node, const ColumnSet& needed) {
  Window window = *node.As<Window>();
  std::erase_if(window.calls, [&](const WindowCall& call) { return !needed.contains(call.column.id); });
  if (window.calls.empty()) return Prune(node.input(), needed);
  return PruneBelowCarrier(MakePlan(std::move(window), node.inputs(), node.origin()), needed);
}

/// A plan that gives exactly `columns`.
PlanPtr PruneTo(const PlanPtr& node, const std::vector<Attribute>& columns) {
  return KeepColumns(columns, Prune(node, IdsOf(columns)));
}

PlanPtr PruneUnion(const Plan& node, const ColumnSet& needed) {
  const std::vector<size_t> kept = NeededPositions(node, needed);
  Inputs inputs;
  for (const PlanPtr& input : node.inputs()) inputs.push_back(PruneTo(input, Pick(input->output(), kept)));
  return MakePlan(Union{Pick(node.output(), kept)}, std::move(inputs), node.origin());
}

PlanPtr PruneReadShared(const Plan& node, const ColumnSet& needed) {
  ReadShared read = *node.As<ReadShared>();
  const std::vector<size_t> kept = NeededPositions(node, needed);
  read.columns = Pick(read.columns, kept);
  read.ordinals = Pick(read.ordinals, kept);
  return MakePlan(std::move(read));
}

void CollectSharedOrdinals(const Plan& node, int64_t id, std::unordered_set<size_t>& ordinals) {
  const auto* read = node.As<ReadShared>();
  if (read != nullptr && read->id == id) ordinals.insert(read->ordinals.begin(), read->ordinals.end());
  for (const PlanPtr& input : node.inputs()) CollectSharedOrdinals(*input, id, ordinals);
}

PlanPtr PruneShareRows(const Plan& node, const ColumnSet& needed) {
  const ShareRows& share = *node.As<ShareRows>();
  const PlanPtr body = Prune(node.input(1), needed);
  std::unordered_set<size_t> read;
  CollectSharedOrdinals(*body, share.id, read);
  std::vector<size_t> kept;
  for (size_t position = 0; position < share.ordinals.size(); ++position) {
    if (read.contains(share.ordinals[position])) kept.push_back(position);
  }
  return MakePlan(ShareRows{share.id, Pick(share.ordinals, kept)},
                  {PruneTo(node.input(0), Pick(node.input(0)->output(), kept)), body});
}

PlanPtr Prune(const PlanPtr& node, const ColumnSet& needed) {
  if (node->Is<ShareRows>()) return PruneShareRows(*node, needed);
  if (node->Is<ReadShared>()) return PruneReadShared(*node, needed);
  if (node->Is<Scan>()) return PruneScan(*node, needed);
  if (node->Is<Project>()) return PruneProject(node, needed);
  if (node->Is<Aggregate>()) return PruneAggregate(*node, needed);
  if (node->Is<Expand>()) return PruneExpand(*node, needed);
  if (node->Is<Window>()) return PruneWindow(*node, needed);
  if (node->Is<Union>()) return PruneUnion(*node, needed);
  if (node->Is<Filter>() || node->Is<Join>() || node->Is<Generate>() || node->Is<Sort>() || node->Is<Limit>()) {
    return PruneBelowCarrier(node, needed);
  }
  if (OnlyMovesRows(*node) || node->Is<Tail>() || node->Is<Observe>()) return PruneBelowCarrier(node, needed);
  return MapInputs(node, [](const PlanPtr& input) { return PruneTo(input, input->output()); });
}

}  // namespace

PlanPtr PruneColumns(const PlanPtr& plan, const Settings& /*settings*/) { return PruneTo(plan, plan->output()); }

}  // namespace firesteel::core
