#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>

#include "base/memory.h"
#include "column/vector.h"

namespace firesteel::core {

/// The text of a batch, as an encoder builds it.
class TextOutput {
 public:
  size_t size() const { return size_; }
  std::string_view view() const { return {bytes_.data(), size_}; }
  const Buffer& buffer() const { return bytes_; }

  /// Room for `bytes` more, and the budget's padding. Call Commit with the end of what was written.
  char* Reserve(size_t bytes) {
    if (bytes_.size() - size_ < bytes) Grow(bytes);
    return bytes_.mutable_data() + size_;
  }
  void Commit(const char* end) { size_ = static_cast<size_t>(end - bytes_.data()); }

  void Append(std::string_view text) { Commit(std::ranges::copy(text, Reserve(text.size())).out); }
  void Append(char byte) {
    *Reserve(1) = byte;
    ++size_;
  }

  /// Keeps the first `size` bytes.
  void Truncate(size_t size) { size_ = size; }

 private:
  void Grow(size_t bytes);

  Buffer bytes_ = Buffer::Allocate(0);
  size_t size_ = 0;
};

/// Strings that point into `text`. Each runs from the end before it to its own, less the last `dropped` bytes.
Vector SliceText(const TextOutput& text, std::span<const size_t> ends, size_t dropped = 0);

}  // namespace firesteel::core
