#include "exec/window/long_aggregate.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/threads.h"
#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

using Kind = FrameBound::Kind;

/// Frames are computed from their rows if together they span no more than their own number and this.
constexpr int64_t kMostNearRows = 32'768;

bool StateGrows(const AggregateBinding& aggregate) { return aggregate.state_type.Contains(TypeId::kArray); }

bool IsWholePartition(const WindowCall& call) {
  return call.lower.kind == Kind::kUnbounded && call.upper.kind == Kind::kUnbounded;
}

bool IsFewRows(const WindowCall& call) {
  return call.lower.kind == Kind::kRows && call.upper.kind == Kind::kRows &&
         Int128{call.upper.rows} - call.lower.rows <= kMostNearRows;
}

/// Floating sums have Spark's last digits only if their rows are added one after another.
bool RoundsInOrder(const PlannedCall& planned, const AggregateBinding& aggregate) {
  return aggregate.signature.result_type.IsFloating() &&
         std::ranges::any_of(planned.call.arguments, [](const ExprPtr& value) { return value->type().IsFloating(); });
}

void MergeInto(uint32_t group, const Vector& states, Accumulator& accumulator) {
  accumulator.Merge(BudgetVector<uint32_t>(states.size(), group), states);
}

void Subtract(uint32_t start, RangeTable& frames) {
  for (uint32_t& begin : frames.begin) begin -= start;
  for (uint32_t& end : frames.end) end -= start;
}

/// Replaces each of the ascending `places` with its index among `cuts`.
void NumberByCuts(std::span<const uint32_t> cuts, std::span<uint32_t> places) {
  uint32_t cut = 0;
  for (uint32_t& place : places) {
    while (cuts[cut] < place) ++cut;
    place = cut;
  }
}

}  // namespace

bool CanBeSliced(const PlannedCall& planned) {
  return !planned.aggregate || !StateGrows(*planned.aggregate) || IsWholePartition(planned.call) ||
         IsFewRows(planned.call);
}

LongAggregate::LongAggregate(const PlannedCall& planned, const LongGroup& rows, size_t threads,
                             const QueryContext& context)
    : planned_(planned), aggregate_(planned.aggregate.value()), rows_(rows), context_(context) {
  if (IsWholePartition(planned.call)) {
    whole_result_ = Total(threads, [](const Accumulator& /*so_far*/) {})->Results(0, 1);
  } else if (planned.call.lower.kind == Kind::kUnbounded) {
    VectorBuilder states(aggregate_.state_type);
    Total(threads, [&states](const Accumulator& so_far) { states.AppendVector(so_far.States(0, 1)); });
    states_before_ = states.Finish();
  } else if (!IsFewRows(planned.call)) {
    states_of_slices_ = StatesOfSlices(threads);
  }
}

Vector LongAggregate::Over(RangeTable frames) const {
  if (whole_result_.exists()) return whole_result_.Repeat(0, frames.size());
  if (states_before_.exists()) return OverRunningFrames(frames);

  // Even if all frames are empty, a row is read.
  const uint32_t begin = std::min(frames.begin.front(), rows_.size() - 1);
  const uint32_t end = std::max(frames.end.back(), begin + 1);
  if (states_of_slices_.exists() && end - begin > frames.size() + kMostNearRows) {
    return OverDistantFrames(std::move(frames));
  }
  Subtract(begin, frames);
  return AggregateOverFrames(aggregate_, Read(begin, end), std::move(frames), context_);
}

FrameItems LongAggregate::Read(uint32_t begin, uint32_t end) const {
  context_.ThrowIfCancelled();
  std::vector<size_t> ordinals = planned_.arguments;
  if (planned_.filter) ordinals.push_back(*planned_.filter);
  WindowColumns columns(rows_.Read(begin, end, ordinals));
  FrameItems items;
  for (size_t index = 0; index < planned_.arguments.size(); ++index) items.arguments.push_back(columns.Gather(index));
  if (planned_.filter) items.filter = columns.Gather(ordinals.size() - 1);
  return items;
}

std::unique_ptr<Accumulator> LongAggregate::NewAccumulator(size_t groups) const {
  std::unique_ptr<Accumulator> accumulator = aggregate_.new_accumulator();
  accumulator->Grow(groups);
  return accumulator;
}

/// Adds the rows from `begin` on, each to its entry of `groups`.
void LongAggregate::AddRows(uint32_t begin, BudgetVector<uint32_t> groups, Accumulator& accumulator) const {
  FrameItems items = Read(begin, begin + groups.size());
  Selection counted(std::move(groups));
  if (items.filter.exists()) counted = counted.Select(items.ApplyFilter());
  if (counted.size() > 0) accumulator.Update(counted, items.arguments);
}

Vector LongAggregate::StatesOfSlices(size_t threads) const {
  std::vector<Vector> states(rows_.slice_count());
  ParallelFor(threads, states.size(), [&](size_t slice) {
    const std::unique_ptr<Accumulator> accumulator = NewAccumulator(1);
    AddRows(rows_.StartOf(slice), BudgetVector<uint32_t>(rows_.SizeOf(slice), 0), *accumulator);
    // The copy keeps none of the slice's values alive.
    states[slice] = Concatenate(aggregate_.state_type, std::array{accumulator->States(0, 1)});
  });
  return Concatenate(aggregate_.state_type, states);
}

/// All rows in one group.
std::unique_ptr<Accumulator> LongAggregate::Total(size_t threads,
                                                  const std::function<void(const Accumulator&)>& before_slice) const {
  const bool adds_rows = StateGrows(aggregate_) || RoundsInOrder(planned_, aggregate_);
  const Vector states = adds_rows ? Vector() : StatesOfSlices(threads);
  std::unique_ptr<Accumulator> total = NewAccumulator(1);
  for (size_t slice = 0; slice < rows_.slice_count(); ++slice) {
    before_slice(*total);
    if (adds_rows) {
      AddRows(rows_.StartOf(slice), BudgetVector<uint32_t>(rows_.SizeOf(slice), 0), *total);
    } else {
      MergeInto(0, states.Slice(slice, 1), *total);
    }
  }
  return total;
}

Vector LongAggregate::OverRunningFrames(const RangeTable& frames) const {
  std::vector<Vector> results;
  const auto slice_of_last_row = [this](uint32_t end) { return end == 0 ? 0 : rows_.SliceOf(end - 1); };
  ForEachRunInOnePart(frames.end, slice_of_last_row, [&](size_t slice, size_t first, size_t count) {
    const uint32_t start = rows_.StartOf(slice);
    RangeTable in_slice = RangeTable::Repeated(count, 0);
    for (size_t index = 0; index < count; ++index) in_slice.end[index] = frames.end[first + index] - start;
    FrameItems items = Read(start, start + std::max(1U, in_slice.end.back()));
    if (slice > 0) items.earlier = states_before_.Slice(slice, 1);
    results.push_back(AggregateOverFrames(aggregate_, std::move(items), std::move(in_slice), context_));
  });
  return results.size() == 1 ? results.front() : Concatenate(aggregate_.signature.result_type, results);
}

/// The rows are cut wherever a frame begins or ends, so that each frame is a range of the parts between the cuts.
Vector LongAggregate::OverDistantFrames(RangeTable frames) const {
  BudgetVector<uint32_t> cuts(2 * frames.size());
  std::ranges::merge(frames.begin, frames.end, cuts.begin());
  cuts.erase(std::ranges::unique(cuts).begin(), cuts.end());
  NumberByCuts(cuts, frames.begin);
  NumberByCuts(cuts, frames.end);
  return AggregateOverFrames(aggregate_, {.arguments = {StatesBetween(cuts)}, .are_states = true}, std::move(frames),
                             context_);
}

Vector LongAggregate::StatesBetween(std::span<const uint32_t> cuts) const {
  const std::unique_ptr<Accumulator> parts = NewAccumulator(cuts.size() - 1);
  uint32_t part = 0;
  for (uint32_t row = cuts.front(); row < cuts.back();) {
    if (row == cuts[part + 1]) ++part;
    const size_t slice = rows_.SliceOf(row);
    const size_t whole_slices = row == rows_.StartOf(slice) ? rows_.SliceOf(cuts[part + 1]) - slice : 0;
    if (whole_slices > 0) {
      MergeInto(part, states_of_slices_.Slice(slice, whole_slices), *parts);
      row = rows_.StartOf(slice + whole_slices);
      continue;
    }
    const uint32_t begin = row;
    BudgetVector<uint32_t> groups(std::min(cuts.back(), rows_.StartOf(slice + 1)) - begin);
    for (uint32_t& group : groups) {
      if (row++ == cuts[part + 1]) ++part;
      group = part;
    }
    AddRows(begin, std::move(groups), *parts);
  }
  return parts->States(0, cuts.size() - 1);
}

}  // namespace firesteel::core
