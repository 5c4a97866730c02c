#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "base/memory.h"
#include "column/slots.h"

namespace firesteel::core {

/// Holds the bytes of long strings at addresses that never change.
class StringHeap {
 public:
  /// The longest string or binary value, as in Spark.
  static constexpr size_t kMaxStringSize = (size_t{1} << 31U) - 1;

  /// Copies `text`, unless it fits inline.
  StringRef Add(std::string_view text) {
    if (text.size() <= StringRef::kInlineSize) return StringRef(text);
    char* copy = Allocate(text.size());
    std::memcpy(copy, text.data(), text.size());
    return StringRef({copy, text.size()});
  }

  /// Room for a string that the caller writes in place. Throws past kMaxStringSize.
  char* Allocate(size_t size) {
    if (size > remaining_) AddBlock(size);
    remaining_ -= size;
    return std::exchange(next_, next_ + size);
  }

  /// For Vector::Strings.
  const std::vector<Buffer>& blocks() const { return blocks_; }

 private:
  void AddBlock(size_t at_least);

  std::vector<Buffer> blocks_;
  char* next_ = nullptr;
  size_t remaining_ = 0;
};

}  // namespace firesteel::core
