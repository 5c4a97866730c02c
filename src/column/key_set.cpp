#include "column/key_set.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "base/hash.h"
#include "column/bit_lookup.h"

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

uint64_t BitOf(uint64_t number) { return uint64_t{1} << (number % kWordBits); }

// Each gives the function that finds a value's Place.

auto BitmapLayout(const KeySet& set) {
  return
      [min = set.min](int64_t value) { return Place{Distance(min, value) / kWordBits, BitOf(Distance(min, value))}; };
}

auto BloomLayout(const KeySet& set) {
  return [words = set.bits.size() / sizeof(uint64_t)](int64_t value) {
    const uint64_t hash = HashInteger(static_cast<uint64_t>(value));
    return Place{((hash >> 32U) * words) >> 32U, BitOf(hash >> 14U) | BitOf(hash >> 20U) | BitOf(hash >> 26U)};
  };
}

template <typename Use>
void WithIntegers(const Vector& flat, Use use) {
  VisitIntegerType(flat.type().physical(), [&]<typename T> { use(std::span(flat.values<T>(), flat.size())); });
}

/// The words are fetched in a loop of their own, so that more of their misses overlap.
template <typename T>
void TestBloomFilter(const KeySet& set, std::span<const T> numbers, uint8_t* __restrict passes) {
  constexpr size_t kRowsAtOnce = 64;
  const auto place_of = BloomLayout(set);
  const char* const words = set.bits.data();
  std::array<Place, kRowsAtOnce> places;
  for (size_t first = 0; first < numbers.size(); first += kRowsAtOnce) {
    const size_t count = std::min(kRowsAtOnce, numbers.size() - first);
    for (size_t row = 0; row < count; ++row) {
      places[row] = place_of(numbers[first + row]);
      __builtin_prefetch(words + (places[row].word * sizeof(uint64_t)));
    }
    for (const Place& place : std::span(places).first(count))
      *passes++ = (~WordAt(words, place.word) & place.mask) == 0 ? 1 : 0;
  }
}

template <typename Layout>
void AddKeys(const Vector& flat, Layout place_of, char* bits) {
  const uint8_t* nulls = flat.nulls();
  WithIntegers(flat, [&](auto keys) {
    for (size_t row = 0; row < keys.size(); ++row) {
      if (nulls != nullptr && nulls[row] != 0) continue;
      const Place place = place_of(keys[row]);
      const uint64_t word = WordAt(bits, place.word) | place.mask;
      std::memcpy(bits + (place.word * sizeof(word)), &word, sizeof(word));
    }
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
  for (const Vector& part : keys) {
    if (set.is_exact) {
      AddKeys(part.Flatten(), BitmapLayout(set), set.bits.data());
    } else {
      AddKeys(part.Flatten(), BloomLayout(set), set.bits.data());
    }
  }
  return set;
}

void KeySet::Test(const Vector& values, uint8_t* passes) const {
  if (is_exact) {
    TestBits(bits.data(), min, static_cast<uint32_t>(Distance(min, max) + 1), values, passes);
  } else {
    WithIntegers(values, [&](auto numbers) { TestBloomFilter(*this, numbers, passes); });
  }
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
