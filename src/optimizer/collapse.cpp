#include <algorithm>
#include <numeric>
#include <unordered_map>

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
  return RewriteUp(plan, [](const PlanPtr& node) -> PlanPtr {
    if (const auto* limit = node->As<Limit>()) return limit->count == 0 ? NoRows(node->output()) : nullptr;
    const auto* filter = node->As<Filter>();
    if (filter == nullptr) return nullptr;
    if (IsBooleanLiteral(*filter->predicate, true)) return node->input();
    return std::ranges::any_of(Conjuncts(filter->predicate), IsNeverTrue) ? NoRows(node->output()) : nullptr;
  });
}

}  // namespace firesteel::core
