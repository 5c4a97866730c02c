#include "formats/number_slots.h"

#include "base/int128.h"
#include "base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/number_slots.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Numbers are taken apart as doubles, which hold 15 digits exactly and can be divided many at a time.
HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint64_t, 8> kWords;
constexpr hn::RebindToSigned<decltype(kWords)> kLongs;
constexpr hn::RebindToFloat<decltype(kWords)> kDoubles;
constexpr size_t kLanes = hn::MaxLanes(kWords);
using Words = hn::Vec<decltype(kWords)>;
using Doubles = hn::Vec<decltype(kDoubles)>;
using Flags = hn::Mask<decltype(kDoubles)>;

constexpr uint64_t kZeros = 0x3030'3030'3030'3030;
constexpr double kFractionUnits = 1e7;

HWY_INLINE Words All(uint64_t value) { return hn::Set(kWords, value); }
HWY_INLINE Doubles Real(double value) { return hn::Set(kDoubles, value); }

/// ToDigitWord, for whole numbers below 1e8.
HWY_INLINE Words ToDigitWords(Doubles numbers) {
  const hn::Repartition<uint32_t, decltype(kWords)> ints;
  const hn::Repartition<uint16_t, decltype(kWords)> shorts;
  const auto times = [&](Words words, uint32_t factor)
                         HWY_ATTR { return hn::MulEven(hn::BitCast(ints, words), hn::Set(ints, factor)); };
  // The sum has the number in its lowest bits.
  const Words values = hn::And(hn::BitCast(kWords, hn::Add(numbers, Real(0x1p52))), All(0xFFFF'FFFF));
  const Words high = hn::ShiftRight<40>(times(values, 109'951'163));
  const auto fours = hn::BitCast(shorts, hn::Or(high, hn::ShiftLeft<32>(hn::Sub(values, times(high, 10'000)))));
  const auto hundreds = hn::ShiftRight<3>(hn::MulHigh(fours, hn::Set(shorts, 5243)));
  const auto rest = hn::BitCast(ints, hn::NegMulAdd(hundreds, hn::Set(shorts, 100), fours));
  const auto pairs = hn::Or(hundreds, hn::BitCast(shorts, hn::ShiftLeft<16>(rest)));
  const auto tens = hn::MulHigh(pairs, hn::Set(shorts, 6554));
  return hn::BitCast(kWords, hn::Or(tens, hn::ShiftLeft<8>(hn::NegMulAdd(tens, hn::Set(shorts, 10), pairs))));
}

struct Parts {
  Doubles whole;
  Words fraction;       ///< A zero and seven decimals, as digits.
  Words fraction_size;  ///< With the point.
  Flags is_negative;
  Flags is_usual;
};

HWY_INLINE void StoreSlots(const Parts& parts, size_t row, NumberSlots& slots) {
  const Doubles whole = hn::IfThenElseZero(parts.is_usual, parts.whole);
  Words high = hn::Zero(kWords);
  Words low;
  Words high_zeros = All(8);
  if (hn::AllTrue(kDoubles, hn::Lt(whole, Real(1e8)))) {
    low = ToDigitWords(whole);
  } else {
    const Doubles quotient = hn::Trunc(hn::Div(whole, Real(1e8)));
    high = ToDigitWords(quotient);
    low = ToDigitWords(hn::NegMulAdd(quotient, Real(1e8), whole));
    high_zeros = hn::ShiftRight<3>(hn::TrailingZeroCount(high));
  }
  const Words low_zeros = hn::ShiftRight<3>(hn::TrailingZeroCount(hn::Or(low, All(uint64_t{1} << 56U))));
  Words begin = hn::Add(high_zeros, hn::IfThenElseZero(hn::Eq(high_zeros, All(8)), low_zeros));
  high = hn::Or(high, All(kZeros));
  low = hn::Or(low, All(kZeros));
  if (!hn::AllFalse(kDoubles, parts.is_negative)) {
    // The last leading zero becomes the sign.
    const auto is_negative = hn::RebindMask(kWords, parts.is_negative);
    begin = hn::Sub(begin, hn::IfThenElseZero(is_negative, All(1)));
    const Words change =
        hn::Shl(hn::IfThenElseZero(is_negative, All('0' - '-')), hn::ShiftLeft<3>(hn::And(begin, All(7))));
    const auto is_in_high = hn::Lt(begin, All(8));
    high = hn::Sub(high, hn::IfThenElseZero(is_in_high, change));
    low = hn::Sub(low, hn::IfThenZeroElse(is_in_high, change));
  }
  const Words fraction = hn::Xor(parts.fraction, All(kZeros ^ '0' ^ '.'));
  hn::StoreInterleaved3(high, low, fraction, kWords, &slots.words[3 * row]);
  const Words size = hn::Add(hn::Sub(All(16), begin), parts.fraction_size);
  const hn::Rebind<uint8_t, decltype(kWords)> bytes;
  hn::StoreU(hn::TruncateTo(bytes, begin), bytes, &slots.begins[row]);
  hn::StoreU(hn::TruncateTo(bytes, hn::IfThenElseZero(hn::RebindMask(kWords, parts.is_usual), size)), bytes,
             &slots.sizes[row]);
}

template <typename T>
HWY_INLINE Doubles LoadReals(const T* values) {
  const auto loaded = hn::LoadU(hn::Rebind<T, decltype(kWords)>(), values);
  if constexpr (sizeof(T) == sizeof(double)) {
    return hn::ConvertTo(kDoubles, loaded);
  } else {
    return hn::PromoteTo(kDoubles, loaded);
  }
}

template <typename T>
void WriteScaled(std::span<const T> values, int scale, NumberSlots& slots) {
  const auto one = static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
  for (size_t row = 0; row < values.size(); row += kLanes) {
    const Doubles value = LoadReals(&values[row]);
    const Doubles magnitude = hn::Abs(value);
    Parts parts{magnitude, All(0), All(0), hn::Lt(value, Real(0)), hn::Lt(magnitude, Real(1e15))};
    if (scale > 0) {
      parts.whole = hn::Trunc(hn::Div(magnitude, Real(one)));
      parts.fraction =
          ToDigitWords(hn::Mul(hn::NegMulAdd(parts.whole, Real(one), magnitude), Real(kFractionUnits / one)));
      parts.fraction_size = All(scale + 1);
    }
    StoreSlots(parts, row, slots);
  }
}

/// If a text of up to 15 digits reads back as the value, no other does. So it is the shortest, less its trailing zeros.
void WriteDoubles(std::span<const double> values, NumberSlots& slots) {
  for (size_t row = 0; row < values.size(); row += kLanes) {
    const Doubles value = hn::LoadU(kDoubles, &values[row]);
    const Doubles magnitude = hn::Abs(value);
    const Doubles units = hn::Round(hn::Mul(magnitude, Real(kFractionUnits)));
    const Flags is_plain =
        hn::Or(hn::And(hn::Ge(magnitude, Real(1e-3)), hn::Lt(magnitude, Real(1e7))), hn::Eq(value, Real(0)));
    const Doubles whole = hn::Trunc(magnitude);
    const Words fraction = ToDigitWords(hn::NegMulAdd(whole, Real(kFractionUnits), units));
    const Words trailing_zeros = hn::ShiftRight<3>(hn::LeadingZeroCount(hn::Or(fraction, All(0x100))));
    StoreSlots({.whole = whole,
                .fraction = fraction,
                .fraction_size = hn::Sub(All(8), trailing_zeros),
                .is_negative = hn::RebindMask(kDoubles, hn::Lt(hn::BitCast(kLongs, value), hn::Zero(kLongs))),
                .is_usual = hn::And(is_plain, hn::Eq(hn::Div(units, Real(kFractionUnits)), magnitude))},
               row, slots);
  }
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(WriteDoubles);
HWY_EXPORT_T(WriteInts, WriteScaled<int32_t>);
HWY_EXPORT_T(WriteLongs, WriteScaled<int64_t>);

void WriteNumberSlots(std::span<const int32_t> values, int scale, NumberSlots& slots) {
  HWY_DYNAMIC_DISPATCH_T(WriteInts)(values, scale, slots);
}

void WriteNumberSlots(std::span<const int64_t> values, int scale, NumberSlots& slots) {
  HWY_DYNAMIC_DISPATCH_T(WriteLongs)(values, scale, slots);
}

void WriteNumberSlots(std::span<const double> values, NumberSlots& slots) {
  HWY_DYNAMIC_DISPATCH(WriteDoubles)(values, slots);
}

}  // namespace firesteel::core
#endif
