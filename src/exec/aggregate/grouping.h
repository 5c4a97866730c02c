#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "exec/aggregate/partitioned_groups.h"
#include "exec/aggregate/spilled_groups.h"

namespace firesteel::core {

/// Takes in the rows of an aggregation. Each thread starts with a table of its own. If that outgrows the cache and
/// absorbs few rows, the thread deals the rest to shared partitions. If all that outgrows the room, it goes to disk.
class Grouping {
 public:
  Grouping(std::shared_ptr<const BoundAggregate> aggregate, const QueryContext& context);

  Sink AsSink();

  /// The node's output, once the sink has had all rows.
  Stream Finish();

 private:
  struct ThreadTable {
    std::unique_ptr<GroupTable> groups;
    size_t rank = 0;
    size_t rows = 0;
    int64_t bytes = 0;
    bool may_deal = false;
    std::optional<PartitionedGroups::Dealer> dealer;
    std::vector<std::unique_ptr<GroupTable>> full;  ///< Earlier tables, whose keys ascended.

    /// All, in the order of their rows.
    std::vector<std::unique_ptr<GroupTable>> TakeTables();
    void EndDealing();
    bool IsFull() const;
  };

  void Add(ThreadTable& table, const Batch& batch);
  void AddToOwnTable(ThreadTable& table, const Batch& batch);
  void StartDealing(ThreadTable& table);
  void Spill(ThreadTable& table);
  Stream StreamOfPartitions() const;

  std::shared_ptr<const BoundAggregate> aggregate_;
  const QueryContext& context_;
  Room room_;
  bool order_matters_;
  bool can_be_divided_;  ///< The states of a single group gain nothing by spilling.
  std::deque<ThreadTable> tables_;
  std::atomic<int64_t> all_bytes_ = 0;

  std::mutex choosing_placer_;
  std::shared_ptr<PartitionedGroups> partitions_;

  std::atomic<bool> has_spilled_ = false;
  SpilledGroups on_disk_;
};

}  // namespace firesteel::core
