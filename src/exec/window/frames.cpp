#include "exec/window/frames.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "exec/row_order.h"

namespace firesteel::core {
namespace {

BudgetVector<uint32_t> FindRowsEdge(const WindowLayout& layout, int64_t offset, FrameSide side) {
  constexpr int64_t kBeyondAnyPartition = std::numeric_limits<uint32_t>::max();
  const RangeTable& partitions = layout.partitions;
  const int64_t distance = layout.first_row + std::clamp(offset, -kBeyondAnyPartition, kBeyondAnyPartition) +
                           (side == FrameSide::kEnd ? 1 : 0);
  BudgetVector<uint32_t> edges(partitions.size());
  for (uint32_t row = 0; row < edges.size(); ++row) {
    edges[row] = std::clamp<int64_t>(row + distance, partitions.begin[row], partitions.end[row]);
  }
  return edges;
}

/// A NULL key has a NULL bound, which makes its frame its peers.
BudgetVector<uint32_t> FindValueEdge(const RangeTable& partitions, const Vector& keys, SortDirection direction,
                                     const Vector& bounds, FrameSide side) {
  const int last_order_passed = side == FrameSide::kEnd ? 0 : -1;
  BudgetVector<uint32_t> edges(partitions.size());
  WithRowOrder(keys, bounds, direction, [&](auto compare) {
    uint32_t edge = 0;
    for (size_t row = 0; row < edges.size(); ++row) {
      edge = std::max(edge, partitions.begin[row]);
      while (edge < partitions.end[row] && compare(edge, row) <= last_order_passed) ++edge;
      edges[row] = edge;
    }
  });
  return edges;
}

}  // namespace

void FlagChanges(std::span<const Vector> keys, std::span<uint8_t> flags) {
  for (const Vector& key : keys) {
    const Vector flat = key.Flatten();
    WithRowOrder(flat, flat, {}, [flags](auto compare) {
      for (size_t row = 1; row < flags.size(); ++row) flags[row] |= compare(row - 1, row) == 0 ? 0 : 1;
    });
  }
}

RangeTable RangesBetweenFlags(std::span<const uint8_t> flags, uint32_t first_row, uint32_t begin, uint32_t end) {
  const auto rows = static_cast<uint32_t>(flags.size());
  RangeTable ranges{.begin = BudgetVector<uint32_t>(rows), .end = BudgetVector<uint32_t>(rows)};
  for (uint32_t row = 0; row < rows; ++row) {
    begin = flags[row] == 0 ? begin : first_row + row;
    ranges.begin[row] = begin;
  }
  for (uint32_t row = rows; row-- > 0;) {
    ranges.end[row] = end;
    end = flags[row] == 0 ? end : first_row + row;
  }
  return ranges;
}

WindowLayout FindLayout(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t partition_keys,
                        size_t rows) {
  WindowLayout layout;
  BudgetVector<uint8_t> flags(rows, 0);
  FlagChanges(keys.first(partition_keys), flags);
  layout.partitions = RangesBetweenFlags(flags, 0, 0, rows);
  if (keys.size() == partition_keys) return layout;
  FlagChanges(keys.subspan(partition_keys), flags);
  layout.ties = RangesBetweenFlags(flags, 0, 0, rows);
  layout.order_key = keys[partition_keys];
  layout.direction = directions[partition_keys];
  return layout;
}

BudgetVector<uint32_t> FindEdge(const WindowLayout& layout, const FrameEdge& edge, FrameSide side) {
  using Kind = FrameBound::Kind;
  if (edge.bound.kind == Kind::kRows) return FindRowsEdge(layout, edge.bound.rows, side);
  if (edge.bound.kind == Kind::kValue) {
    return FindValueEdge(layout.partitions, layout.order_key, layout.direction, edge.values, side);
  }
  const RangeTable& ranges = edge.bound.kind == Kind::kPeers ? layout.peers() : layout.partitions;
  return side == FrameSide::kBegin ? ranges.begin : ranges.end;
}

BudgetVector<uint32_t> FindValues(const Vector& keys, SortDirection direction, const Vector& bounds, FrameSide side) {
  return FindValueEdge(RangeTable::Repeated(bounds.size(), keys.size()), keys, direction, bounds, side);
}

RangeTable MakeFrames(BudgetVector<uint32_t> begins, BudgetVector<uint32_t> ends) {
  for (size_t row = 0; row < ends.size(); ++row) ends[row] = std::max(ends[row], begins[row]);
  return {.begin = std::move(begins), .end = std::move(ends)};
}

RangeTable FindFrames(const WindowLayout& layout, const FrameEdge& lower, const FrameEdge& upper) {
  return MakeFrames(FindEdge(layout, lower, FrameSide::kBegin), FindEdge(layout, upper, FrameSide::kEnd));
}

}  // namespace firesteel::core
