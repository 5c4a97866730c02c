#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <type_traits>

#include "base/error.h"
#include "base/int128.h"
#include "column/data_type.h"

// What one row of a flat vector holds.
namespace firesteel::core {

/// A string in 16 bytes. Up to 12 bytes are held inline, zero-padded; a longer string keeps its first four and points
/// to the whole, which the vector keeps alive.
class StringRef {
 public:
  static constexpr size_t kInlineSize = 12;
  static constexpr size_t kPrefixSize = 4;

  /// Uninitialised, so that arrays of them cost nothing. StringRef{} is the empty string.
  StringRef() = default;

  explicit StringRef(std::string_view text) : size_(static_cast<uint32_t>(text.size())), bytes_{} {
    if (text.size() <= kInlineSize) {
      std::copy_n(text.data(), text.size(), bytes_);
    } else {
      const char* pointer = text.data();
      std::memcpy(bytes_, pointer, kPrefixSize);
      std::memcpy(bytes_ + kPrefixSize, static_cast<const void*>(&pointer), sizeof(pointer));
    }
  }

  /// The same without a variable-length copy, for text that is followed by at least 16 readable bytes.
  static StringRef FromPadded(const char* text, size_t size) {
    if (size > kInlineSize) return StringRef({text, size});
    UInt128 bytes = 0;
    std::memcpy(&bytes, text, sizeof(bytes));
    bytes &= (UInt128{1} << (size * 8)) - 1;
    return std::bit_cast<StringRef>((bytes << 32U) | size);
  }

  size_t size() const { return size_; }
  bool is_inline() const { return size_ <= kInlineSize; }

  /// A short string's bytes are inside this object, so the view must not outlive it.
  std::string_view view() const& {
    if (is_inline()) return {bytes_, size_};
    const char* pointer = nullptr;
    std::memcpy(static_cast<void*>(&pointer), bytes_ + kPrefixSize, sizeof(pointer));
    return {pointer, size_};
  }
  std::string_view view() const&& = delete;

  bool operator==(const StringRef& other) const {
    const auto mine = std::bit_cast<UInt128>(*this);
    const auto theirs = std::bit_cast<UInt128>(other);
    if (static_cast<uint64_t>(mine) != static_cast<uint64_t>(theirs)) return false;
    return mine == theirs || (!is_inline() && view() == other.view());
  }

  /// The first four bytes as a number that sorts as they do.
  uint32_t prefix() const {
    uint32_t word = 0;
    std::memcpy(&word, bytes_, sizeof(word));
    return std::byteswap(word);
  }

 private:
  alignas(8) uint32_t size_;
  char bytes_[kInlineSize];
};
static_assert(sizeof(StringRef) == 16);

/// The rows of the child vector that one array or map holds.
struct ListEntry {
  uint32_t offset;
  uint32_t size;
};

struct CalendarInterval {
  int32_t months = 0;
  int32_t days = 0;
  int64_t microseconds = 0;

  Int128 Pack() const { return std::bit_cast<Int128>(*this); }
  static CalendarInterval Unpack(Int128 packed) { return std::bit_cast<CalendarInterval>(packed); }
};

/// Calls `visit.template operator()<T>()` with the slot type of a number or string: `[&]<typename T> { ... }`.
template <typename Visitor>
decltype(auto) VisitScalarType(PhysicalType type, Visitor&& visit) {
  switch (type) {
    case PhysicalType::kInt8:
      return visit.template operator()<int8_t>();
    case PhysicalType::kInt16:
      return visit.template operator()<int16_t>();
    case PhysicalType::kInt32:
      return visit.template operator()<int32_t>();
    case PhysicalType::kInt64:
      return visit.template operator()<int64_t>();
    case PhysicalType::kInt128:
      return visit.template operator()<Int128>();
    case PhysicalType::kFloat:
      return visit.template operator()<float>();
    case PhysicalType::kDouble:
      return visit.template operator()<double>();
    case PhysicalType::kString:
      return visit.template operator()<StringRef>();
    default:
      FailInternally("a nested type has no scalar slot");
  }
}

/// The same for types stored in an integer of up to 64 bits.
template <typename Visitor>
decltype(auto) VisitIntegerType(PhysicalType type, Visitor&& visit) {
  switch (type) {
    case PhysicalType::kInt8:
      return visit.template operator()<int8_t>();
    case PhysicalType::kInt16:
      return visit.template operator()<int16_t>();
    case PhysicalType::kInt32:
      return visit.template operator()<int32_t>();
    case PhysicalType::kInt64:
      return visit.template operator()<int64_t>();
    default:
      FailInternally("the type is stored as an integer");
  }
}

}  // namespace firesteel::core
