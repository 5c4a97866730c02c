#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>

#include "functions/function.h"

namespace firesteel::core {

/// For each row, the rows [begin[row], end[row]).
struct RowRanges {
  std::span<const uint32_t> begin;
  std::span<const uint32_t> end;
};

/// Whole window partitions, one after another, each in its order.
struct WindowInput {
  std::span<const Vector> arguments;
  size_t rows;
  RowRanges partitions;
  RowRanges peers;  ///< The rows that tie with each row in the window's order.
  RowRanges frames;
  bool ignore_nulls;
};

struct WindowBinding {
  Signature signature;
  std::function<Vector(const WindowInput&)> kernel;
};

/// A function that exists only with OVER. Any aggregate may be used with OVER as well.
struct WindowFunction {
  std::function<WindowBinding(const BindRequest&)> bind;
  /// The frame that Spark fixes for it and shows in the column's name, given its arguments' text. Unset if it takes
  /// the window's frame, as nth_value does.
  std::function<std::string(std::span<const std::string> arguments)> fixed_frame;
  bool accepts_ignore_nulls = false;
};

}  // namespace firesteel::core
