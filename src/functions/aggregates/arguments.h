#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "functions/function.h"

// What aggregate and window functions do with their arguments.
namespace firesteel::core {

/// ExpectConstant, for an argument that must not be NULL.
Value ExpectConstantValue(const BindRequest& request, size_t index, const DataType& type);

/// The value of a constant argument that must be from 1 to the largest INT.
int32_t ExpectPositiveConstant(const BindRequest& request, size_t index);

/// Throws DATATYPE_MISMATCH.VALUE_OUT_OF_RANGE. `expected` reads like "from 0 to 1".
[[noreturn]] void FailArgumentRange(const BindRequest& request, size_t index, std::string_view expected);

/// The rows in which none of the equally long `columns` is NULL.
Selection RowsWithoutNulls(std::span<const Vector> columns);

/// The rows of an update in which no argument is NULL, so that the loops over them need not check.
class NonNullRows {
 public:
  /// Both spans must outlive this.
  NonNullRows(std::span<const uint32_t> groups, std::span<const Vector> arguments);
  NonNullRows(const NonNullRows&) = delete;
  NonNullRows& operator=(const NonNullRows&) = delete;

  size_t size() const { return groups_.size(); }
  std::span<const uint32_t> groups() const { return groups_; }
  std::span<const Vector> arguments() const { return arguments_; }

 private:
  std::span<const uint32_t> groups_;
  std::span<const Vector> arguments_;
  BudgetVector<uint32_t> kept_groups_;
  std::vector<Vector> kept_arguments_;
};

}  // namespace firesteel::core
