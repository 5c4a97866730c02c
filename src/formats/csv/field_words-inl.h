// Works on the fields of several rows at once, with a 64-bit lane for each. Highway includes this once for each target.
#if defined(FIRESTEEL_FIELD_WORDS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef FIRESTEEL_FIELD_WORDS_INL
#undef FIRESTEEL_FIELD_WORDS_INL
#else
#define FIRESTEEL_FIELD_WORDS_INL
#endif

#include <hwy/highway.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "formats/csv/field_column.h"

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::csv::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<uint64_t>;
constexpr WordTag kWords;
constexpr hn::RebindToSigned<WordTag> kLongs;
constexpr hn::RebindToFloat<WordTag> kDoubles;
constexpr hn::Repartition<uint8_t, WordTag> kBytes;
constexpr hn::Repartition<uint32_t, WordTag> kHalves;
using Words = hn::Vec<WordTag>;
using Longs = hn::Vec<decltype(kLongs)>;
using Doubles = hn::Vec<decltype(kDoubles)>;
using Flags = hn::Mask<WordTag>;

constexpr size_t kLanes = hn::MaxLanes(kWords);
constexpr uint32_t kWordBytes = 8;
constexpr uint64_t kZeros = 0x3030'3030'3030'3030;
constexpr uint64_t kNines = 0x0909'0909'0909'0909;

HWY_INLINE Words All(uint64_t value) { return hn::Set(kWords, value); }
HWY_INLINE Flags IsSet(Words words) { return hn::Ne(words, hn::Zero(kWords)); }
HWY_INLINE Words Multiply32(Words left, Words right) {
  return hn::MulEven(hn::BitCast(kHalves, left), hn::BitCast(kHalves, right));
}

/// Not zero where a byte of `digits` is above the same byte of `largest`.
HWY_INLINE Words Excess(Words digits, Words largest) {
  return hn::BitCast(kWords, hn::SaturatedSub(hn::BitCast(kBytes, digits), hn::BitCast(kBytes, largest)));
}

/// The number that eight digits spell: pairs, then fours, then all.
HWY_INLINE Words CombineDigits(Words digits) {
  const hn::Repartition<int8_t, WordTag> bytes;
  const hn::Repartition<int16_t, WordTag> shorts;
  const hn::Repartition<int32_t, WordTag> ints;
  const auto ten_and_one = hn::BitCast(bytes, hn::Set(shorts, 0x010A));
  const auto hundred_and_one = hn::BitCast(shorts, hn::Set(ints, 0x0001'0064));
  const auto pairs = hn::SatWidenMulPairwiseAdd(shorts, hn::BitCast(kBytes, digits), ten_and_one);
  const Words fours = hn::BitCast(kWords, hn::WidenMulPairwiseAdd(ints, pairs, hundred_and_one));
  return hn::Add(Multiply32(fours, All(10'000)), hn::ShiftRight<32>(fours));
}

/// 0xFF in each byte of a word that comes before the last `size`.
HWY_INLINE Words BytesBefore(Words size) {
  const Words half_bits = hn::ShiftLeft<2>(size);  // A single shift by 64 is undefined.
  return hn::Shr(hn::Shr(All(~uint64_t{0}), half_bits), half_bits);
}

/// A vector of the words at `address(lane)`. Separate loads beat gather instructions.
template <typename Tag, typename Address>
HWY_INLINE hn::Vec<Tag> LoadEach(Tag tag, size_t first_lane, const Address& address) {
  constexpr size_t kCount = hn::MaxLanes(Tag());
  if constexpr (kCount == 1) {
    uint64_t word = 0;
    std::memcpy(&word, address(first_lane), sizeof(word));
    return hn::Set(tag, word);
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, LoadEach(half, first_lane + (kCount / 2), address), LoadEach(half, first_lane, address));
  }
}

/// The fields of one vector of rows.
struct Group {
  /// The fence before each field in the low half of its lane, and the one after it in the high half.
  HWY_INLINE Words Fences() const {
    return LoadEach(kWords, 0, [&](size_t lane) HWY_ATTR { return fences + (lane * stride); });
  }

  HWY_INLINE Words Sizes() const {
    const Words pairs = Fences();
    return hn::Sub(hn::Sub(hn::ShiftRight<32>(pairs), hn::And(pairs, All(0xFFFF'FFFF))), All(1));
  }

  /// The word that starts `distance` bytes before the end of each field.
  HWY_INLINE Words WordsBefore(size_t distance) const {
    return LoadEach(kWords, 0, [&](size_t lane) HWY_ATTR { return text - distance + fences[(lane * stride) + 1]; });
  }

  /// The word that starts `distance` bytes after the start of each field.
  HWY_INLINE Words WordsFrom(ptrdiff_t distance) const {
    return LoadEach(kWords, 0, [&](size_t lane) HWY_ATTR { return text + distance + 1 + fences[lane * stride]; });
  }

  const char* text;
  const uint32_t* fences;
  size_t stride;
};

using PaddedFences = std::array<uint32_t, 2 * kLanes>;

/// Steps through a column, a vector of rows at a time.
class GroupCursor {
 public:
  HWY_INLINE explicit GroupCursor(const FieldColumn& fields)
      : group_{fields.text->data(), fields.fences, fields.stride}, rows_(fields.size) {}

  HWY_INLINE size_t row() const { return row_; }
  HWY_INLINE bool HasMore() const { return row_ < rows_; }
  HWY_INLINE bool HasWholeGroup() const { return row_ + kLanes <= rows_; }

  /// Requires a whole group.
  HWY_INLINE const Group& group() const { return group_; }

  /// The last row fills the last group. Call it once for each.
  HWY_INLINE const Group& PaddedGroup(PaddedFences& room) {
    if (HWY_LIKELY(HasWholeGroup())) return group_;
    for (size_t lane = 0; lane < kLanes; ++lane) {
      std::copy_n(group_.fences + (std::min(lane, rows_ - 1 - row_) * group_.stride), 2, &room[2 * lane]);
    }
    group_ = {group_.text, room.data(), 2};
    return group_;
  }

  HWY_INLINE void Advance() {
    row_ += kLanes;
    group_.fences += kLanes * group_.stride;
  }

 private:
  Group group_;
  size_t rows_;
  size_t row_ = 0;
};

/// Lists the rows that are left to an exact parser. It makes no calls, so a loop's constants stay in registers.
class Decliner {
 public:
  HWY_INLINE Decliner(const FieldColumn& fields, RowList& declined) : declined_(declined), rows_(fields.size) {
    declined.resize(rows_ + kLanes);
    next_ = declined.data();
  }

  HWY_INLINE void KeepOnly(Flags accepted, size_t first_row) {
    for (uint64_t lanes = hn::BitsFromMask(kWords, hn::Not(accepted)); HWY_UNLIKELY(lanes != 0); lanes &= lanes - 1) {
      *next_++ = static_cast<uint32_t>(first_row + hwy::Num0BitsBelowLS1Bit_Nonzero64(lanes));
    }
  }

  HWY_INLINE void Finish() {
    declined_.resize(static_cast<size_t>(std::lower_bound(declined_.data(), next_, rows_) - declined_.data()));
  }

 private:
  RowList& declined_;
  size_t rows_;
  uint32_t* next_ = nullptr;
};

}  // namespace firesteel::core::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
