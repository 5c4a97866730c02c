#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>

#include "plan/plan.h"
#include "scheduler/block_set.h"
#include "scheduler/query/staged_table.h"
#include "scheduler/resident_table.h"

namespace firesteel::core {

/// The rows of a plan, computed by the first query that opens it while any others wait. If they are dropped for want
/// of memory, the next query computes them again. On a cluster they are the outputs of a stage.
class CachedTable final : public ResidentTable, public StagedTable {
 public:
  /// `analyzed` reads the entries of the cache that are older than `cached_before`. Rows that stay `in_driver` are not
  /// lost with an executor.
  CachedTable(PlanPtr analyzed, StorageLevel level, uint64_t cached_before, bool in_driver = false);
  ~CachedTable() override;

  std::string Describe() const override;
  TableSize Size() const override;
  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override;
  StagedRows ToStage(Cluster& cluster, QueryContext& context) const override;

  /// Computes all rows now.
  void Compute(QueryContext& context) const;

 private:
  BlockSet::Lease Fill(QueryContext& context) const;
  std::shared_ptr<BlockSet> blocks() const;
  StagePtr stage() const;

  const StorageLevel level_;
  const uint64_t cached_before_;
  const bool in_driver_;
  const TableSize estimate_;

  mutable std::timed_mutex filling_;
  mutable PlanPtr plan_;  ///< Guarded by filling_. Let go once the rows can no longer be lost.

  mutable std::mutex mutex_;
  mutable std::shared_ptr<BlockSet> blocks_;  ///< Guarded by mutex_.
  mutable StagedRows staged_;                 ///< Guarded by mutex_.
  mutable const Cluster* cluster_ = nullptr;  ///< Of staged_. Guarded by filling_.
};

}  // namespace firesteel::core
