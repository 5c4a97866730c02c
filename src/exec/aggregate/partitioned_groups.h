#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "column/vector_builder.h"
#include "exec/aggregate/group_table.h"
#include "exec/spill/shuffle.h"

namespace firesteel::core {

/// Groups too many for the cache, divided by the hash of their keys. Rows wait in their partition until there are
/// enough to make up for fetching its table, so most tables are made only when they are read, one at a time. Threads
/// share the partitions, so no group is held twice and nothing is left to merge. Thread-safe.
class PartitionedGroups {
 public:
  static constexpr uint32_t kCount = 128;

  /// `placer` reads only keys.
  PartitionedGroups(const BoundAggregate& aggregate, Placer placer, const QueryContext& context);

  /// A cheap placer that spreads keys such as `sample` evenly, if there is one.
  static std::optional<Placer> ChoosePlacer(const Batch& sample);
  static Placer PlaceByAllKeys(const BoundAggregate& aggregate);

  /// As if its rows came after those of lower ranks, and before all that are dealt.
  void Add(const GroupTable& table, size_t rank);

  /// All that the partition has had since it was last taken.
  std::unique_ptr<GroupTable> Take(uint32_t partition);

  /// One thread's rows on their way to the partitions, in no promised order.
  class Dealer {
   public:
    Dealer(PartitionedGroups& groups, const Room& room);

    void Add(const Batch& inputs);
    void Flush();

   private:
    PartitionedGroups& groups_;
    int64_t most_chunk_bytes_;
    std::vector<VectorBuilder> chunk_;
    BudgetVector<uint32_t> partitions_;  ///< Of the chunk's rows.
    int64_t chunk_bytes_ = 0;
  };

 private:
  struct Partition {
    std::mutex mutex;
    std::unique_ptr<GroupTable> table;
    int64_t table_bytes = 0;
    std::multimap<size_t, ExportedGroups> waiting_groups;
    std::vector<Batch> waiting_rows;
    int64_t waiting_bytes = 0;
  };

  void Deliver(uint32_t number, const Batch& rows);
  void CatchUp(Partition& partition) const;

  const BoundAggregate& aggregate_;
  const Placer placer_;
  const QueryContext& context_;
  std::vector<Partition> partitions_{kCount};
};

}  // namespace firesteel::core
