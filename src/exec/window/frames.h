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
  /// The range [0, end) for each of `rows`.
  static RangeTable Repeated(size_t rows, uint32_t end) {
    return {.begin = BudgetVector<uint32_t>(rows, 0), .end = BudgetVector<uint32_t>(rows, end)};
  }

  BudgetVector<uint32_t> begin;
  BudgetVector<uint32_t> end;

  size_t size() const { return begin.size(); }
  RowRanges View() const { return {.begin = begin, .end = end}; }
};

struct WindowLayout {
  RangeTable partitions;
  RangeTable ties;   ///< Empty if there are no keys but those that partition the rows.
  Vector order_key;  ///< The first one, if any.
  SortDirection direction;
  uint32_t first_row = 0;  ///< If the rows are a slice of one partition, from whose start the ranges count.

  const RangeTable& peers() const { return ties.size() == 0 ? partitions : ties; }
};

/// Sets the flag of each row that differs in `keys` from the one before it.
void FlagChanges(std::span<const Vector> keys, std::span<uint8_t> flags);

/// For each row, the rows from the last flag up to the next one. The first row has the number `first_row`, and the
/// ranges that no flag closes reach back to `begin` and on to `end`.
RangeTable RangesBetweenFlags(std::span<const uint8_t> flags, uint32_t first_row, uint32_t begin, uint32_t end);

/// `keys` starts with the `partition_keys` that partition the rows.
WindowLayout FindLayout(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t partition_keys,
                        size_t rows);

enum class FrameSide : uint8_t { kBegin, kEnd };

/// One end of a frame and, if it is a kValue, that value for each row.
struct FrameEdge {
  const FrameBound& bound;
  Vector values;
};

/// Where each row's frame begins or ends.
BudgetVector<uint32_t> FindEdge(const WindowLayout& layout, const FrameEdge& edge, FrameSide side);

/// The same for each of the ascending `bounds`, among sorted `keys` that are all in one partition.
BudgetVector<uint32_t> FindValues(const Vector& keys, SortDirection direction, const Vector& bounds, FrameSide side);

/// Frames with these edges. Neither end ever moves back, and an empty frame ends where it begins.
RangeTable MakeFrames(BudgetVector<uint32_t> begins, BudgetVector<uint32_t> ends);

RangeTable FindFrames(const WindowLayout& layout, const FrameEdge& lower, const FrameEdge& upper);

}  // namespace firesteel::core
