#include "column/key_set.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/hash.h"

namespace firesteel::core {
namespace {

constexpr size_t kWordBits = 64;

// A bitmap is the faster to test, and can rule out pages, so it may be much the larger.
constexpr uint64_t kSmallBitmap = uint64_t{1} << 23U;
constexpr uint64_t kLargestBitmap = uint64_t{1} << 27U;
constexpr uint64_t kBitmapBitsPerKey = 4096;
constexpr size_t kBloomBitsPerKey = 12;

uint64_t WordAt(const char* bits, size_t index) {
  uint64_t word = 0;
  std::memcpy(&word, bits + (index * sizeof(word)), sizeof(word));
  return word;
}

uint64_t Distance(int64_t from, int64_t to) { return static_cast<uint64_t>(to) - static_cast<uint64_t>(from); }

/// The bits of one word that stand for a value.
struct Place {
  size_t word;
  uint64_t mask;
};

/// Calls `use` with the function that gives each value's Place.
template <typename Use>
void WithLayout(const KeySet& set, Use use) {
  constexpr auto kBit = [](uint64_t number) { return uint64_t{1} << (number % kWordBits); };
  if (set.is_exact) {
    use([min = set.min, outside = Distance(set.min, set.max) + 1, kBit](int64_t value) {
      const uint64_t offset = std::min(Distance(min, value), outside);
      return Place{offset / kWordBits, kBit(offset)};
    });
    return;
  }
  use([words = set.bits.size() / sizeof(uint64_t), kBit](int64_t value) {
    const uint64_t hash = HashInteger(static_cast<uint64_t>(value));
    return Place{((hash >> 32U) * words) >> 32U, kBit(hash >> 14U) | kBit(hash >> 20U) | kBit(hash >> 26U)};
  });
}

template <typename Use>
void WithIntegers(const Vector& flat, Use use) {
  VisitIntegerType(flat.type().physical(), [&]<typename T> { use(std::span(flat.values<T>(), flat.size())); });
}

void AddKeys(const Vector& flat, KeySet& set) {
  char* bits = set.bits.data();
  const uint8_t* nulls = flat.nulls();
  WithLayout(set, [&](auto place_of) {
    WithIntegers(flat, [&](auto keys) {
      for (size_t row = 0; row < keys.size(); ++row) {
        if (nulls != nullptr && nulls[row] != 0) continue;
        const Place place = place_of(keys[row]);
        const uint64_t word = WordAt(bits, place.word) | place.mask;
        std::memcpy(bits + (place.word * sizeof(word)), &word, sizeof(word));
      }
    });
  });
}

}  // namespace

std::optional<KeySet> KeySet::Of(std::span<const Vector> keys) {
  KeySet set{.min = INT64_MAX, .max = INT64_MIN};
  size_t count = 0;
  for (const Vector& part : keys) {
    count += part.size();
    if (const std::optional<Bounds> bounds = FindBounds(part)) {
      set.min = std::min(set.min, bounds->min);
      set.max = std::max(set.max, bounds->max);
    }
  }
  if (set.min > set.max) return std::nullopt;

  const uint64_t span = Distance(set.min, set.max);
  set.is_exact = span < std::clamp(count * kBitmapBitsPerKey, kSmallBitmap, kLargestBitmap);
  const size_t bit_count = set.is_exact ? span + 1 : count * kBloomBitsPerKey;
  set.bits.assign(((bit_count / kWordBits) + 1) * sizeof(uint64_t), '\0');
  for (const Vector& part : keys) AddKeys(part.Flatten(), set);
  return set;
}

void KeySet::Test(const Vector& values, uint8_t* passes) const {
  WithLayout(*this, [&](auto place_of) {
    WithIntegers(values, [place_of, words = bits.data(), passes](auto numbers) {
      uint8_t* __restrict verdict = passes;
      for (const int64_t number : numbers) {
        const Place place = place_of(number);
        *verdict++ = (WordAt(words, place.word) & place.mask) == place.mask ? 1 : 0;
      }
    });
  });
  if (const uint8_t* nulls = values.nulls()) {
    std::transform(passes, passes + values.size(), nulls, passes,
                   [](uint8_t passed, uint8_t is_null) { return passed & (is_null ^ 1U); });
  }
}

bool KeySet::Overlaps(const Bounds& bounds) const {
  if (bounds.max < min || bounds.min > max) return false;
  if (!is_exact) return true;
  const size_t last = Distance(min, std::min(bounds.max, max)) / kWordBits;
  for (size_t word = Distance(min, std::max(bounds.min, min)) / kWordBits; word <= last; ++word) {
    if (WordAt(bits.data(), word) != 0) return true;
  }
  return false;
}

}  // namespace firesteel::core
