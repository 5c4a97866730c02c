#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "sources/module_support.h"

// Levels and dictionary indices are stored as runs: of one repeated number, or of numbers packed from the lowest bit
// on.
namespace firesteel::core::parquet_files {

/// A run of packed numbers holds a multiple of this many.
inline constexpr size_t kPackedGroup = 8;

/// Some consecutive numbers of one run.
struct RunPart {
  size_t count = 0;
  const uint8_t* packed = nullptr;  ///< nullptr in a run of one value.
  size_t first_bit = 0;
  uint32_t repeated = 0;

  /// At least 57 packed bits, from `bit` after the part's first on.
  uint64_t BitsFrom(size_t bit) const {
    uint64_t word = 0;
    std::memcpy(&word, packed + ((first_bit + bit) / 8), sizeof(word));
    return word >> ((first_bit + bit) % 8);
  }
};

/// Runs are often a dozen numbers long, so all of this is inline, and hot loops keep a copy in registers.
class RunReader {
 public:
  RunReader() = default;

  /// `bytes` must be padded as a Buffer is. `width` is at most 32.
  RunReader(std::span<const uint8_t> bytes, size_t width)
      : next_(bytes.data()), end_(next_ + bytes.size()), width_(width) {}

  size_t width() const { return width_; }

  /// Up to `most` numbers, and perhaps none. Throws if the bytes have ended.
  [[gnu::always_inline]] RunPart Take(size_t most) {
    if (rest_.count == 0) StartRun();
    RunPart part = rest_;
    part.count = std::min(most, rest_.count);
    rest_.count -= part.count;
    rest_.first_bit += part.count * width_;
    return part;
  }

 private:
  [[noreturn]] static void FailTooShort() { FailCorrupt("a page's levels or dictionary indices end early"); }

  [[gnu::always_inline]] void StartRun() {
    uint64_t header = 0;
    for (size_t shift = 0;; shift += 7) {
      if (next_ == end_ || shift > 32) FailTooShort();
      header |= uint64_t{*next_ & 0x7FU} << shift;
      if (*next_++ < 0x80) break;
    }
    const auto bytes_left = static_cast<size_t>(end_ - next_);
    if (header % 2 == 1) {
      const size_t bytes = header / 2 * width_;
      // Some writers leave out the unused end of the last group.
      rest_ = {.count = bytes <= bytes_left ? header / 2 * kPackedGroup : bytes_left * 8 / width_, .packed = next_};
      next_ += std::min(bytes, bytes_left);
      return;
    }
    const size_t bytes = (width_ + 7) / 8;
    if (bytes > bytes_left) FailTooShort();
    uint32_t word = 0;
    std::memcpy(&word, next_, sizeof(word));
    rest_ = {.count = header / 2, .repeated = static_cast<uint32_t>(word & ((uint64_t{1} << (8 * bytes)) - 1))};
    next_ += bytes;
  }

  const uint8_t* next_ = nullptr;
  const uint8_t* end_ = nullptr;
  size_t width_ = 0;
  RunPart rest_;
};

}  // namespace firesteel::core::parquet_files
