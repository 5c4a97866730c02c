#pragma once

#include <cstdint>
#include <string_view>

namespace firesteel::core {

/// While one exists, input_file_name() and its two companions describe this block on this thread. A scan holds one
/// while it pushes a morsel through a pipeline, so rows that have been aggregated, sorted or cached have no file.
class InputBlock {
 public:
  /// `path` is absolute, and outlives this.
  InputBlock(std::string_view path, uint64_t start, uint64_t length);
  InputBlock(const InputBlock&) = delete;
  InputBlock& operator=(const InputBlock&) = delete;
  ~InputBlock();

  std::string_view path() const { return path_; }
  int64_t start() const { return static_cast<int64_t>(start_); }
  int64_t length() const { return static_cast<int64_t>(length_); }

 private:
  std::string_view path_;
  uint64_t start_;
  uint64_t length_;
  const InputBlock* outer_;
};

}  // namespace firesteel::core
