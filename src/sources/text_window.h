#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/memory.h"
#include "sources/text_file.h"

namespace firesteel::core {

/// A stretch of a file in memory, which vectors of strings may point into. The memory is reused unless they still do.
///
/// An offset counts from the start of the file, and a place from the start of the buffer. A line feed follows the text.
class TextWindow {
 public:
  /// The readable bytes before the text, so that a word can be loaded from the end of any field.
  static constexpr uint32_t kFrontPadding = 64;
  static constexpr size_t kMaxBytes = size_t{1} << 30U;

  /// Reads the bytes [begin, end), or as many as the file has. There are at most kMaxBytes.
  void Load(const TextFile& file, uint64_t begin, uint64_t end);

  uint64_t begin() const { return begin_; }
  uint64_t end() const { return end_; }
  bool ends_file() const { return ends_file_; }
  const Buffer& buffer() const { return buffer_; }

  uint32_t PlaceOf(uint64_t offset) const { return static_cast<uint32_t>(offset - begin_) + kFrontPadding; }
  uint64_t OffsetOf(uint32_t place) const { return begin_ + place - kFrontPadding; }
  std::string_view Between(uint64_t begin, uint64_t end) const {
    return {buffer_.data() + PlaceOf(begin), end - begin};
  }
  std::string_view From(uint64_t offset) const { return Between(offset, end_); }

  /// The offset of the first byte in [begin, end) that is not UTF-8.
  std::optional<uint64_t> FindNonUtf8(uint64_t begin, uint64_t end) const;

  /// Makes room for `bytes` more in the stash, which follows the text and holds values that are not spelled as they
  /// read. Places stay valid, but views do not.
  void ReserveStash(size_t bytes);
  char* stash_end() { return buffer_.mutable_data() + used_; }

  /// Keeps what was written at stash_end(), and returns its place.
  uint32_t CommitStash(size_t bytes) { return static_cast<uint32_t>(std::exchange(used_, used_ + bytes)); }

 private:
  Buffer buffer_;
  size_t used_ = 0;
  uint64_t begin_ = 0;
  uint64_t end_ = 0;
  bool ends_file_ = false;
};

}  // namespace firesteel::core
