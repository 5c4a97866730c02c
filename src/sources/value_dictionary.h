#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>
#include <span>

#include "base/hash.h"
#include "column/string_heap.h"

namespace firesteel::core {

/// Numbers the distinct values of a part of a column that is being written.
/// Unlike SQL, it tells the two zeros and the NaNs apart.
template <typename T, typename Index>
class ValueDictionary {
 public:
  static constexpr size_t kMostEntries = size_t{1} << std::min(std::numeric_limits<Index>::digits, 31);

  std::span<const T> entries() const { return entries_; }
  size_t bytes() const { return bytes_; }

  /// Fills `indices`. False if that would take too many entries, or entries of more than `most_bytes` in all.
  bool Encode(std::span<const T> values, size_t most_bytes, Index* indices) {
    for (const T& value : values) {
      uint32_t* slot = &SlotOf(value);
      if (*slot == kEmpty) [[unlikely]] {
        if (!Add(value, most_bytes)) return false;
        slot = &SlotOf(value);
      }
      *indices++ = static_cast<Index>(*slot);
    }
    return true;
  }

 private:
  static constexpr uint32_t kEmpty = kMostEntries;
  static constexpr size_t kSlotsForEachEntry = 4;  ///< A collision is a mispredicted branch.
  static constexpr bool kHasStrings = std::is_same_v<T, StringRef>;

  static uint64_t Hash(const T& value) {
    if constexpr (kHasStrings) {
      if (!value.is_inline()) return HashBytes(value.view());
    }
    std::array<uint64_t, 2> words{};
    std::memcpy(words.data(), &value, sizeof(T));
    return HashInteger(sizeof(T) > sizeof(uint64_t) ? HashInteger(words[1]) + words[0] : words[0]);
  }

  static bool AreSame(const T& left, const T& right) {
    if constexpr (std::is_floating_point_v<T>) {
      using Bits = std::conditional_t<sizeof(T) == sizeof(uint32_t), uint32_t, uint64_t>;
      return std::bit_cast<Bits>(left) == std::bit_cast<Bits>(right);
    } else {
      return left == right;
    }
  }

  uint32_t& SlotOf(const T& value) {
    for (size_t place = Hash(value) >> 32U;; ++place) {
      uint32_t& slot = slots_[place & (slots_.size() - 1)];
      if (slot == kEmpty || AreSame(entries_[slot], value)) return slot;
    }
  }

  [[gnu::noinline]] bool Add(T value, size_t most_bytes) {
    bytes_ += sizeof(T);
    if constexpr (kHasStrings) bytes_ += value.size();
    if (entries_.size() == kMostEntries || bytes_ > most_bytes) return false;
    if constexpr (kHasStrings) value = heap_.Add(value.view());
    SlotOf(value) = static_cast<uint32_t>(entries_.size());
    entries_.push_back(value);
    if (entries_.size() * kSlotsForEachEntry > slots_.size()) {
      slots_.assign(2 * slots_.size(), kEmpty);
      for (uint32_t entry = 0; entry < entries_.size(); ++entry) SlotOf(entries_[entry]) = entry;
    }
    return true;
  }

  BudgetVector<uint32_t> slots_ = BudgetVector<uint32_t>(128, kEmpty);
  BudgetVector<T> entries_;
  StringHeap heap_;
  size_t bytes_ = 0;
};

}  // namespace firesteel::core
