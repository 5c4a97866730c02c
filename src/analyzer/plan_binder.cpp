#include "analyzer/plan_binder.h"

#include <utility>

#include "analyzer/file_metadata.h"
#include "analyzer/outer_scope.h"

namespace firesteel::core {
namespace {

// A few lines can double a query again and again, as when each CTE joins the one before with itself.
constexpr size_t kMaxRelationSize = 100'000;
constexpr size_t kMaxNodesBound = 5'000'000;

}  // namespace

void Analysis::CountNode() {
  context.ThrowIfCancelled();
  if (++nodes_bound > kMaxNodesBound) {
    Fail(kQueryTooLarge, "Written out in full, the query has more than {} parts. Split it into steps.", kMaxNodesBound);
  }
}

PlanBinder::PlanBinder(Analysis& whole_analysis, const Settings& query_settings)
    : analysis(whole_analysis),
      settings(query_settings),
      case_sensitive(settings.Get(kCaseSensitive)),
      mode(SessionErrorMode(settings)),
      zone(SessionTimeZone(settings)) {}

Relation PlanBinder::Bind(const PlanPtr& plan) const {
  return WithOrigin(plan->origin(), [&] {
    analysis.CountNode();
    const size_t of_parent = std::exchange(analysis.subquery_size, 0);
    const auto apply = [&] { return PlanRule::Apply(*this, *plan); };
    Relation relation = outer_scope != nullptr ? outer_scope->InNode(apply) : apply();
    if (analysis.reads_file_metadata) relation.plan = SupplyFileMetadata(relation.plan, analysis.context);
    relation.size += std::exchange(analysis.subquery_size, of_parent);
    if (++relation.size > kMaxRelationSize) {
      Fail(kQueryTooLarge,
           "With each use of a view, CTE or DataFrame written out, the query has more than {} steps. Save an "
           "intermediate result and read it back.",
           kMaxRelationSize);
    }
    return relation;
  });
}

}  // namespace firesteel::core
