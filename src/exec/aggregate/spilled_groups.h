#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "exec/aggregate/group_table.h"
#include "exec/spill/held_rows.h"

namespace firesteel::core {

/// The groups of an aggregation that did not fit in memory, as rows of keys and states on disk. In the end they are
/// divided by the hash of their keys, and the thread that reads a piece merges it.
class SpilledGroups {
 public:
  SpilledGroups(std::shared_ptr<const BoundAggregate> aggregate, const QueryContext& context);

  /// Takes in all groups of `table`. Its rows came after those of lower ranks, and of earlier calls. Thread-safe.
  void Add(const GroupTable& table, size_t rank);

  Stream Finish();

 private:
  struct DistinctRows {
    size_t call;
    RowStore rows;
  };

  void AddStates(const GroupTable& table, size_t rank, DistinctStates distinct);
  void AggregateDistinctRows(DistinctRows& distinct);

  std::shared_ptr<const BoundAggregate> aggregate_;
  const QueryContext& context_;
  RowStore states_;
  std::vector<std::unique_ptr<DistinctRows>> distinct_;
};

}  // namespace firesteel::core
