#include "exec/window_frames.h"

#include <algorithm>
#include <limits>

#include "exec/row_order.h"

namespace firesteel::core {
namespace {

/// Sets the flag of each row that differs from the one before it.
void FlagChanges(std::span<const Vector> keys, std::span<uint8_t> flags) {
  for (const Vector& key : keys) {
    const Vector flat = key.Flatten();
    WithRowOrder(flat, flat, {}, [flags](auto compare) {
      for (size_t row = 1; row < flags.size(); ++row) flags[row] |= compare(row - 1, row) == 0 ? 0 : 1;
    });
  }
}

/// For each row, the rows from the last flag up to the next one.
RangeTable RangesBetweenFlags(std::span<const uint8_t> flags) {
  const auto rows = static_cast<uint32_t>(flags.size());
  RangeTable ranges{.begin = BudgetVector<uint32_t>(rows), .end = BudgetVector<uint32_t>(rows)};
  for (uint32_t row = 0, begin = 0; row < rows; ++row) {
    begin = flags[row] == 0 ? begin : row;
    ranges.begin[row] = begin;
  }
  for (uint32_t row = rows, end = rows; row-- > 0;) {
    ranges.end[row] = end;
    end = flags[row] == 0 ? end : row;
  }
  return ranges;
}

enum class Side : uint8_t { kBegin, kEnd };

BudgetVector<uint32_t> FindRowsEdge(const RangeTable& partitions, int64_t offset, Side side) {
  constexpr int64_t kBeyondAnyPartition = std::numeric_limits<uint32_t>::max();
  const int64_t distance = std::clamp(offset, -kBeyondAnyPartition, kBeyondAnyPartition) + (side == Side::kEnd ? 1 : 0);
  BudgetVector<uint32_t> edges(partitions.size());
  for (uint32_t row = 0; row < edges.size(); ++row) {
    edges[row] = std::clamp<int64_t>(row + distance, partitions.begin[row], partitions.end[row]);
  }
  return edges;
}

/// A NULL key has a NULL bound, which makes its frame its peers.
BudgetVector<uint32_t> FindValueEdge(const WindowLayout& layout, const Vector& bounds, Side side) {
  const RangeTable& partitions = layout.partitions;
  const int last_order_passed = side == Side::kEnd ? 0 : -1;
  BudgetVector<uint32_t> edges(partitions.size());
  WithRowOrder(layout.order_key, bounds, layout.direction, [&](auto compare) {
    uint32_t edge = 0;
    for (size_t row = 0; row < edges.size(); ++row) {
      edge = std::max(edge, partitions.begin[row]);
      while (edge < partitions.end[row] && compare(edge, row) <= last_order_passed) ++edge;
      edges[row] = edge;
    }
  });
  return edges;
}

BudgetVector<uint32_t> FindEdge(const WindowLayout& layout, const FrameEdge& edge, Side side) {
  using Kind = FrameBound::Kind;
  if (edge.bound.kind == Kind::kRows) return FindRowsEdge(layout.partitions, edge.bound.rows, side);
  if (edge.bound.kind == Kind::kValue) return FindValueEdge(layout, edge.values, side);
  const RangeTable& ranges = edge.bound.kind == Kind::kPeers ? layout.peers : layout.partitions;
  return side == Side::kBegin ? ranges.begin : ranges.end;
}

}  // namespace

WindowLayout FindLayout(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t partition_keys,
                        size_t rows) {
  WindowLayout layout;
  BudgetVector<uint8_t> flags(rows, 0);
  FlagChanges(keys.first(partition_keys), flags);
  layout.partitions = RangesBetweenFlags(flags);
  FlagChanges(keys.subspan(partition_keys), flags);
  layout.peers = RangesBetweenFlags(flags);
  if (keys.size() > partition_keys) {
    layout.order_key = keys[partition_keys];
    layout.direction = directions[partition_keys];
  }
  return layout;
}

RangeTable FindFrames(const WindowLayout& layout, const FrameEdge& lower, const FrameEdge& upper) {
  RangeTable frames{.begin = FindEdge(layout, lower, Side::kBegin), .end = FindEdge(layout, upper, Side::kEnd)};
  for (size_t row = 0; row < frames.size(); ++row) frames.end[row] = std::max(frames.end[row], frames.begin[row]);
  return frames;
}

}  // namespace firesteel::core
