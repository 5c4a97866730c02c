#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "functions/window_function.h"

// What lets a window function compute a long partition a slice at a time.
namespace firesteel::core {

/// The values of a first argument that an offset counts, numbered from zero: all, or those that are not NULL.
class CountedValues {
 public:
  virtual ~CountedValues() = default;

  /// Replaces each of the ascending `places` with the number of values in the rows before it.
  virtual void CountBefore(std::span<uint32_t> places) const = 0;

  /// `numbers` do not descend.
  virtual Vector At(const Selection& numbers) const = 0;
};

/// Those of one vector.
class CountedVector final : public CountedValues {
 public:
  CountedVector(const Vector& values, bool ignore_nulls);

  void CountBefore(std::span<uint32_t> places) const override;
  Vector At(const Selection& numbers) const override { return counted_.Select(numbers); }

 private:
  Vector counted_;
  BudgetVector<uint32_t> counts_;  ///< Before each place. Empty if every row counts.
};

/// Where the rows of a WindowInput lie, if they are a slice of one partition. Its ranges then count from the start of
/// that partition.
struct Surroundings {
  uint32_t first_row = 0;
  uint32_t earlier_peer_groups = 0;       ///< Those that begin before `first_row`.
  const CountedValues* values = nullptr;  ///< Of the whole partition.
};

/// Every WindowBinding's kernel is one of these. Threads may share it.
struct WindowKernel {
  static const WindowKernel& Of(const WindowBinding& binding) { return *binding.kernel.target<WindowKernel>(); }

  Vector operator()(const WindowInput& input) const { return compute(input, {}); }

  std::function<Vector(const WindowInput&, const Surroundings&)> compute;
  bool reads_peers = false;
};

}  // namespace firesteel::core
