#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/plan_nodes.h"

// Rows that are computed once and read in several places of a plan.
namespace firesteel::core {

int64_t NewSharedRowsId();

/// Holds the rows of its first input in memory, and gives those of its second, in which ReadShared reads them.
struct ShareRows {
  static constexpr std::string_view kName = "ShareRows";
  int64_t id = 0;
  std::vector<size_t> ordinals;  ///< By which readers know each column of the first input; ascending.
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

/// A leaf that gives the rows which a node above it shares.
struct ReadShared {
  static constexpr std::string_view kName = "ReadShared";
  int64_t id = 0;
  std::vector<Attribute> columns;
  std::vector<size_t> ordinals;
  double estimated_rows = 0;
  std::vector<Attribute> Output(const Inputs& inputs) const;
};

}  // namespace firesteel::core
