#include "optimizer/narrowed_scans.h"

#include <algorithm>
#include <optional>

#include "eval/binding.h"
#include "optimizer/equal_columns.h"
#include "optimizer/expr_properties.h"
#include "optimizer/join_graph.h"

namespace firesteel::core {
namespace {

/// Where a key of a relation is read.
struct ScannedKey {
  PlanPtr rows;  ///< The scan, with its filter.
  ExprPtr key;
  const Table* table = nullptr;
  size_t ordinal = 0;
};

/// Nothing unless the relation's rows for a value of `key` depend only on that scan's rows with the value.
std::optional<ScannedKey> FindScan(const PlanPtr& node, const ExprPtr& key) {
  if (!key->Is<ColumnRef>() || !IsRepeatable(*node)) return std::nullopt;
  const Plan& leaf = node->Is<Filter>() ? *node->input() : *node;
  if (const auto* scan = leaf.As<Scan>()) {
    const auto column = std::ranges::find(scan->columns, key->As<ColumnRef>()->id, &Attribute::id);
    return ScannedKey{node, key, scan->table.get(), scan->ordinals[column - scan->columns.begin()]};
  }
  if (!node->Is<Project>() && !node->Is<Filter>() && !node->Is<Aggregate>()) return std::nullopt;
  const std::optional<InputExpr> below = StepDown(*node, key);
  return below.has_value() ? FindScan(node->input(), below->expr) : std::nullopt;
}

/// Of each relation that has one of the equal columns.
std::vector<ScannedKey> ScansOf(const ColumnSet& equal, const Inputs& relations) {
  std::vector<ScannedKey> scans;
  for (const PlanPtr& relation : relations) {
    const auto column =
        std::ranges::find_if(relation->output(), [&](const Attribute& own) { return equal.contains(own.id); });
    if (column == relation->output().end()) continue;
    if (std::optional<ScannedKey> scan = FindScan(relation, MakeColumnRef(*column))) scans.push_back(*std::move(scan));
  }
  return scans;
}

std::optional<NarrowedScans> Narrow(std::vector<ScannedKey> scans, SizeEstimator& sizes, const Settings& settings) {
  if (scans.size() < 3) return std::nullopt;
  const auto rows_of = [&](const ScannedKey& scan) { return sizes.Of(scan.rows).rows; };
  const ScannedKey few = std::ranges::min(scans, {}, rows_of);
  const ScannedKey many = std::ranges::max(scans, {}, rows_of);
  std::erase_if(scans,
                [&](const ScannedKey& scan) { return scan.table != many.table || scan.ordinal != many.ordinal; });
  if (scans.size() < 2 || few.table == many.table || !TakesKeyFilter(*many.key)) return std::nullopt;
  if (rows_of(few) * kFewKeys >= sizes.DistinctValues(many.rows, {&many.key, 1})) return std::nullopt;

  Inputs plans;
  for (const ScannedKey& scan : scans) plans.push_back(scan.rows);
  std::optional<Fusion> fusion = Fuse(plans, settings);
  const std::optional<Fusion> copy = Fuse({&few.rows, 1}, settings);
  if (!fusion.has_value() || !copy.has_value()) return std::nullopt;
  const ExprPtr matches = MakeCall("=",
                                   {Substitute(scans.front().key, fusion->members.front().columns),
                                    Substitute(few.key, copy->members.front().columns)},
                                   settings);
  fusion->plan = MakePlan(Join{.type = JoinType::kSemi, .condition = matches}, {fusion->plan, copy->plan});
  return NarrowedScans{std::move(plans), *std::move(fusion)};
}

}  // namespace

std::vector<NarrowedScans> FindNarrowedScans(const PlanPtr& plan, SizeEstimator& sizes, const Settings& settings) {
  std::vector<NarrowedScans> found;
  const auto search = [&](const JoinGraph& graph) -> PlanPtr {
    for (const ColumnSet& equal : EqualColumns(graph.conjuncts).AllClasses()) {
      if (auto scans = Narrow(ScansOf(equal, graph.relations), sizes, settings)) found.push_back(*std::move(scans));
    }
    return nullptr;
  };
  ReorderJoins(plan, {.may_move = &Expr::deterministic, .reorder = search});
  return found;
}

}  // namespace firesteel::core
