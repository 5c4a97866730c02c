#include "formats/csv/short_numbers.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <limits>

#include "base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/short_numbers.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "formats/csv/field_words-inl.h"

// Each lane holds the eight bytes that end a field, so its last character is the lane's highest byte.
HWY_BEFORE_NAMESPACE();
namespace firesteel::core::csv::HWY_NAMESPACE {
namespace {

constexpr uint64_t kEightDigits = 100'000'000;

HWY_INLINE Doubles ToDoubles(Words words) { return hn::ConvertTo(kDoubles, hn::BitCast(kLongs, words)); }
/// 0xFF in each byte that was `character` before '0' was taken away.
HWY_INLINE Words BytesEqual(Words digits, char character) {
  const auto wanted = hn::Set(kBytes, static_cast<uint8_t>(character ^ '0'));
  return hn::BitCast(kWords, hn::VecFromMask(kBytes, hn::Eq(hn::BitCast(kBytes, digits), wanted)));
}

/// What up to eight bytes of a field say.
struct Piece {
  Words value;
  Words divisor;  ///< Ten to the number of digits after the point, or zero if there is no point.
  Words minus;    ///< Not zero if the piece starts with a minus sign.
  Words junk;     ///< Not zero if it holds any other character.
};

template <bool kAllowsPoint>
HWY_INLINE Piece ParsePiece(Words word, Words size) {
  const Words outside = BytesBefore(size);
  const Words first_byte = hn::Xor(hn::Or(hn::ShiftLeft<8>(outside), All(0xFF)), outside);
  Words digits = hn::AndNot(outside, hn::Xor(word, All(kZeros)));
  const Words minus = hn::And(BytesEqual(digits, '-'), first_byte);
  digits = hn::AndNot(minus, digits);

  Words divisor = hn::Zero(kWords);
  if constexpr (kAllowsPoint) {
    // The digits before the first point move up over it. A second point stays, as junk.
    const Words points = BytesEqual(digits, '.');
    const Words point = hn::AndNot(hn::Sub(points, All(1)), points);
    const Words up_to_point = hn::IfThenElseZero(IsSet(point), hn::Sub(hn::ShiftLeft<8>(point), All(1)));
    digits = hn::BitwiseIfThenElse(up_to_point, hn::ShiftLeft<8>(digits), digits);
    divisor = CombineDigits(point);
  }
  const Words junk = Excess(digits, All(kNines));
  return {.value = CombineDigits(digits), .divisor = divisor, .minus = minus, .junk = junk};
}

/// Numbers as magnitude / divisor. Both are exact as doubles, unless the divisor is 1.
struct Numbers {
  Words magnitude;
  Doubles divisor;
  Flags is_negative;
  Flags is_valid;
};

HWY_INLINE Numbers ToNumbers(const Piece& piece, Words size) {
  const Flags is_negative = IsSet(piece.minus);
  const Words non_digits =
      hn::Add(hn::IfThenElseZero(is_negative, All(1)), hn::IfThenElseZero(IsSet(piece.divisor), All(1)));
  return {.magnitude = piece.value,
          .divisor = ToDoubles(hn::Max(piece.divisor, All(1))),
          .is_negative = is_negative,
          .is_valid = hn::AndNot(IsSet(piece.junk), hn::Gt(size, non_digits))};
}

template <bool kAllowsPoint>
HWY_INLINE Numbers ParseTwoWords(Words high_word, Words low_word, Words size) {
  const Words low_size = hn::Min(size, All(kWordBytes));
  const Words high_size = hn::Min(hn::Sub(size, low_size), All(kWordBytes));
  const Piece low = ParsePiece<kAllowsPoint>(low_word, low_size);
  const Piece high = ParsePiece<kAllowsPoint>(high_word, high_size);
  const Flags has_low_point = IsSet(low.divisor);

  const Words excess = hn::Sub(size, hn::Add(low_size, high_size));
  const Words inner_minus = hn::IfThenElseZero(IsSet(high_size), low.minus);
  const Words second_point = hn::IfThenElseZero(has_low_point, high.divisor);
  const Words low_range = hn::IfThenElse(has_low_point, All(kEightDigits / 10), All(kEightDigits));
  return ToNumbers({.value = hn::Add(Multiply32(high.value, low_range), low.value),
                    .divisor = hn::Or(low.divisor, Multiply32(high.divisor, All(kEightDigits))),
                    .minus = hn::Or(low.minus, high.minus),
                    .junk = hn::Or3(low.junk, high.junk, hn::Or3(excess, inner_minus, second_point))},
                   size);
}

/// The commonest column: no sign, no NULL, at most eight bytes, and as many decimals in each row as in the first.
template <bool kAllowsPoint>
class UniformSpelling {
 public:
  HWY_INLINE explicit UniformSpelling(std::string_view first) {
    const size_t point = kAllowsPoint && first.size() <= kWordBytes ? first.find('.') : std::string_view::npos;
    const bool has_point = point != std::string_view::npos;
    const size_t decimals = has_point ? first.size() - point - 1 : 0;
    const uint64_t point_bit = has_point ? uint64_t{1} << (8 * (kWordBytes - 1 - decimals)) : 0;
    zeros_ = All(kZeros ^ (point_bit * ('.' ^ '0')));
    largest_ = All(kNines ^ (point_bit * 9));
    up_to_point_ = All(has_point ? (point_bit << 8U) - 1 : 0);
    least_size_ = All(has_point ? decimals + 2 : 1);
    divisor_ = hn::Set(kDoubles, static_cast<double>(kPowersOfTen[decimals]));
  }

  /// False unless every field has this spelling.
  HWY_INLINE bool Parse(Words word, Words size, Numbers& numbers) const {
    Words digits = hn::AndNot(BytesBefore(hn::Min(size, All(kWordBytes))), hn::Xor(word, zeros_));
    const Words junk = Excess(digits, largest_);
    const Words bad_size = hn::ShiftRight<63>(hn::Or(hn::Sub(size, least_size_), hn::Sub(All(kWordBytes), size)));
    if (!hn::AllFalse(kWords, IsSet(hn::Or(junk, bad_size)))) return false;
    if constexpr (kAllowsPoint) digits = hn::BitwiseIfThenElse(up_to_point_, hn::ShiftLeft<8>(digits), digits);
    numbers = {CombineDigits(digits), divisor_, hn::MaskFalse(kWords), hn::Not(hn::MaskFalse(kWords))};
    return true;
  }

 private:
  Words zeros_;
  Words largest_;
  Words up_to_point_;
  Words least_size_;
  Doubles divisor_;
};

/// `writer.Write(numbers, row)` stores a vector of values, and returns which of them it accepted. Each loop takes more
/// spellings than the one before and is slower, and none hands back, so the branches are easy to predict.
template <typename Writer>
HWY_INLINE void ParseColumn(const FieldColumn& fields, Writer& writer, RowList& declined) {
  constexpr bool kAllowsPoint = Writer::kAllowsPoint;
  GroupCursor rows(fields);
  Decliner decliner(fields, declined);
  const auto write = [&](const Numbers& numbers) HWY_ATTR __attribute__((always_inline)) {
    decliner.KeepOnly(writer.Write(numbers, rows.row()), rows.row());
    rows.Advance();
  };

  const UniformSpelling<kAllowsPoint> uniform(fields[0]);
  for (Numbers numbers; rows.HasWholeGroup(); write(numbers)) {
    if (!uniform.Parse(rows.group().WordsBefore(kWordBytes), rows.group().Sizes(), numbers)) break;
  }
  while (rows.HasWholeGroup()) {
    const Words size = rows.group().Sizes();
    if (!hn::AllTrue(kWords, hn::Le(size, All(kWordBytes)))) break;
    write(ToNumbers(ParsePiece<kAllowsPoint>(rows.group().WordsBefore(kWordBytes), size), size));
  }
  for (PaddedFences room{}; rows.HasMore();) {
    const Group& group = rows.PaddedGroup(room);
    write(ParseTwoWords<kAllowsPoint>(group.WordsBefore(2 * kWordBytes), group.WordsBefore(kWordBytes), group.Sizes()));
  }
  decliner.Finish();
}

template <typename T>
class IntegerWriter {
 public:
  static constexpr bool kAllowsPoint = false;

  explicit IntegerWriter(T* values)
      : min_(hn::Set(kLongs, std::numeric_limits<int64_t>::max())),
        max_(hn::Set(kLongs, std::numeric_limits<int64_t>::min())),
        values_(values) {}

  HWY_INLINE Flags Write(const Numbers& numbers, size_t row) {
    const Flags fits = hn::Le(numbers.magnitude, All(std::numeric_limits<T>::max()));
    const auto accepted = hn::RebindMask(kLongs, hn::And(numbers.is_valid, fits));
    const Longs magnitude = hn::IfThenElseZero(accepted, hn::BitCast(kLongs, numbers.magnitude));
    const Longs value = hn::IfThenElse(hn::RebindMask(kLongs, numbers.is_negative), hn::Neg(magnitude), magnitude);
    min_ = hn::MaskedMinOr(min_, accepted, min_, value);
    max_ = hn::MaskedMaxOr(max_, accepted, max_, value);
    if constexpr (sizeof(T) == sizeof(int64_t)) {
      hn::StoreU(value, kLongs, values_ + row);
    } else {
      const hn::Rebind<T, WordTag> narrow;
      hn::StoreU(hn::DemoteTo(narrow, value), narrow, values_ + row);
    }
    return hn::RebindMask(kWords, accepted);
  }

  HWY_INLINE Bounds bounds() const { return {hn::ReduceMin(kLongs, min_), hn::ReduceMax(kLongs, max_)}; }

 private:
  Longs min_;
  Longs max_;
  T* values_;
};

/// Scales in doubles, which are exact here. It declines whatever would need rounding.
class DecimalWriter {
 public:
  static constexpr bool kAllowsPoint = true;

  DecimalWriter(const DataType& type, int64_t* unscaled)
      : integers_(unscaled),
        one_(static_cast<double>(kPowersOfTen[static_cast<size_t>(type.scale())])),
        limit_(static_cast<double>(std::min(kPowersOfTen[static_cast<size_t>(type.precision())], kExactLimit))) {
    constexpr int kLargestExactPower = 22;
    if (type.scale() > kLargestExactPower) limit_ = 0;
  }

  HWY_INLINE Flags Write(Numbers numbers, size_t row) {
    const Doubles one = hn::Set(kDoubles, one_);
    const Doubles unscaled = hn::Mul(ToDoubles(numbers.magnitude), hn::Div(one, numbers.divisor));
    const auto is_exact = hn::And(hn::Le(numbers.divisor, one), hn::Lt(unscaled, hn::Set(kDoubles, limit_)));
    numbers.magnitude = hn::BitCast(kWords, hn::ConvertInRangeTo(kLongs, hn::IfThenElseZero(is_exact, unscaled)));
    numbers.is_valid = hn::And(numbers.is_valid, hn::RebindMask(kWords, is_exact));
    return integers_.Write(numbers, row);
  }

  HWY_INLINE Bounds bounds() const { return integers_.bounds(); }

 private:
  static constexpr Int128 kExactLimit = Int128{1} << std::numeric_limits<double>::digits;

  IntegerWriter<int64_t> integers_;
  double one_;
  double limit_;
};

/// One division of exact operands is correctly rounded. So is a quotient of floats that is taken in doubles.
template <typename T>
struct FractionWriter {
  static constexpr bool kAllowsPoint = true;

  HWY_INLINE Flags Write(const Numbers& numbers, size_t row) const {
    Flags accepted = numbers.is_valid;
    if constexpr (sizeof(T) == sizeof(float)) {
      const Flags has_exact_divisor = hn::RebindMask(kWords, hn::Le(numbers.divisor, hn::Set(kDoubles, 1e10)));
      const Flags has_exact_magnitude = hn::Le(numbers.magnitude, All(1U << std::numeric_limits<float>::digits));
      accepted = hn::And(accepted, hn::And(has_exact_divisor, has_exact_magnitude));
    }
    const Doubles magnitude = hn::Div(ToDoubles(hn::IfThenElseZero(accepted, numbers.magnitude)), numbers.divisor);
    const Doubles value = hn::IfThenElse(hn::RebindMask(kDoubles, numbers.is_negative), hn::Neg(magnitude), magnitude);
    if constexpr (sizeof(T) == sizeof(float)) {
      const hn::Rebind<float, WordTag> floats;
      hn::StoreU(hn::DemoteTo(floats, value), floats, values + row);
    } else {
      hn::StoreU(value, kDoubles, values + row);
    }
    return accepted;
  }

  T* values;
};

template <typename T>
Bounds ParseIntegers(const FieldColumn& fields, T* values, RowList& declined) {
  IntegerWriter<T> writer(values);
  ParseColumn(fields, writer, declined);
  return writer.bounds();
}

Bounds ParseDecimals(const FieldColumn& fields, const DataType& type, int64_t* unscaled, RowList& declined) {
  DecimalWriter writer(type, unscaled);
  ParseColumn(fields, writer, declined);
  return writer.bounds();
}

template <typename T>
void ParseFractions(const FieldColumn& fields, T* values, RowList& declined) {
  FractionWriter<T> writer{values};
  ParseColumn(fields, writer, declined);
}

}  // namespace
}  // namespace firesteel::core::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::csv {

HWY_EXPORT(ParseDecimals);
HWY_EXPORT_T(ParseBytes, ParseIntegers<int8_t>);
HWY_EXPORT_T(ParseShorts, ParseIntegers<int16_t>);
HWY_EXPORT_T(ParseInts, ParseIntegers<int32_t>);
HWY_EXPORT_T(ParseLongs, ParseIntegers<int64_t>);
HWY_EXPORT_T(ParseFloats, ParseFractions<float>);
HWY_EXPORT_T(ParseDoubles, ParseFractions<double>);

Bounds ParseShortIntegers(const FieldColumn& fields, int8_t* values, RowList& declined) {
  return HWY_DYNAMIC_DISPATCH_T(ParseBytes)(fields, values, declined);
}

Bounds ParseShortIntegers(const FieldColumn& fields, int16_t* values, RowList& declined) {
  return HWY_DYNAMIC_DISPATCH_T(ParseShorts)(fields, values, declined);
}

Bounds ParseShortIntegers(const FieldColumn& fields, int32_t* values, RowList& declined) {
  return HWY_DYNAMIC_DISPATCH_T(ParseInts)(fields, values, declined);
}

Bounds ParseShortIntegers(const FieldColumn& fields, int64_t* values, RowList& declined) {
  return HWY_DYNAMIC_DISPATCH_T(ParseLongs)(fields, values, declined);
}

Bounds ParseShortDecimals(const FieldColumn& fields, const DataType& type, int64_t* unscaled, RowList& declined) {
  return HWY_DYNAMIC_DISPATCH(ParseDecimals)(fields, type, unscaled, declined);
}

void ParseShortFractions(const FieldColumn& fields, float* values, RowList& declined) {
  HWY_DYNAMIC_DISPATCH_T(ParseFloats)(fields, values, declined);
}

void ParseShortFractions(const FieldColumn& fields, double* values, RowList& declined) {
  HWY_DYNAMIC_DISPATCH_T(ParseDoubles)(fields, values, declined);
}

}  // namespace firesteel::core::csv
#endif
