#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/settings.h"
#include "column/batch.h"

// What every kind of function has in common, and what scalar functions and generators are.
namespace firesteel::core {

/// What a row that cannot be computed gives.
enum class ErrorMode : uint8_t {
  kAnsi,    ///< An error.
  kLegacy,  ///< What Spark gives with ANSI mode off: NULL, or a wrapped number.
  kTry,     ///< NULL.
};

inline ErrorMode SessionErrorMode(const Settings& settings) {
  return settings.Get(kAnsiEnabled) ? ErrorMode::kAnsi : ErrorMode::kLegacy;
}

/// What is known of an argument before any row is seen.
struct Argument {
  DataType type;
  bool nullable = true;
  /// Set if the argument is the same for every row. Computing it may throw, so ask only when it is needed.
  std::function<Value()> constant;
  /// Whether it is written as a plain literal: next to a decimal, Spark gives 5 the type DECIMAL(1,0).
  bool is_literal = false;
};

/// A function is bound twice: by the analyzer, to the arguments as written; and by each thread that runs it, to the
/// arguments after their casts. The second time it must ask for no further cast and give the same result type.
struct BindRequest {
  std::string_view name;  ///< As called, in lower case: one of the function's names.
  std::span<const Argument> arguments;
  ErrorMode mode;
  const Settings& settings;
};

/// What binding decides for any kind of function.
struct Signature {
  /// One an argument; the analyzer casts each to it. Empty leaves all as they are.
  std::vector<DataType> argument_types;
  DataType result_type;
  bool nullable = true;
};

struct KernelInput {
  std::span<const Vector> arguments;  ///< Each has `rows` rows, in any encoding. Every row is live.
  size_t rows;
  Position position;
};

/// Belongs to one thread, so it may keep state such as a compiled pattern.
using Kernel = std::function<Vector(const KernelInput&)>;

struct ScalarBinding {
  Signature signature;
  Kernel kernel;
  /// Whether a NULL in any argument always gives NULL. The optimizer relies on it.
  bool propagates_null = false;
};

struct ScalarFunction {
  std::function<ScalarBinding(const BindRequest&)> bind;
  /// False if the result depends on more than the row, as with rand(). Such a kernel sees each partition whole and in
  /// order, and is never folded, moved or duplicated.
  bool deterministic = true;
};

struct GeneratedRows {
  Selection input_rows;  ///< For each new row, the row that gave it; ascending.
  std::vector<Vector> columns;
};

struct GeneratorBinding {
  Signature signature;  ///< The result is a struct with a field, under its default name, for each new column.
  std::function<GeneratedRows(const KernelInput&)> kernel;
};

/// Gives any number of rows for each row, as explode does.
struct GeneratorFunction {
  std::function<GeneratorBinding(const BindRequest&)> bind;
  /// Whether a row that gives nothing is kept, with NULLs.
  bool outer = false;
};

}  // namespace firesteel::core
