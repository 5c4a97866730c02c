#include <algorithm>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"
#include "plan/memory_table.h"

// Rules that remove nodes.
namespace firesteel::core {
namespace {

/// A long chain of projections becomes several of this depth, not one expression too deep to build.
constexpr uint32_t kMaxInlinedDepth = 200;

/// Whether each computed column below is still computed once, and each nondeterministic one still for every row.
bool CanInline(const Project& outer, const Project& inner) {
  struct Computed {
    const Expr* expr;
    bool is_used = false;
  };
  std::unordered_map<ColumnId, Computed> computed;
  for (const NamedExpr& named : inner.columns) {
    if (!IsTrivial(*named.expr)) computed.emplace(named.column.id, Computed{named.expr.get()});
  }
  return std::ranges::none_of(outer.columns, [&](const NamedExpr& user) {
    return AnyExpr(*user.expr, [&](const Expr& part) {
      const auto* column = part.As<ColumnRef>();
      const auto found = column == nullptr ? computed.end() : computed.find(column->id);
      if (found == computed.end()) return false;
      if (std::exchange(found->second.is_used, true)) return true;
      const Expr& definition = *found->second.expr;
      const bool is_whole_column = &part == user.expr.get();
      return !is_whole_column &&
             (!definition.deterministic() || definition.depth() + user.expr->depth() > kMaxInlinedDepth);
    });
  });
}

PlanPtr MergeWithProjectBelow(const PlanPtr& node) {
  const Project& outer = *node->As<Project>();
  const auto* inner = node->input()->As<Project>();
  if (inner == nullptr || !CanInline(outer, *inner)) return node;
  const Definitions definitions = DefinitionsOf(inner->columns);
  Project merged = outer;
  for (NamedExpr& named : merged.columns) named.expr = Substitute(named.expr, definitions);
  return MakePlan(std::move(merged), node->input()->inputs(), node->origin());
}

bool ChangesNothing(const Plan& project) {
  return std::ranges::equal(project.output(), project.input()->output(),
                            [](const Attribute& mine, const Attribute& theirs) { return mine.id == theirs.id; });
}

PlanPtr NoRows(const std::vector<Attribute>& columns) {
  Scan scan{.table = MakeMemoryTable(SchemaOf(columns), {}), .columns = columns};
  scan.ordinals.resize(columns.size());
  std::iota(scan.ordinals.begin(), scan.ordinals.end(), size_t{0});
  return MakePlan(std::move(scan));
}

bool IsNeverTrue(const ExprPtr& conjunct) { return IsNullLiteral(*conjunct) || IsBooleanLiteral(*conjunct, false); }

using EmptyPlans = std::unordered_set<PlanPtr>;

bool GivesNothing(const Plan& node, const EmptyPlans& empty) {
  const auto is_empty = [&](const PlanPtr& input) { return empty.contains(input); };
  if (const auto* limit = node.As<Limit>()) return limit->count == 0;
  if (const auto* filter = node.As<Filter>()) {
    return is_empty(node.input()) || std::ranges::any_of(Conjuncts(filter->predicate), IsNeverTrue);
  }
  if (const auto* join = node.As<Join>()) {
    return (is_empty(node.input(0)) && !KeepsUnmatched(join->type, 1)) ||
           (is_empty(node.input(1)) && !KeepsUnmatched(join->type, 0));
  }
  if (const auto* aggregate = node.As<Aggregate>()) return !aggregate->keys.empty() && is_empty(node.input());
  const bool makes_no_rows = node.Is<Project>() || node.Is<Window>() || node.Is<Expand>() || node.Is<Union>();
  return makes_no_rows && std::ranges::all_of(node.inputs(), is_empty);
}

/// nullptr if the union has none.
PlanPtr WithoutEmptyInputs(const Plan& node, const EmptyPlans& empty) {
  Inputs inputs = node.inputs();
  if (std::erase_if(inputs, [&](const PlanPtr& input) { return empty.contains(input); }) == 0) return nullptr;
  if (inputs.size() > 1) return node.WithInputs(std::move(inputs));
  Project renamed;
  for (size_t index = 0; index < node.output().size(); ++index) {
    renamed.columns.emplace_back(node.output()[index], MakeColumnRef(inputs.front()->output()[index]));
  }
  return MakePlan(std::move(renamed), std::move(inputs));
}

bool OnlyRenames(const Plan& node) {
  const auto* project = node.As<Project>();
  const auto is_copy = [](const NamedExpr& column, const Attribute& input) {
    return column.expr->Is<ColumnRef>() && column.expr->As<ColumnRef>()->id == input.id;
  };
  return project != nullptr && std::ranges::equal(project->columns, node.input()->output(), is_copy);
}

}  // namespace

PlanPtr CollapseProjects(const PlanPtr& plan, const Settings& /*settings*/) {
  return RewriteUp(plan, [](const PlanPtr& node) -> PlanPtr {
    if (!node->Is<Project>()) return nullptr;
    const PlanPtr merged = MergeWithProjectBelow(node);
    return ChangesNothing(*merged) ? merged->input() : merged;
  });
}

PlanPtr CollapseUnions(const PlanPtr& plan, const Settings& /*settings*/) {
  return RewriteDown(plan, [](const PlanPtr& node) -> PlanPtr {
    if (!node->Is<Union>()) return nullptr;
    Inputs leaves;
    Inputs unvisited = {node};
    while (!unvisited.empty()) {
      const PlanPtr next = std::move(unvisited.back());
      unvisited.pop_back();
      if (next->Is<Union>()) {
        unvisited.insert(unvisited.end(), next->inputs().rbegin(), next->inputs().rend());
      } else if (OnlyRenames(*next) && next->input()->Is<Union>()) {
        unvisited.push_back(next->input());
      } else {
        leaves.push_back(next);
      }
    }
    return leaves == node->inputs() ? nullptr : node->WithInputs(std::move(leaves));
  });
}

PlanPtr RemoveTrivialFilters(const PlanPtr& plan, const Settings& /*settings*/) {
  EmptyPlans empty;
  return RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    if (GivesNothing(*node, empty)) return *empty.insert(NoRows(node->output())).first;
    if (node->Is<Union>()) return WithoutEmptyInputs(*node, empty);
    const auto* filter = node->As<Filter>();
    return filter != nullptr && IsBooleanLiteral(*filter->predicate, true) ? node->input() : nullptr;
  });
}

}  // namespace firesteel::core
