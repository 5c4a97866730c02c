#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "exec/keys/key_index.h"
#include "functions/aggregate_function.h"
#include "plan/plan_nodes.h"
#include "plan/table.h"

namespace firesteel::core {

/// An Aggregate node with its functions bound. Its tables read batches of `inputs`: the keys, then each call's
/// arguments or states, followed by its filter if it has one.
struct BoundAggregate {
  BoundAggregate(const Aggregate& aggregate, const Settings& settings);

  const Aggregate& node;
  std::vector<DataType> key_types;
  std::vector<AggregateBinding> functions;
  std::vector<ExprPtr> inputs;
};

/// Groups in a form that another table can take in.
struct ExportedGroups {
  Batch keys;
  /// For each call, a column of states, a row a group. For a DISTINCT call, its distinct rows instead: the number of
  /// the group, then the arguments.
  std::vector<Batch> calls;
};

/// `partition_of` has an entry for each group.
std::vector<ExportedGroups> PartitionGroups(const BoundAggregate& aggregate, const ExportedGroups& groups,
                                            const Selection& partition_of, size_t partitions);

/// A DISTINCT call's states may be merged only if no other table has seen the same rows.
enum class DistinctStates : uint8_t { kIncluded, kLeftOut };

/// The groups of one aggregation and their states. Belongs to one thread at a time.
class GroupTable {
 public:
  explicit GroupTable(const BoundAggregate& aggregate);

  size_t size() const { return index_.size(); }

  Batch Keys() const { return index_.Keys(); }

  /// The keys and distinct rows that are in hash tables.
  size_t HashedKeys() const;

  void Add(const Batch& inputs);

  ExportedGroups Export() const;

  /// As if the rows behind `groups` came after those added so far.
  void Merge(const ExportedGroups& groups, const QueryContext& context);

  /// The keys of these groups, then each call's states.
  Batch StateRows(size_t first, size_t count, DistinctStates distinct) const;
  void MergeStateRows(const Batch& rows);

  /// What a DISTINCT call has seen: the keys, then the arguments.
  Batch DistinctRows(size_t call) const;
  void AddDistinctRows(size_t call, const Batch& rows);

  /// The flat keys, if they are integers that ascend and groups can be moved. Else it does not exist.
  Vector AscendingKeys() const;

  /// Merges a group into one of `earlier`. Only Output() may follow. Groups are moved in ascending order.
  void MoveGroup(uint32_t group, GroupTable& earlier, uint32_t its_group);

  /// The node's output for those of these groups that have not been moved. Threads may call it at the same time.
  Batch Output(size_t first, size_t count) const;
  void EmitOutput(const BatchCallback& emit) const;

 private:
  struct CallState {
    std::unique_ptr<Accumulator> accumulator;
    std::optional<KeyIndex> distinct_rows;
  };

  Batch Results(size_t first, size_t count) const;
  Selection AssignGroups(std::span<const Vector> keys, size_t rows);
  void Update(CallState& call, const Selection& groups, std::vector<Vector> arguments) const;

  const BoundAggregate& aggregate_;
  KeyIndex index_;
  std::vector<CallState> calls_;
  std::vector<uint32_t> moved_groups_;
};

}  // namespace firesteel::core
