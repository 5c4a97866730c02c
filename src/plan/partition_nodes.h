#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/plan_nodes.h"

// Resolved nodes that decide which partition a row is in, and its place there. Each gives its input's columns.
namespace firesteel::core {

enum class Placement : uint8_t {
  kRoundRobin,  ///< No keys.
  kByNumber,    ///< One INT key, such as a hash, modulo the count. NULL counts as 0.
  kByRange,     ///< Ranges of the keys that hold about equally many rows. There may be fewer than the count.
};

/// Rows that go to one partition keep their order.
struct Repartition {
  static constexpr std::string_view kName = "Repartition";
  Placement placement = Placement::kRoundRobin;
  std::vector<SortKey> keys;
  uint32_t count = 1;
  bool merges_small = false;  ///< Whether neighbouring partitions that turn out small become one.
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Joins neighbouring partitions until there are at most `count`.
struct MergePartitions {
  static constexpr std::string_view kName = "MergePartitions";
  uint32_t count = 1;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Stable.
struct SortPartitions {
  static constexpr std::string_view kName = "SortPartitions";
  std::vector<SortKey> keys;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// Whether the node is one of the three above.
bool OnlyMovesRows(const Plan& node);

/// The last rows.
struct Tail {
  static constexpr std::string_view kName = "Tail";
  int64_t count = 0;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

}  // namespace firesteel::core
