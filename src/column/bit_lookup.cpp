#include "column/bit_lookup.h"

#include <algorithm>
#include <array>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "column/bit_lookup.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using WordLanes = hn::CappedTag<uint32_t, 16>;
using Words = hn::Vec<WordLanes>;
constexpr WordLanes kWords;
constexpr size_t kLanes = hn::MaxLanes(kWords);

HWY_INLINE hn::Mask<WordLanes> IsSet(Words words, Words bits) {
  return hn::TestBit(hn::Shr(words, hn::And(bits, hn::Set(kWords, 31))), hn::Set(kWords, 1));
}

HWY_INLINE Words Fetch(const uint32_t* words, Words places) {
  return hn::GatherIndex(kWords, words, hn::BitCast(hn::RebindToSigned<WordLanes>(), places));
}

/// A bitmap of up to `kPairs` pairs of vectors, which stays in registers.
template <size_t kPairs>
class SmallBitmap {
 public:
  static constexpr size_t kMostWords = 2 * kPairs * kLanes;

  explicit SmallBitmap(std::span<const uint32_t> words) {
    for (size_t i = 0; i < 2 * kPairs; ++i)
      parts_[i] = hn::LoadU(kWords, words.data() + std::min(i * kLanes, words.size()));
  }

  HWY_INLINE Words operator()(Words places) const {
    const auto in_pair = hn::IndicesFromVec(kWords, hn::And(places, hn::Set(kWords, (2 * kLanes) - 1)));
    Words words = hn::TwoTablesLookupLanes(kWords, parts_[0], parts_[1], in_pair);
#pragma unroll
    for (size_t pair = 1; pair < kPairs; ++pair) {
      words = hn::IfThenElse(hn::Lt(places, hn::Set(kWords, 2 * pair * kLanes)), words,
                             hn::TwoTablesLookupLanes(kWords, parts_[2 * pair], parts_[(2 * pair) + 1], in_pair));
    }
    return words;
  }

 private:
  std::array<Words, 2 * kPairs> parts_;
};

template <typename WordsAt>
size_t CompressRows(const WordsAt words_at, const Selection& indices, uint32_t* rows) {
  const uint32_t* const bits = indices.data();
  const size_t size = indices.size();
  size_t count = 0;
  const auto add = [&](size_t row, hn::Mask<WordLanes> exists) HWY_ATTR {
    const Words bit = hn::IfThenElseZero(exists, hn::LoadU(kWords, bits + row));
    const auto passes = hn::And(exists, IsSet(words_at(hn::ShiftRight<5>(bit)), bit));
    hn::StoreU(hn::Compress(hn::Iota(kWords, static_cast<uint32_t>(row)), passes), kWords, rows + count);
    count += hn::CountTrue(kWords, passes);
  };
  size_t row = 0;
  for (; row + kLanes <= size; row += kLanes) add(row, hn::FirstN(kWords, kLanes));
  add(row, hn::FirstN(kWords, size - row));
  return count;
}

size_t FindRowsWithBitSet(std::span<const uint32_t> words, const Selection& indices, uint32_t* rows) {
  if (words.size() <= SmallBitmap<1>::kMostWords) return CompressRows(SmallBitmap<1>(words), indices, rows);
  if (words.size() <= SmallBitmap<4>::kMostWords) return CompressRows(SmallBitmap<4>(words), indices, rows);
  return CompressRows([words](Words places) HWY_ATTR { return Fetch(words.data(), places); }, indices, rows);
}

void TestBitsOf(const char* bytes, int64_t min, uint32_t outside, const Vector& values, uint8_t* flags) {
  constexpr size_t kRowsAtOnce = 256;
  const hn::Rebind<uint8_t, WordLanes> narrow;
  std::array<uint32_t, kRowsAtOnce> bits{};
  for (size_t first = 0; first < values.size(); first += kRowsAtOnce) {
    const size_t count = std::min(kRowsAtOnce, values.size() - first);
    VisitIntegerType(values.type().physical(), [&]<typename T> HWY_ATTR {
      std::transform(values.values<T>() + first, values.values<T>() + first + count, bits.begin(), [=](int64_t value) {
        return std::min<uint64_t>(static_cast<uint64_t>(value) - static_cast<uint64_t>(min), outside);
      });
    });
    for (size_t row = 0; row < count; row += kLanes) {
      const Words bit = hn::LoadU(kWords, &bits[row]);
      const auto passes = IsSet(Fetch(reinterpret_cast<const uint32_t*>(bytes), hn::ShiftRight<5>(bit)), bit);
      hn::StoreU(hn::TruncateTo(narrow, hn::IfThenElseZero(passes, hn::Set(kWords, 1))), narrow, flags + first + row);
    }
  }
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(FindRowsWithBitSet);
HWY_EXPORT(TestBitsOf);

Selection RowsWithBitSet(std::span<const uint32_t> words, const Selection& indices) {
  Buffer rows = Buffer::Allocate<uint32_t>(indices.size());
  const size_t count = HWY_DYNAMIC_DISPATCH(FindRowsWithBitSet)(words, indices, rows.mutable_data<uint32_t>());
  return {std::move(rows), count};
}

void TestBits(const char* words, int64_t min, uint32_t outside, const Vector& values, uint8_t* flags) {
  HWY_DYNAMIC_DISPATCH(TestBitsOf)(words, min, outside, values, flags);
}

}  // namespace firesteel::core
#endif
