#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "firesteel/data_frame.h"
#include "firesteel/rdd/task.h"

namespace firesteel::core {
class RddNode;
}

namespace firesteel::detail {

struct ContextState;
using Program = void(Task&);

struct ColumnType {
  std::string_view sql;
  bool nullable = false;
};

/// What an Rdd is apart from its types: the engine's nodes that its steps read, and how its partitions are laid out.
struct Lineage {
  std::shared_ptr<ContextState> context;
  std::vector<std::shared_ptr<core::RddNode>> inputs;
  int partitions = 0;
  std::optional<Partitioner> partitioner;

  Lineage withoutPartitioner() const { return {context, inputs, partitions, std::nullopt}; }

  /// One input: the blocks that `program` emits. What follows requires such a lineage.
  Lineage then(std::string_view name, const Closure& program) const;

  Lineage shuffled(int count) const;
  Lineage unitedWith(const Lineage& other) const;
  Lineage coalesced(int count) const;

  /// Has the inputs of both.
  Lineage besides(const Lineage& other, int64_t count) const;

  /// Samples the records, for partitions of about equal size that follow each other in the order of their keys.
  Partitioner rangesOfKeys(int count, bool ascending) const;

  /// Runs a job over the partitions [begin, end).
  void run(int begin, int end, Callback<std::string_view> consume) const;

  void persist(const std::string& level) const;
  void checkpoint(bool is_local) const;
  void save(const std::string& folder, const std::string& compression) const;
  DataFrame toFrame(const std::vector<ColumnType>& types, const std::vector<std::string>& names) const;
};

/// Spark's choice where `wanted` makes none.
Partitioner choosePartitioner(const Partitioner& wanted, const Lineage& left, const Lineage& right);

}  // namespace firesteel::detail
