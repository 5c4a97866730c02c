#include <algorithm>
#include <vector>

#include "optimizer/expr_properties.h"
#include "optimizer/join_filters.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/python_calls.h"
#include "optimizer/rules.h"
#include "plan/partition_nodes.h"
#include "plan/shared_rows.h"

// Conjuncts travel down in the order in which they were to be tried. One that may fail never overtakes an earlier one
// or passes a node that drops rows, since either may be what guards it. Joins are the exception, as they are in Spark.
namespace firesteel::core {
namespace {

using ConjunctList = std::vector<ExprPtr>;

/// `conjunct` in terms of what `definitions` read, or nullptr if it needs another column or would grow too much.
ExprPtr Inline(const ExprPtr& conjunct, const Definitions& definitions) {
  bool grows = false;
  const bool reads_other_column = AnyExpr(*conjunct, [&](const Expr& part) {
    const auto* column = part.As<ColumnRef>();
    if (column == nullptr) return false;
    const auto found = definitions.find(column->id);
    if (found == definitions.end() || !IsSmall(*found->second)) return true;
    if (CallsPython(*found->second)) return true;  // It would be called twice for a row.
    grows = grows || !IsTrivial(*found->second);
    return false;
  });
  if (reads_other_column || (grows && !IsSmall(*conjunct))) return nullptr;
  const ExprPtr inlined = Substitute(conjunct, definitions);
  return !grows || IsSmall(*inlined) ? inlined : nullptr;
}

Definitions Unchanged(std::span<const Attribute> columns) {
  Definitions definitions;
  for (const Attribute& column : columns) definitions.emplace(column.id, MakeColumnRef(column));
  return definitions;
}

Definitions PartitionColumns(const Window& window) {
  Definitions definitions;
  for (const ExprPtr& key : window.partition_by) {
    if (const auto* column = key->As<ColumnRef>()) definitions.emplace(column->id, key);
  }
  return definitions;
}

Definitions ColumnsSameInEveryProjection(const Expand& expand) {
  Definitions definitions;
  for (size_t index = 0; index < expand.columns.size(); ++index) {
    const ExprPtr& first = expand.projections.front()[index];
    const auto agrees = [&](const std::vector<ExprPtr>& projection) { return *projection[index] == *first; };
    if (std::ranges::all_of(expand.projections, agrees)) definitions.emplace(expand.columns[index].id, first);
  }
  return definitions;
}

/// A conjunct can tell apart strings that are one key under their collation, and would then drop part of a group.
Definitions WithoutCollatedKeys(Definitions keys) {
  std::erase_if(keys, [](const auto& key) { return key.second->type().IsCollated(); });
  return keys;
}

/// The columns by which the rows of a node with one input may be filtered before it instead, if there can be any.
std::optional<Definitions> FilterableColumns(const Plan& node) {
  if (!IsDeterministic(node)) return std::nullopt;
  if (const auto* project = node.As<Project>()) return DefinitionsOf(project->columns);
  if (const auto* expand = node.As<Expand>()) return ColumnsSameInEveryProjection(*expand);
  if (const auto* window = node.As<Window>()) return WithoutCollatedKeys(PartitionColumns(*window));
  if (const auto* aggregate = node.As<Aggregate>(); aggregate != nullptr && !aggregate->keys.empty()) {
    return WithoutCollatedKeys(DefinitionsOf(aggregate->keys));
  }
  if (OnlyMovesRows(node)) return Unchanged(node.input()->output());
  const auto* sort = node.As<Sort>();
  if (node.Is<Generate>() || (sort != nullptr && !sort->limit.has_value())) return Unchanged(node.input()->output());
  return std::nullopt;
}

class FilterPusher {
 public:
  explicit FilterPusher(const Settings& settings) : settings_(settings) {}

  /// The rows of `node` that pass `conjuncts`, which are deterministic.
  PlanPtr Push(const ConjunctList& conjuncts, const PlanPtr& node) const {
    if (node->Is<Filter>()) return PushIntoFilter(conjuncts, *node);
    if (node->Is<Join>() && IsDeterministic(*node)) return PushIntoJoin(conjuncts, *node);
    if (node->Is<ShareRows>()) return node->WithInputs({Push({}, node->input(0)), Push(conjuncts, node->input(1))});
    if (!conjuncts.empty()) {
      if (node->Is<Union>()) return PushIntoUnion(conjuncts, node);
      if (const auto definitions = FilterableColumns(*node)) return PushThrough(conjuncts, node, *definitions);
    }
    return FilterBy(conjuncts, MapInputs(node, [&](const PlanPtr& input) { return Push({}, input); }));
  }

 private:
  /// A nondeterministic conjunct must see the very rows that it was to see, so it and all after it stay.
  PlanPtr PushIntoFilter(const ConjunctList& conjuncts, const Plan& node) const {
    ConjunctList all = Conjuncts(node.As<Filter>()->predicate);
    // Directly above a join Spark lets the others overtake it, which may give the join its key.
    if (node.input()->Is<Join>()) std::ranges::stable_partition(all, &Expr::deterministic);
    all.insert(all.end(), conjuncts.begin(), conjuncts.end());
    const auto staying = std::ranges::find_if(all, [](const ExprPtr& conjunct) { return !conjunct->deterministic(); });
    return FilterBy({staying, all.end()}, Push({all.begin(), staying}, node.input()));
  }

  PlanPtr PushIntoJoin(const ConjunctList& conjuncts, const Plan& node) const {
    JoinFilters filters = PlaceJoinFilters(node, conjuncts, settings_);
    Inputs inputs = {Push(filters.left, node.input(0)), Push(filters.right, node.input(1))};
    return FilterBy(filters.above, MakePlan(std::move(filters.join), std::move(inputs), node.origin()));
  }

  PlanPtr PushIntoUnion(const ConjunctList& conjuncts, const PlanPtr& node) const {
    return MapInputs(node, [&](const PlanPtr& input) {
      Definitions by_position;
      for (size_t index = 0; index < node->output().size(); ++index) {
        by_position.emplace(node->output()[index].id, MakeColumnRef(input->output()[index]));
      }
      ConjunctList renamed;
      for (const ExprPtr& conjunct : conjuncts) renamed.push_back(Substitute(conjunct, by_position));
      return Push(renamed, input);
    });
  }

  PlanPtr PushThrough(const ConjunctList& conjuncts, const PlanPtr& node, const Definitions& definitions) const {
    const bool drops_rows = node->Is<Generate>();
    ConjunctList below;
    ConjunctList above;
    for (const ExprPtr& conjunct : conjuncts) {
      const bool is_guarded = (drops_rows || !above.empty()) && MayFail(*conjunct);
      if (ExprPtr inlined = is_guarded ? nullptr : Inline(conjunct, definitions)) {
        below.push_back(std::move(inlined));
      } else {
        above.push_back(conjunct);
      }
    }
    return FilterBy(above, MapInputs(node, [&](const PlanPtr& input) { return Push(below, input); }));
  }

  const Settings& settings_;
};

}  // namespace

PlanPtr PushFilters(const PlanPtr& plan, const Settings& settings) { return FilterPusher(settings).Push({}, plan); }

}  // namespace firesteel::core
