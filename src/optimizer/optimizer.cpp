#include "optimizer/optimizer.h"

#include <array>
#include <span>
#include <string_view>
#include <variant>

#include "optimizer/broadcast_hints.h"
#include "optimizer/rules.h"
#include "plan/kept_footers.h"
#include "plan/validation.h"

namespace firesteel::core {
namespace {

struct Rule {
  using Plain = PlanPtr (*)(const PlanPtr& plan, const Settings& settings);
  using CostBased = PlanPtr (*)(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes);

  std::string_view name;
  std::variant<Plain, CostBased> function;

  PlanPtr Apply(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes) const {
    const Plain* plain = std::get_if<Plain>(&function);
    return plain != nullptr ? (*plain)(plan, settings) : std::get<CostBased>(function)(plan, settings, sizes);
  }
};

constexpr Rule kSimplifyExpressions{"SimplifyExpressions", SimplifyExpressions};
constexpr Rule kPushFilters{"PushFilters", PushFilters};
constexpr Rule kPruneColumns{"PruneColumns", PruneColumns};
constexpr Rule kCollapseProjects{"CollapseProjects", CollapseProjects};

// Every rule does all of its work in one pass, so no batch is repeated and planning time stays predictable.
constexpr std::array kShrinkPlan{
    kPruneColumns,        Rule{"RemoveUnobservedRepartitions", RemoveUnobservedRepartitions},
    kCollapseProjects,    Rule{"CollapseUnions", CollapseUnions},
    kSimplifyExpressions,
};

constexpr std::array kPlaceFilters{
    kPushFilters,         Rule{"AvoidCrossProducts", AvoidCrossProducts},     kPushFilters,
    kSimplifyExpressions, Rule{"RemoveTrivialFilters", RemoveTrivialFilters},
};

/// Only for plans that read large tables. Sharing comes first, while the copies of a query still have one shape.
constexpr std::array kOrderJoins{
    Rule{"ShareSimilarPlans", ShareSimilarPlans},
    Rule{"PushSemiJoins", PushSemiJoins},
    kPruneColumns,
    Rule{"OrderJoinsByCost", OrderJoinsByCost},
    kPushFilters,
    kSimplifyExpressions,
};

constexpr std::array kPlaceSortsAndLimits{
    Rule{"RemoveUnobservedSorts", RemoveUnobservedSorts},
    Rule{"PushLimits", PushLimits},
    kCollapseProjects,
};

constexpr std::array kShapeJoins{
    Rule{"AggregateEarly", AggregateEarly},
    kPruneColumns,
    kCollapseProjects,
    Rule{"MarkBroadcastHints", MarkBroadcastHints},
    Rule{"ChooseBuildSides", ChooseBuildSides},
};

constexpr std::array<std::span<const Rule>, 5> kBatches{kShrinkPlan, kPlaceFilters, kOrderJoins, kPlaceSortsAndLimits,
                                                        kShapeJoins};

}  // namespace

PlanPtr Optimize(const PlanPtr& analyzed, const QueryContext& context) {
  const bool validate = context.settings().Get(kValidatePlans);
  KeptFooters footers;
  SizeEstimator sizes(*analyzed, context.settings());
  PlanPtr plan = analyzed;
  for (const std::span<const Rule> batch : kBatches) {
    if (batch.data() == kOrderJoins.data() && !sizes.takes_samples()) continue;
    for (const Rule& rule : batch) {
      context.ThrowIfCancelled();
      plan = rule.Apply(plan, context.settings(), sizes);
      if (validate) ValidateRewrite(*analyzed, *plan, rule.name);
    }
  }
  return footers.GiveTo(plan);
}

}  // namespace firesteel::core
