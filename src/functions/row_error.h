#pragma once

#include <cstddef>
#include <expected>
#include <span>
#include <string_view>

#include "functions/function.h"

namespace firesteel::core {

/// Why one row cannot be computed. Declare each as a constant: no row pays for a throw or for building a message.
struct RowError {
  ErrorClass error_class;
  std::string_view message;  ///< {0}, {1}, ... stand for the row's arguments.
};

template <typename T>
using RowResult = std::expected<T, const RowError*>;

/// What a function that gives a RowResult returns for a bad row. `error` is a constant.
constexpr std::unexpected<const RowError*> Reject(const RowError& error) { return std::unexpected(&error); }

/// Throws `error`, with the arguments of this row in its message.
[[noreturn]] void FailRow(const RowError& error, std::span<const Vector> arguments, size_t row);

/// kTry for a function whose name starts with "try_", else the request's mode.
inline ErrorMode ErrorModeOf(const BindRequest& request) {
  return request.name.starts_with("try_") ? ErrorMode::kTry : request.mode;
}

}  // namespace firesteel::core
