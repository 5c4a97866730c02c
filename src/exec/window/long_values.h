#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "exec/long_group.h"
#include "functions/windows/window_kernel.h"

namespace firesteel::core {

/// One column of a long partition, from which only the slices that are asked for are read. Thread-safe.
class LongValues final : public CountedValues {
 public:
  /// `rows` outlive it.
  LongValues(const LongGroup& rows, size_t column, bool ignore_nulls, size_t threads, const QueryContext& context);

  void CountBefore(std::span<uint32_t> places) const override;
  Vector At(const Selection& numbers) const override;

 private:
  CountedVector ReadSlice(size_t slice) const;

  const LongGroup& rows_;
  size_t column_;
  bool ignore_nulls_;
  const QueryContext& context_;
  DataType type_;
  std::vector<uint32_t> counts_;  ///< Before each slice, and then of all.
};

}  // namespace firesteel::core
