#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>

#include "base/memory.h"

namespace firesteel::core {

/// Builds one string at a time in memory that is reused. Throws if a string grows past the longest allowed.
class StringWriter {
 public:
  /// Adds `size` bytes for the caller to write. The pointer is valid until more are added.
  char* Extend(size_t size) {
    if (size > bytes_.size() - size_) Grow(size);
    return bytes_.mutable_data() + std::exchange(size_, size_ + size);
  }
  void Append(std::string_view text) { std::copy_n(text.data(), text.size(), Extend(text.size())); }
  void Append(char byte) { *Extend(1) = byte; }

  /// Keeps the first `size` bytes.
  void Truncate(size_t size) { size_ = size; }

  size_t size() const { return size_; }
  std::string_view view() const { return {bytes_.data(), size_}; }

 private:
  void Grow(size_t more);

  Buffer bytes_;
  size_t size_ = 0;
};

}  // namespace firesteel::core
