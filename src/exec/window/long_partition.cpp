#include "exec/window/long_partition.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <optional>
#include <utility>

#include "base/threads.h"
#include "column/vector_builder.h"
#include "exec/window/long_aggregate.h"
#include "exec/window/long_values.h"

namespace firesteel::core {
namespace {

/// The groups of peers that reach into a slice.
struct SlicePeers {
  uint32_t begin = 0;           ///< Of the last that begins before the slice.
  uint32_t end = 0;             ///< Of the one that the slice's last row is in.
  uint32_t earlier_groups = 0;  ///< That begin before the slice.
  BudgetVector<uint8_t> flags;  ///< Kept only if the rows are in memory.
};

class LongPartition {
 public:
  LongPartition(std::shared_ptr<const PlannedWindow> window, LongGroup rows, size_t threads,
                const QueryContext& context)
      : window_(std::move(window)),
        rows_(std::move(rows)),
        order_keys_(std::span(window_->read_keys.indices).subspan(window_->partition_keys)),
        context_(context),
        peers_(rows_.slice_count()),
        calls_(window_->calls.size()) {
    if (!order_keys_.empty()) FindPeers(threads);
    for (size_t index = 0; index < calls_.size(); ++index) {
      const PlannedCall& planned = window_->calls[index];
      if (planned.aggregate) {
        calls_[index].aggregate.emplace(planned, rows_, threads, context);
      } else if (!planned.arguments.empty()) {
        calls_[index].values.emplace(rows_, planned.arguments.front(), planned.call.ignore_nulls, threads, context);
      }
    }
  }

  size_t slice_count() const { return rows_.slice_count(); }

  Flow Compute(size_t slice, const BatchCallback& emit) const {
    std::vector<size_t> all_columns(window_->column_count);
    std::iota(all_columns.begin(), all_columns.end(), size_t{0});
    WindowColumns columns(rows_.ReadSlice(slice, all_columns));
    const WindowLayout layout = LayoutOf(slice);
    std::vector<Vector> results;
    for (size_t call = 0; call < calls_.size(); ++call) {
      context_.ThrowIfCancelled();
      results.push_back(ComputeCall(call, slice, layout, columns));
    }
    return columns.EmitWith(window_->passed_columns, std::move(results), emit);
  }

 private:
  struct Call {
    std::optional<LongAggregate> aggregate;
    std::optional<LongValues> values;
  };

  /// A flag for each row that begins a group of peers.
  BudgetVector<uint8_t> FlagsOf(size_t slice) const {
    const uint32_t rows_before = slice == 0 ? 0 : 1;
    const Batch keys = rows_.Read(rows_.StartOf(slice) - rows_before, rows_.StartOf(slice + 1), order_keys_);
    BudgetVector<uint8_t> flags(keys.size(), 0);
    flags.front() = 1;
    FlagChanges(keys.columns(), flags);
    flags.erase(flags.begin(), flags.begin() + rows_before);
    return flags;
  }

  Vector FirstOrderKey(uint32_t begin, uint32_t end) const {
    return rows_.Read(begin, end, order_keys_.first(1)).column(0);
  }

  void FindPeers(size_t threads) {
    struct Flagged {
      uint32_t count = 0;
      uint32_t first = 0;
      uint32_t last = 0;
    };
    std::vector<Flagged> flagged(slice_count());
    std::vector<Vector> last_keys(slice_count());
    ParallelFor(threads, slice_count(), [&](size_t slice) {
      context_.ThrowIfCancelled();
      BudgetVector<uint8_t> flags = FlagsOf(slice);
      const Selection rows = Selection::OfFlags(flags.data(), flags.size());
      if (rows.size() > 0) flagged[slice] = {static_cast<uint32_t>(rows.size()), rows[0], rows[rows.size() - 1]};
      if (rows_.in_memory()) peers_[slice].flags = std::move(flags);
      const Vector key = FirstOrderKey(rows_.StartOf(slice + 1) - 1, rows_.StartOf(slice + 1));
      last_keys[slice] = Concatenate(key.type(), {&key, 1});
    });
    last_keys_ = Concatenate(last_keys.front().type(), last_keys);

    for (size_t slice = 1; slice < slice_count(); ++slice) {
      const Flagged& before = flagged[slice - 1];
      peers_[slice].begin = before.count > 0 ? rows_.StartOf(slice - 1) + before.last : peers_[slice - 1].begin;
      peers_[slice].earlier_groups = peers_[slice - 1].earlier_groups + before.count;
    }
    peers_.back().end = rows_.size();
    for (size_t slice = slice_count() - 1; slice-- > 0;) {
      const Flagged& after = flagged[slice + 1];
      peers_[slice].end = after.count > 0 ? rows_.StartOf(slice + 1) + after.first : peers_[slice + 1].end;
    }
  }

  WindowLayout LayoutOf(size_t slice) const {
    WindowLayout layout{.partitions = RangeTable::Repeated(rows_.SizeOf(slice), rows_.size()),
                        .first_row = rows_.StartOf(slice)};
    if (order_keys_.empty()) return layout;
    const SlicePeers& peers = peers_[slice];
    layout.ties =
        RangesBetweenFlags(rows_.in_memory() ? peers.flags : FlagsOf(slice), layout.first_row, peers.begin, peers.end);
    return layout;
  }

  /// An edge that a value decides lies in the first slice whose last key it does not pass.
  BudgetVector<uint32_t> EdgeOf(const WindowLayout& layout, const FrameEdge& edge, FrameSide side) const {
    if (edge.bound.kind != FrameBound::Kind::kValue) return FindEdge(layout, edge, side);
    const SortDirection direction = window_->keys.directions[window_->partition_keys];
    const BudgetVector<uint32_t> slices = FindValues(last_keys_, direction, edge.values, side);
    BudgetVector<uint32_t> edges(slices.size(), rows_.size());
    ForEachRunInOnePart(slices, std::identity(), [&](size_t slice, size_t first, size_t count) {
      if (slice == slice_count()) return;
      context_.ThrowIfCancelled();
      const uint32_t start = rows_.StartOf(slice);
      const Vector keys = FirstOrderKey(start, rows_.StartOf(slice + 1));
      std::ranges::transform(FindValues(keys, direction, edge.values.Slice(first, count), side), &edges[first],
                             [start](uint32_t place) { return start + place; });
    });
    return edges;
  }

  Vector ComputeCall(size_t index, size_t slice, const WindowLayout& layout, WindowColumns& columns) const {
    const PlannedCall& planned = window_->calls[index];
    const Call& call = calls_[index];
    RangeTable frames;
    if (planned.reads_frames) {
      const FrameEdge lower{.bound = planned.call.lower, .values = columns.Gather(planned.lower)};
      const FrameEdge upper{.bound = planned.call.upper, .values = columns.Gather(planned.upper)};
      frames = MakeFrames(EdgeOf(layout, lower, FrameSide::kBegin), EdgeOf(layout, upper, FrameSide::kEnd));
    }
    if (call.aggregate) return call.aggregate->Over(std::move(frames));
    return CallKernel(planned, columns, layout, frames,
                      {.first_row = layout.first_row,
                       .earlier_peer_groups = peers_[slice].earlier_groups,
                       .values = call.values ? &*call.values : nullptr});
  }

  std::shared_ptr<const PlannedWindow> window_;
  LongGroup rows_;
  std::span<const size_t> order_keys_;  ///< Empty if no call needs to know which rows tie.
  const QueryContext& context_;
  std::vector<SlicePeers> peers_;
  Vector last_keys_;  ///< The first order key of each slice's last row.
  std::vector<Call> calls_;
};

}  // namespace

std::vector<MorselTask> ComputeInSlices(std::shared_ptr<const PlannedWindow> window, LongGroup partition,
                                        size_t threads, const QueryContext& context) {
  const auto shared = std::make_shared<const LongPartition>(std::move(window), std::move(partition), threads, context);
  std::vector<MorselTask> tasks(shared->slice_count());
  for (size_t slice = 0; slice < tasks.size(); ++slice) {
    tasks[slice].read = [shared, slice](const BatchCallback& emit) { shared->Compute(slice, emit); };
  }
  return tasks;
}

}  // namespace firesteel::core
