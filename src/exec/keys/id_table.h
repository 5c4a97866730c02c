#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <utility>

#include "base/hash.h"
#include "base/memory.h"

namespace firesteel::core {

/// The id of a key that is not there.
inline constexpr uint32_t kNoId = std::numeric_limits<uint32_t>::max();

inline size_t CountMissing(std::span<const uint32_t> ids) {
  uint32_t missing = 0;
  for (const uint32_t id : ids) missing += id == kNoId ? 1 : 0;
  return missing;
}

/// An open-addressing table from 64-bit words to ids. A word is the key itself, or the hash of a longer key; then
/// `is_key(row, id)` says whether the row's key is the one with that id.
class IdTable {
 public:
  /// Writes each word's id, calling `new_id(row)` for a key that is not yet there.
  template <typename IsKey, typename NewId>
  void Insert(std::span<const uint64_t> words, uint32_t* ids, IsKey is_key, NewId new_id) {
    Reserve(size_ + words.size());
    const View view(*this);
    for (size_t row = 0; row < words.size(); ++row) {
      Slot& slot = slots_[view.Locate(words, row, is_key)];
      if (slot.id == kNoId) {
        slot = {words[row], new_id(row)};
        ++size_;
      }
      ids[row] = slot.id;
    }
  }

  template <typename IsKey>
  void Find(std::span<const uint64_t> words, uint32_t* ids, IsKey is_key) const {
    const View view(*this);
    for (size_t row = 0; row < words.size(); ++row) ids[row] = slots_[view.Locate(words, row, is_key)].id;
  }

  /// Makes room for this many keys.
  void Reserve(size_t keys) {
    if (2 * keys <= slots_.size()) return;
    // Moving a key costs as much as adding it, so a table that is still small grows in larger steps.
    const size_t wanted = std::bit_ceil(2 * keys);
    const size_t size = size_ > 0 && wanted < kSmallTable ? 2 * wanted : wanted;
    BudgetVector<Slot> old = std::exchange(slots_, BudgetVector<Slot>(size));
    size_t used = 0;
    for (const Slot slot : old) {  // Without a branch, which would be mispredicted half the time.
      old[used] = slot;
      used += slot.id != kNoId ? 1 : 0;
    }
    const View view(*this);
    for (const Slot& slot : std::span(old).first(used)) {
      slots_[view.Locate({&slot.word, 1}, 0, [](size_t, uint32_t) { return false; })] = slot;
    }
  }

  /// For words that are the keys themselves.
  static constexpr auto kWordIsKey = [](size_t /*row*/, uint32_t /*id*/) { return true; };

 private:
  static constexpr size_t kSmallTable = size_t{1} << 17U;

  struct Slot {
    uint64_t word = 0;
    uint32_t id = kNoId;
  };

  /// The table's geometry in local variables, which writes to ids cannot alias.
  class View {
   public:
    explicit View(const IdTable& table)
        : slots_(table.slots_.data()), mask_(table.slots_.size() - 1), shift_(std::countl_zero(mask_)) {}

    /// The slot that holds the row's key, or the empty one where it belongs.
    template <typename IsKey>
    size_t Locate(std::span<const uint64_t> words, size_t row, IsKey is_key) const {
      if (mask_ >= kCachedSlots && row + kPrefetchDistance < words.size()) {
        __builtin_prefetch(slots_ + Home(words[row + kPrefetchDistance]));
      }
      const uint64_t word = words[row];
      size_t place = Home(word);
      while (slots_[place].id != kNoId && (slots_[place].word != word || !is_key(row, slots_[place].id))) {
        place = (place + 1) & mask_;
      }
      return place;
    }

   private:
    static constexpr size_t kCachedSlots = size_t{1} << 15U;
    static constexpr size_t kPrefetchDistance = 24;

    // The high bits, so that growing the table moves its slots in order.
    size_t Home(uint64_t word) const { return HashInteger(word) >> shift_; }

    const Slot* slots_;
    size_t mask_;
    int shift_;
  };

  BudgetVector<Slot> slots_ = BudgetVector<Slot>(2);
  size_t size_ = 0;
};

}  // namespace firesteel::core
