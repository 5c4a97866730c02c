#include "exec/window/aggregates.h"

#include <algorithm>
#include <array>
#include <memory>

#include "column/vector_builder.h"
#include "functions/windows/kept_rows.h"

namespace firesteel::core {
namespace {

struct Frame {
  uint32_t begin;
  uint32_t end;

  uint32_t size() const { return end - begin; }
  bool operator==(const Frame&) const = default;
};

/// What to add to an accumulator, in order: rows or states, each to a group.
struct Additions {
  BudgetVector<uint32_t> groups;
  BudgetVector<uint32_t> items;

  void Add(uint32_t group, Frame range) {
    const size_t first = items.size();
    groups.resize(first + range.size());
    items.resize(first + range.size());
    for (uint32_t index = 0; index < range.size(); ++index) {
      groups[first + index] = group;
      items[first + index] = range.begin + index;
    }
  }
};

/// Computes an aggregate for frames that are distinct, ascending and not empty.
class FrameAggregator {
 public:
  FrameAggregator(const AggregateBinding& aggregate, FrameItems items, const QueryContext& context)
      : aggregate_(aggregate), items_(std::move(items)), context_(context) {}

  /// A result for each frame, and then that of no rows if `add_empty`.
  Vector Aggregate(std::span<const Frame> frames, bool add_empty) {
    if (IsEachAfterTheLast(frames, /*may_grow=*/false)) {
      AggregateDisjoint(frames);
    } else if (!items_.are_states && IsEachAfterTheLast(frames, /*may_grow=*/true)) {
      AggregateRunning(frames);
    } else {
      AggregateSliding(frames);
    }
    if (add_empty) results_.push_back(NewAccumulator(1)->Results(0, 1));
    return results_.size() == 1 ? results_.front() : Concatenate(aggregate_.signature.result_type, results_);
  }

 private:
  static constexpr uint32_t kFanOut = 8;
  /// Shorter frames are added row by row, which also gives floating sums the digits that Spark's have.
  static constexpr uint32_t kLongFrame = 32;
  static constexpr size_t kFramesAtOnce = 512;

  /// Whether each frame starts past the one before it or, if they may grow, where that one starts.
  static bool IsEachAfterTheLast(std::span<const Frame> frames, bool may_grow) {
    return std::ranges::adjacent_find(frames, [may_grow](Frame frame, Frame next) {
             return next.begin < frame.end && !(may_grow && next.begin == frame.begin);
           }) == frames.end();
  }

  /// Calls `aggregate` with a few frames at a time, so that their states stay in the cache.
  template <typename AggregateChunk>
  void InChunks(std::span<const Frame> frames, const AggregateChunk& aggregate) {
    for (size_t first = 0; first < frames.size(); first += kFramesAtOnce) {
      const std::span<const Frame> chunk = frames.subspan(first, std::min(kFramesAtOnce, frames.size() - first));
      const std::unique_ptr<Accumulator> accumulator = NewAccumulator(chunk.size());
      aggregate(chunk, *accumulator);
      results_.push_back(accumulator->Results(0, chunk.size()));
    }
  }

  void AggregateDisjoint(std::span<const Frame> frames) {
    InChunks(frames, [&](std::span<const Frame> chunk, Accumulator& accumulator) {
      Additions rows;
      for (uint32_t group = 0; group < chunk.size(); ++group) rows.Add(group, chunk[group]);
      Apply(0, std::move(rows), accumulator);
    });
  }

  /// Frames with one start share a group, and each adds only the rows that are new.
  void AggregateRunning(std::span<const Frame> frames) {
    const std::unique_ptr<Accumulator> accumulator = NewAccumulator(1);
    uint32_t groups = 0;
    Additions rows;
    BudgetVector<uint32_t> stops;
    for (size_t index = 0; index < frames.size(); ++index) {
      const bool continues = index > 0 && frames[index].begin == frames[index - 1].begin;
      if (!continues) ++groups;
      rows.Add(groups - 1, continues ? Frame{frames[index - 1].end, frames[index].end} : frames[index]);
      stops.push_back(rows.items.size() - 1);
      if (rows.items.size() < kBatchRows && index + 1 < frames.size()) continue;

      context_.ThrowIfCancelled();
      accumulator->Grow(groups);
      results_.push_back(accumulator->UpdateRunning(rows.groups, ArgumentsAt(Selection(std::move(rows.items))), stops));
      rows = {};
      stops.clear();
    }
  }

  /// A frame is the loose items at its left end on each level of the tree going up, then those at its right end going
  /// down, which keeps its rows in order.
  void AggregateSliding(std::span<const Frame> frames) {
    BuildTree(std::ranges::max(frames, {}, &Frame::size).size());
    InChunks(frames, [&](std::span<const Frame> chunk, Accumulator& accumulator) {
      std::vector<Additions> lefts(tree_.size() + 1);
      std::vector<Additions> rights(tree_.size() + 1);
      for (uint32_t group = 0; group < chunk.size(); ++group) {
        Frame frame = chunk[group];
        size_t level = 0;
        for (; IsWorthClimbing(level, frame.size()); ++level) {
          const Frame parents{.begin = (frame.begin + kFanOut - 1) / kFanOut, .end = frame.end / kFanOut};
          lefts[level].Add(group, {.begin = frame.begin, .end = parents.begin * kFanOut});
          rights[level].Add(group, {.begin = parents.end * kFanOut, .end = frame.end});
          frame = parents;
        }
        lefts[level].Add(group, frame);
      }
      for (size_t level = 0; level < lefts.size(); ++level) Apply(level, std::move(lefts[level]), accumulator);
      for (size_t level = rights.size(); level-- > 0;) Apply(level, std::move(rights[level]), accumulator);
    });
  }

  static bool IsWorthClimbing(size_t level, uint32_t items) { return items >= (level == 0 ? kLongFrame : 2 * kFanOut); }

  void BuildTree(uint32_t longest_frame) {
    auto items = static_cast<uint32_t>(items_.arguments.front().size());
    for (size_t level = 0; IsWorthClimbing(level, longest_frame); ++level) {
      items /= kFanOut;
      longest_frame /= kFanOut;
      Additions children;
      for (uint32_t parent = 0; parent < items; ++parent) {
        children.Add(parent, {.begin = parent * kFanOut, .end = (parent + 1) * kFanOut});
      }
      const std::unique_ptr<Accumulator> parents = NewAccumulator(items);
      Apply(level, std::move(children), *parents);
      tree_.push_back(parents->States(0, items));
    }
  }

  /// The items are rows on level 0, and states of the tree above it.
  void Apply(size_t level, Additions additions, Accumulator& accumulator) const {
    const Selection all_items(std::move(additions.items));
    for (size_t first = 0; first < all_items.size(); first += kBatchRows) {
      context_.ThrowIfCancelled();
      const Selection items = all_items.Slice(first, std::min(kBatchRows, all_items.size() - first));
      const std::span<const uint32_t> groups = std::span(additions.groups).subspan(first, items.size());
      if (level > 0 || items_.are_states) {
        accumulator.Merge(groups, (level > 0 ? tree_[level - 1] : items_.arguments.front()).Select(items));
      } else {
        accumulator.Update(groups, ArgumentsAt(items));
      }
    }
  }

  std::vector<Vector> ArgumentsAt(const Selection& rows) const {
    std::vector<Vector> selected;
    selected.reserve(items_.arguments.size());
    for (const Vector& argument : items_.arguments) selected.push_back(argument.Select(rows));
    return selected;
  }

  std::unique_ptr<Accumulator> NewAccumulator(size_t groups) const {
    std::unique_ptr<Accumulator> accumulator = aggregate_.new_accumulator();
    accumulator->Grow(groups);
    if (items_.earlier.exists()) accumulator->Merge(std::array{uint32_t{0}}, items_.earlier);
    return accumulator;
  }

  const AggregateBinding& aggregate_;
  FrameItems items_;
  const QueryContext& context_;
  std::vector<Vector> tree_;  ///< The states of each kFanOut rows, then of each kFanOut of those, and so on.
  std::vector<Vector> results_;
};

void DropFilteredRows(FrameItems& items, RangeTable& frames) {
  const size_t rows = items.filter.size();
  const BudgetVector<uint32_t> kept_before = CountKeptBefore(items.ApplyFilter(), rows);
  for (uint32_t& begin : frames.begin) begin = kept_before[begin];
  for (uint32_t& end : frames.end) end = kept_before[end];
}

}  // namespace

Selection FrameItems::ApplyFilter() {
  const size_t rows = filter.size();
  const VectorReader<int8_t> passes(std::exchange(filter, {}));
  BudgetVector<uint32_t> passing;
  for (uint32_t row = 0; row < rows; ++row) {
    if (!passes.IsNull(row) && passes[row] != 0) passing.push_back(row);
  }
  Selection kept(std::move(passing));
  for (Vector& argument : arguments) argument = argument.Select(kept);
  return kept;
}

Vector AggregateOverFrames(const AggregateBinding& aggregate, FrameItems items, RangeTable frames,
                           const QueryContext& context) {
  if (items.filter.exists()) DropFilteredRows(items, frames);

  BudgetVector<Frame> distinct;
  BudgetVector<uint32_t> result_of_row(frames.size());
  BudgetVector<uint32_t> empty_rows;
  for (uint32_t row = 0; row < frames.size(); ++row) {
    const Frame frame{.begin = frames.begin[row], .end = frames.end[row]};
    if (frame.size() == 0) {
      empty_rows.push_back(row);
      continue;
    }
    if (distinct.empty() || distinct.back() != frame) distinct.push_back(frame);
    result_of_row[row] = distinct.size() - 1;
  }
  for (const uint32_t row : empty_rows) result_of_row[row] = distinct.size();

  const Vector results = FrameAggregator(aggregate, std::move(items), context).Aggregate(distinct, !empty_rows.empty());
  return results.Select(Selection(std::move(result_of_row)));
}

}  // namespace firesteel::core
