#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include "base/memory.h"
#include "sources/module_support.h"

// Avro's primitive encodings.
namespace firesteel::core::avro_files {

inline constexpr size_t kLongestVarint = 10;

/// Never reads past its bytes. Use it within NamingFile.
class ByteReader {
 public:
  explicit ByteReader(std::string_view bytes) : next_(bytes.data()), end_(bytes.data() + bytes.size()) {}

  size_t remaining() const { return static_cast<size_t>(end_ - next_); }

  [[gnu::always_inline]] int64_t Long() {
    // The choices of unions and the sizes of most strings take one byte.
    const uint64_t zigzag = next_ != end_ && (*next_ & 0x80) == 0 ? *next_++ : LongVarint();
    return static_cast<int64_t>((zigzag >> 1U) ^ -(zigzag & 1U));
  }

  /// The number of one of `count` choices.
  size_t Index(size_t count) {
    const auto index = static_cast<uint64_t>(Long());
    if (index >= count) FailCorrupt("a value is none of those that its union or enum has");
    return index;
  }

  std::string_view Take(uint64_t size) {
    if (size > remaining()) FailCorrupt("a value is longer than its block");
    next_ += size;
    return {next_ - size, size};
  }

  std::string_view Bytes() { return Take(static_cast<uint64_t>(Long())); }

  template <typename T>
  T Raw() {
    T value;
    std::memcpy(&value, Take(sizeof(T)).data(), sizeof(T));
    return value;
  }

 private:
  uint64_t LongVarint() {
    uint64_t word = kGoesOn;
    if (remaining() >= sizeof(word)) std::memcpy(&word, next_, sizeof(word));
    if (const uint64_t ends = ~word & kGoesOn; ends != 0) {  // No branch depends on its length.
      next_ += (std::countr_zero(ends) / 8) + 1;
      word &= (ends ^ (ends - 1)) & ~kGoesOn;
      word = (word & 0x007F007F007F007F) | ((word & 0x7F007F007F007F00) >> 1U);
      word = (word & 0x00003FFF00003FFF) | ((word & 0x3FFF00003FFF0000) >> 2U);
      return (word & 0x000000000FFFFFFF) | ((word & 0x0FFFFFFF00000000) >> 4U);
    }
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && next_ != end_; shift += 7) {
      const auto byte = static_cast<uint8_t>(*next_++);
      number |= uint64_t{byte & 0x7FU} << shift;
      if (byte < 0x80U) return number;
    }
    FailCorrupt("a number is cut off or too long");
  }

  /// The bit of each byte that says that another follows.
  static constexpr uint64_t kGoesOn = 0x8080808080808080;

  const char* next_;
  const char* end_;
};

class ByteWriter {
 public:
  std::string_view view() const { return {bytes_.data(), size_}; }
  size_t size() const { return size_; }
  void Clear() { size_ = 0; }

  /// At least `size` bytes to write to. Keep() then says how many of them were used.
  char* Room(size_t size) {
    if (size > bytes_.size() - size_) Grow(size);
    return bytes_.data() + size_;
  }
  void Keep(size_t size) { size_ += size; }

  void Long(int64_t value) {
    char* const out = Room(kLongestVarint);
    uint64_t zigzag = (static_cast<uint64_t>(value) << 1U) ^ static_cast<uint64_t>(value >> 63U);
    size_t size = 0;
    for (; zigzag >= 0x80U; zigzag >>= 7U) out[size++] = static_cast<char>(zigzag | 0x80U);
    out[size] = static_cast<char>(zigzag);
    Keep(size + 1);
  }

  void Append(std::string_view bytes) {
    std::ranges::copy(bytes, Room(bytes.size()));
    Keep(bytes.size());
  }

  void Bytes(std::string_view bytes) {
    Long(static_cast<int64_t>(bytes.size()));
    Append(bytes);
  }

  template <typename T>
  void Raw(T value) {
    std::memcpy(Room(sizeof(T)), &value, sizeof(T));
    Keep(sizeof(T));
  }

 private:
  [[gnu::noinline]] void Grow(size_t more) { bytes_.resize(std::max(2 * bytes_.size(), size_ + more)); }

  BudgetVector<char> bytes_;
  size_t size_ = 0;
};

}  // namespace firesteel::core::avro_files
