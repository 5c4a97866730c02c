#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "column/value.h"

namespace firesteel::core {

/// The part of a file that rows came from.
struct InputBlock {
  std::string_view path;  ///< Absolute, and valid while the scan exists. Empty if there is no file.
  int64_t start = -1;
  int64_t length = -1;
  int64_t file_size = 0;
  int64_t modified_micros = 0;
};

/// What input_file_name() and its two companions describe on this thread.
InputBlock CurrentInputBlock();

/// The fields of _metadata that are the same for all rows of a block, and their values for the current one.
DataType InputBlockType();
std::vector<Value> DescribeInputBlock();

/// Makes a block the current one. A scan holds one of these while it pushes a morsel through a pipeline, so rows that
/// have been aggregated, sorted or cached have no file.
class ScopedInputBlock {
 public:
  explicit ScopedInputBlock(InputBlock block);
  ScopedInputBlock(const ScopedInputBlock&) = delete;
  ScopedInputBlock& operator=(const ScopedInputBlock&) = delete;
  ~ScopedInputBlock();

 private:
  InputBlock outer_;
};

}  // namespace firesteel::core
