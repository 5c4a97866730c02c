#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "exec/long_group.h"
#include "exec/window/aggregates.h"
#include "exec/window/planned_window.h"

namespace firesteel::core {

/// False for an aggregate whose state grows with its rows, as that of collect_list() does, over frames that would need
/// such a state for every slice.
bool CanBeSliced(const PlannedCall& planned);

/// An aggregate over the frames of a long partition. A first pass leaves a state for each slice, so a frame of any
/// length reads only the slices in which it begins and ends. Thread-safe.
class LongAggregate {
 public:
  /// The arguments outlive it.
  LongAggregate(const PlannedCall& planned, const LongGroup& rows, size_t threads, const QueryContext& context);

  /// The results for the frames of one slice.
  Vector Over(RangeTable frames) const;

 private:
  FrameItems Read(uint32_t begin, uint32_t end) const;
  std::unique_ptr<Accumulator> NewAccumulator(size_t groups) const;
  void AddRows(uint32_t begin, BudgetVector<uint32_t> groups, Accumulator& accumulator) const;

  Vector StatesOfSlices(size_t threads) const;
  std::unique_ptr<Accumulator> Total(size_t threads, const std::function<void(const Accumulator&)>& before_slice) const;

  Vector OverRunningFrames(const RangeTable& frames) const;
  Vector OverDistantFrames(RangeTable frames) const;
  Vector StatesBetween(std::span<const uint32_t> cuts) const;

  const PlannedCall& planned_;
  const AggregateBinding& aggregate_;
  const LongGroup& rows_;
  const QueryContext& context_;

  // One of these exists, or none if every frame is a few rows.
  Vector whole_result_;   ///< If every frame is the partition.
  Vector states_before_;  ///< Of all rows before each slice, if every frame begins with the partition.
  Vector states_of_slices_;
};

}  // namespace firesteel::core
