#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "column/string_heap.h"
#include "functions/row_error.h"
#include "functions/string_writer.h"

namespace firesteel::core {

/// The arguments and the result of one call of a kernel that gives NULL for NULL: all of row_adapter.h that need not
/// be compiled for each function.
class RowBatch {
 public:
  RowBatch(const KernelInput& input, DataType result_type, ErrorMode mode);

  size_t rows() const { return input_.rows; }

  /// Flat, but for a constant string, which is not expanded.
  const Vector& argument(size_t index) const { return arguments_[index]; }

  /// A 1 for each row with a NULL argument, or nullptr if there is none.
  const uint8_t* null_inputs() const { return null_inputs_.data<uint8_t>(); }

  template <typename T>
  T* results() {
    return results_.mutable_data<T>();
  }

  /// Empty again at each call.
  StringWriter& NewWriter() {
    writer_.Truncate(0);
    return writer_;
  }

  /// A slot for `text`, which is copied unless it is part of the row's first argument.
  StringRef Keep(std::string_view text, size_t row) {
    return text.size() <= StringRef::kInlineSize ? StringRef(text) : KeepLong(text, row);
  }

  void SetNull(size_t row);

  /// Throws in ANSI mode. Otherwise the row is NULL.
  void SetError(size_t row, const RowError& error);

  Vector Finish();

 private:
  StringRef KeepLong(std::string_view text, size_t row);

  KernelInput input_;
  DataType result_type_;
  ErrorMode mode_;
  std::vector<Vector> arguments_;
  Buffer null_inputs_;
  Buffer null_results_;
  Buffer results_;
  StringWriter writer_;
  StringHeap heap_;
  bool shares_first_argument_ = false;
};

/// A byte a row that is 1 where any of `vectors`, in any encoding, is NULL. It does not exist if none can be.
Buffer NullsOfAny(std::span<const Vector> vectors, size_t rows);

}  // namespace firesteel::core
