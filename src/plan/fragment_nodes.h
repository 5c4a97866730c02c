#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/plan_nodes.h"

// Nodes of plans on a cluster. A fragment is the part of a plan that all tasks of a stage run. Its leaves are holes,
// which each task fills with its own share of the input (scheduler/query/task_plan.h).
namespace firesteel::core {

/// The keys of a join's build side, which its stage wrote to a partition of their own.
struct KeysOfStage {
  static constexpr std::string_view kName = "KeysOfStage";
  uint32_t stage = 0;
  uint32_t partition = 0;
  DataType type;
};

struct WantedKeys {
  ColumnId column{};
  KeysOfStage keys;
};

/// Scans a part of a table. It need not give the rows that lack the `wanted` keys.
struct ReadTable {
  static constexpr std::string_view kName = "ReadTable";
  uint32_t hole = 0;
  std::vector<Attribute> columns;
  std::vector<size_t> ordinals;
  std::vector<ExprPtr> conjuncts;
  std::vector<WantedKeys> wanted;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Gives some of the rows that earlier stages left.
struct ReadStage {
  static constexpr std::string_view kName = "ReadStage";
  uint32_t hole = 0;
  std::vector<Attribute> columns;
  Schema stored;
  std::vector<size_t> ordinals;  ///< Of each column among the stored ones.
  bool is_by_column = false;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Runs other fragments in turn, and gives their rows as one partition, under the number that users see.
struct ReadFragments {
  static constexpr std::string_view kName = "ReadFragments";
  uint32_t hole = 0;
  std::vector<Attribute> columns;
  bool keeps_empty_partitions = true;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Its input is a Join whose build side is all of `stage`, and gives no rows on their own. The tasks of an executor
/// share one table of it.
struct BroadcastJoin {
  static constexpr std::string_view kName = "BroadcastJoin";
  uint32_t stage = 0;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Gives its input, which a user has asked the join above to broadcast.
struct BroadcastHint {
  static constexpr std::string_view kName = "BroadcastHint";
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

}  // namespace firesteel::core
