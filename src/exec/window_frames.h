#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "functions/window_function.h"
#include "plan/plan_nodes.h"

// Finds partitions, peers and frames among rows that are sorted by partition, then by the window's order.
namespace firesteel::core {

/// The storage behind a RowRanges.
struct RangeTable {
  BudgetVector<uint32_t> begin;
  BudgetVector<uint32_t> end;

  size_t size() const { return begin.size(); }
  RowRanges View() const { return {.begin = begin, .end = end}; }
};

struct WindowLayout {
  RangeTable partitions;
  RangeTable peers;
  Vector order_key;  ///< The first one, if any.
  SortDirection direction;
};

/// `keys` starts with the `partition_keys` that partition the rows.
WindowLayout FindLayout(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t partition_keys,
                        size_t rows);

/// One end of a frame and, if it is a kValue, that value for each row.
struct FrameEdge {
  const FrameBound& bound;
  Vector values;
};

/// Each row's frame. Neither end ever moves back, and an empty frame ends where it begins.
RangeTable FindFrames(const WindowLayout& layout, const FrameEdge& lower, const FrameEdge& upper);

}  // namespace firesteel::core
