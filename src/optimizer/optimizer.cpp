#include "optimizer/optimizer.h"

#include <array>
#include <span>
#include <string_view>
#include <variant>

#include "optimizer/rules.h"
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
    kPushFilters,
    Rule{"AvoidCrossProducts", AvoidCrossProducts},
    kPushFilters,
    Rule{"OrderJoinsByCost", OrderJoinsByCost},
    kPushFilters,
    kSimplifyExpressions,
    Rule{"RemoveTrivialFilters", RemoveTrivialFilters},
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
    Rule{"ChooseBuildSides", ChooseBuildSides},
    Rule{"ShareRepeatedAggregates", ShareRepeatedAggregates},
};

constexpr std::array<std::span<const Rule>, 4> kBatches{kShrinkPlan, kPlaceFilters, kPlaceSortsAndLimits, kShapeJoins};

}  // namespace

PlanPtr Optimize(const PlanPtr& analyzed, const QueryContext& context) {
  const bool validate = context.settings().Get(kValidatePlans);
  SizeEstimator sizes(*analyzed, context.settings());
  PlanPtr plan = analyzed;
  for (const std::span<const Rule> batch : kBatches) {
    for (const Rule& rule : batch) {
      context.ThrowIfCancelled();
      plan = rule.Apply(plan, context.settings(), sizes);
      if (validate) ValidateRewrite(*analyzed, *plan, rule.name);
    }
  }
  return plan;
}

}  // namespace firesteel::core
