#include "scheduler/cached_table.h"

#include <algorithm>
#include <utility>

#include "optimizer/size_estimates.h"
#include "plan/table_sample.h"
#include "scheduler/materialize.h"
#include "scheduler/prepare.h"
#include "scheduler/query/cluster_queries.h"
#include "scheduler/query/sizing.h"

namespace firesteel::core {
namespace {

TableSize EstimateSize(const PlanPtr& plan) {
  const double rows = SizeEstimator().Of(plan).rows;
  return {.rows = rows, .bytes = static_cast<uint64_t>(EstimateBytes(rows, plan->output()))};
}

}  // namespace

CachedTable::CachedTable(PlanPtr analyzed, StorageLevel level, uint64_t cached_before, bool in_driver)
    : ResidentTable(SchemaOf(analyzed->output())),
      level_(level),
      cached_before_(cached_before),
      in_driver_(in_driver),
      estimate_(EstimateSize(analyzed)),
      plan_(std::move(analyzed)) {}

CachedTable::~CachedTable() {
  if (staged_.stage != nullptr) staged_.stage->FreeOutputs();
}

std::shared_ptr<BlockSet> CachedTable::blocks() const {
  const std::scoped_lock lock(mutex_);
  return blocks_;
}

StagePtr CachedTable::stage() const {
  const std::scoped_lock lock(mutex_);
  return staged_.stage;
}

std::string CachedTable::Describe() const {
  if (const StagePtr kept = stage()) {
    return Format("InMemoryRelation ({}; {} of {} parts on the executors)", level_.ToString(), kept->AvailableOutputs(),
                  kept->task_count());
  }
  const std::shared_ptr<BlockSet> filled = blocks();
  return Format("InMemoryRelation ({}; {})", level_.ToString(), filled ? filled->Describe() : "not computed yet");
}

TableSize CachedTable::Size() const {
  if (const StagePtr kept = stage(); kept != nullptr && kept->AvailableOutputs() == kept->task_count()) {
    const StageSizes sizes = kept->Sizes();
    return {.rows = static_cast<double>(sizes.rows), .bytes = sizes.bytes};
  }
  const std::shared_ptr<BlockSet> filled = blocks();
  return filled ? filled->Size() : estimate_;
}

std::unique_ptr<Source> CachedTable::Open(std::span<const size_t> ordinals, QueryContext& context) const {
  if (context.settings().Get(kReadsSample)) {
    // A sample is not worth computing the table for.
    const std::shared_ptr<BlockSet> filled = blocks();
    const BlockSet::Lease lease = filled != nullptr ? filled->Use() : nullptr;
    return MakeBlockSource(std::vector(lease != nullptr ? 1 : 0, lease), ordinals, context);
  }
  return MakeBlockSource({Fill(context)}, ordinals, context);
}

StagedRows CachedTable::ToStage(Cluster& cluster, QueryContext& context) const {
  const std::unique_lock turn = WaitForTurn(filling_, context);
  if (in_driver_ || plan_ == nullptr) return {};
  if (cluster_ != &cluster) {
    StagedRows staged = CacheOnCluster(PreparePlan(plan_, context, cached_before_), level_, cluster, context);
    cluster_ = &cluster;
    const std::scoped_lock lock(mutex_);
    std::swap(staged_, staged);
  }
  return staged_;
}

void CachedTable::Compute(QueryContext& context) const {
  const std::shared_ptr<Cluster> cluster = FindCluster(context.settings());
  if (const StagePtr kept = cluster != nullptr ? ToStage(*cluster, context).stage : nullptr) {
    cluster->Complete({&kept, 1}, context);
  } else {
    Fill(context);
  }
}

BlockSet::Lease CachedTable::Fill(QueryContext& context) const {
  const std::unique_lock turn = WaitForTurn(filling_, context);
  if (const std::shared_ptr<BlockSet> filled = blocks()) {
    if (BlockSet::Lease lease = filled->Use()) return lease;
  }
  BlockSet::Lease lease = Materialize(PreparePlan(plan_, context, cached_before_), schema(), level_,
                                      std::make_shared<ScratchFile>(context.settings()), context);
  if (level_.use_disk) plan_ = nullptr;
  const std::scoped_lock lock(mutex_);
  blocks_ = lease->shared_from_this();
  return lease;
}

}  // namespace firesteel::core
