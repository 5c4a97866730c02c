#include "analyzer/analyzer.h"

#include <utility>

#include "analyzer/plan_binder.h"
#include "plan/node_definition.h"

namespace firesteel::core {

struct AnalyzedLeaf {
  static constexpr std::string_view kName = "AnalyzedLeaf";
  std::shared_ptr<const Relation> relation;
};

/// To walkers the leaf is its resolved plan, which they may look at but not replace.
static void WalkMember(AnalyzedLeaf& leaf, MemberWalker& walker) {
  PlanPtr plan = leaf.relation != nullptr ? leaf.relation->plan : nullptr;
  walker.Visit(plan);
}

template const NodeKind& KindOf<AnalyzedLeaf>();

namespace {

Relation BindLeaf(const PlanBinder& /*binder*/, const AnalyzedLeaf& leaf, const Plan& /*node*/) {
  Check(leaf.relation != nullptr, "an analysed leaf stays in its process");
  Relation relation = *leaf.relation;
  relation.reused = true;
  return relation;
}

const PlanRule kLeafRule(BindLeaf);

}  // namespace

AnalyzedPlan Analyze(const PlanPtr& unresolved, const Catalog& catalog, QueryContext& context) {
  Analysis analysis{.catalog = catalog, .context = context};
  auto relation = std::make_shared<const Relation>(PlanBinder(analysis, context.settings()).Bind(unresolved));
  PlanPtr plan = VisiblePlan(*relation);
  return {.plan = std::move(plan), .relation = std::move(relation)};
}

PlanPtr AsLeaf(const AnalyzedPlan& analyzed) { return MakePlan(AnalyzedLeaf{analyzed.relation}); }

}  // namespace firesteel::core
