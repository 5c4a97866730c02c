#include "session/caching.h"

#include <limits>

#include "analyzer/relation.h"
#include "base/threads.h"
#include "scheduler/cached_table.h"
#include "scheduler/plan_cache.h"

// What is cached is the relation's plan, hidden columns included, since that is what later plans are built on.
namespace firesteel::core {

void Persist(const AnalyzedPlan& frame, StorageLevel level, const Session& session) {
  RunOnDeepStack([&] { PlanCache::Get().Add(frame.relation->plan, level, &session, session.settings()); });
}

void Unpersist(const AnalyzedPlan& frame) {
  RunOnDeepStack([&] { PlanCache::Get().Remove(*frame.relation->plan); });
}

StorageLevel StorageLevelOf(const AnalyzedPlan& frame) {
  StorageLevel level;
  RunOnDeepStack([&] { level = PlanCache::Get().LevelOf(*frame.relation->plan); });
  return level;
}

AnalyzedPlan Checkpoint(const AnalyzedPlan& frame, bool eager, StorageLevel level, QueryContext& context) {
  level.use_disk = true;  // Without a history, the rows could not be computed again.
  std::shared_ptr<CachedTable> table;
  RunOnDeepStack([&] {
    table = std::make_shared<CachedTable>(frame.plan, level, std::numeric_limits<uint64_t>::max(),
                                          /*in_driver=*/!level.use_memory);
    if (eager) table->Compute(context);
  });
  const PlanPtr scan = MakeScan(table);
  Columns columns;
  for (const ColumnPtr& original : frame.relation->scope->columns()) {
    columns.push_back(MakeColumn(scan->output()[columns.size()], original->qualifier));
  }
  return {.plan = scan,
          .relation = std::make_shared<Relation>(Relation{.plan = scan, .scope = MakeScope(std::move(columns))})};
}

}  // namespace firesteel::core
