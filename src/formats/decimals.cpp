#include "formats/decimals.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "column/data_type.h"
#include "formats/digit_words.h"
#include "formats/text_cursor.h"

namespace firesteel::core {
namespace {

constexpr int kMaxDigits = DataType::kMaxPrecision;
constexpr int kWordDigits = DataType::kMaxShortPrecision;

/// A well-formed number, without its leading zeros: the digits of `whole` and `fraction` together, times 10^-scale.
struct DecimalText {
  int sign = 1;
  std::string_view whole;
  std::string_view fraction;
  int64_t scale = 0;

  int64_t digits() const { return static_cast<int64_t>(whole.size() + fraction.size()); }

  int DigitAt(int64_t position) const {
    const auto index = static_cast<size_t>(position);
    return (index < whole.size() ? whole[index] : fraction[index - whole.size()]) - '0';
  }

  template <typename T>
  T LeadingDigits(int64_t count) const {
    T value = 0;
    for (int64_t position = 0; position < count; ++position) value = (value * 10) + DigitAt(position);
    return value;
  }
};

std::string_view WithoutLeadingZeros(std::string_view digits) {
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

std::optional<DecimalText> Split(std::string_view text) {
  TextCursor cursor(text);
  DecimalText number{.sign = cursor.TakeSign()};
  number.whole = cursor.TakeDigits();
  if (cursor.Take('.')) number.fraction = cursor.TakeDigits();
  if (number.digits() == 0) return std::nullopt;
  number.scale = static_cast<int64_t>(number.fraction.size());
  if (!cursor.AtEnd()) {
    if (!cursor.Take('e') && !cursor.Take('E')) return std::nullopt;
    const std::optional<int64_t> exponent = ParseInteger(cursor.rest());
    if (!exponent || *exponent != static_cast<int32_t>(*exponent)) return std::nullopt;
    number.scale -= *exponent;
  }
  number.whole = WithoutLeadingZeros(number.whole);
  if (number.whole.empty()) number.fraction = WithoutLeadingZeros(number.fraction);
  return number;
}

std::expected<Int128, DecimalFault> ToUnscaled(const DecimalText& number, int precision, int scale) {
  const int64_t wanted = number.digits() - number.scale + scale;
  if (number.digits() == 0 || wanted < 0) return 0;
  if (wanted > precision) return std::unexpected(DecimalFault::kOutOfRange);
  const int64_t kept = std::min(wanted, number.digits());
  Int128 magnitude = kept <= kWordDigits ? number.LeadingDigits<int64_t>(kept) : number.LeadingDigits<Int128>(kept);
  magnitude *= kPowersOfTen[wanted - kept];
  if (kept < number.digits() && number.DigitAt(kept) >= 5) ++magnitude;
  if (magnitude >= kPowersOfTen[precision]) return std::unexpected(DecimalFault::kOutOfRange);
  return number.sign < 0 ? -magnitude : magnitude;
}

/// At least `width` digits.
char* WriteMagnitude(Int128 magnitude, int width, char* out) {
  if (FitsInt64(magnitude) && width <= kWordDigits) return WritePadded(static_cast<uint64_t>(magnitude), width, out);
  constexpr int kLowDigits = kWordDigits + 1;
  const auto high = static_cast<uint64_t>(magnitude / kPowersOfTen[kLowDigits]);
  const auto low = static_cast<uint64_t>(magnitude % kPowersOfTen[kLowDigits]);
  if (high == 0) return WritePadded(low, width, out);
  return WritePadded(low, kLowDigits, WritePadded(high, width - kLowDigits, out));
}

char* InsertPoint(char* place, char* end) {
  std::copy_backward(place, end, end + 1);
  *place = '.';
  return end + 1;
}

/// One division rounds correctly when both of its operands are exact. Otherwise the parser does.
template <typename T, int kMaxExactScale, auto kParse>
T ToFloating(Int128 unscaled, int scale) {
  constexpr Int128 kExactLimit = Int128{1} << std::numeric_limits<T>::digits;
  if (unscaled < kExactLimit && unscaled > -kExactLimit && scale <= kMaxExactScale) {
    return static_cast<T>(static_cast<int64_t>(unscaled)) / static_cast<T>(static_cast<int64_t>(kPowersOfTen[scale]));
  }
  std::array<char, kMaxWrittenSize> text{};
  return kParse({text.data(), WriteDecimal(unscaled, scale, text.data())}).value_or(0);
}

}  // namespace

std::optional<Int128> Rescale(Int128 unscaled, int from_scale, int precision, int scale) {
  const int64_t shift = int64_t{scale} - from_scale;
  if (unscaled == 0 || shift < -kMaxDigits) return 0;
  if (shift >= 0) {
    if (shift > precision || !FitsPrecision(unscaled, precision - static_cast<int>(shift))) return std::nullopt;
    return unscaled * kPowersOfTen[shift];
  }
  const Int128 divisor = kPowersOfTen[-shift];
  const Int128 rounded = FitsInt64(unscaled) && FitsInt64(divisor)
                             ? DivideHalfUp(static_cast<int64_t>(unscaled), static_cast<int64_t>(divisor))
                             : DivideHalfUp(unscaled, divisor);
  if (!FitsPrecision(rounded, precision)) return std::nullopt;
  return rounded;
}

std::expected<Int128, DecimalFault> ParseDecimal(std::string_view text, int precision, int scale) {
  const std::optional<DecimalText> number = Split(text);
  if (!number) return std::unexpected(DecimalFault::kMalformed);
  return ToUnscaled(*number, precision, scale);
}

std::expected<DecimalLiteral, DecimalFault> ParseDecimalLiteral(std::string_view text) {
  const std::optional<DecimalText> number = Split(text);
  if (!number) return std::unexpected(DecimalFault::kMalformed);
  const int64_t scale = std::max<int64_t>(number->scale, 0);
  const int64_t precision = std::max(std::max<int64_t>(number->digits(), 1) + scale - number->scale, scale);
  if (precision > kMaxDigits) return std::unexpected(DecimalFault::kOutOfRange);
  DecimalLiteral literal{.precision = static_cast<int>(precision), .scale = static_cast<int>(scale)};
  literal.unscaled = ToUnscaled(*number, literal.precision, literal.scale).value_or(0);
  return literal;
}

std::optional<Int128> DoubleToDecimal(double value, int precision, int scale) {
  if (!std::isfinite(value)) return std::nullopt;
  if (scale >= 0 && scale <= kWordDigits) {
    // Far from a half, the error of one multiplication cannot change how the printed digits round.
    const double scaled = value * static_cast<double>(static_cast<int64_t>(kPowersOfTen[scale]));
    const double rounded = std::rint(scaled);
    if (std::abs(scaled) < 1e13 && std::abs(scaled - rounded) < 0.49) {
      return Rescale(static_cast<int64_t>(rounded), scale, precision, scale);
    }
  }
  const ShortestDigits shortest = FindShortestDigits(value);
  const Int128 magnitude = shortest.digits;
  return Rescale(value < 0 ? -magnitude : magnitude, -shortest.exponent, precision, scale);
}

double DecimalToDouble(Int128 unscaled, int scale) {
  return ToFloating<double, kWordDigits, ParseDouble>(unscaled, scale);
}

float DecimalToFloat(Int128 unscaled, int scale) { return ToFloating<float, 10, ParseFloat>(unscaled, scale); }

char* WriteDecimal(Int128 unscaled, int scale, char* out) {
  if (FitsInt64(unscaled) && scale > 0 && scale <= 8) {
    const uint64_t magnitude = MagnitudeOf(static_cast<int64_t>(unscaled));
    const auto one = static_cast<uint64_t>(kPowersOfTen[scale]);
    out = WriteUnsigned(magnitude / one, WriteSign(unscaled < 0, out));
    *out++ = '.';
    return WriteLastDigits(ToDigitWord(magnitude % one), scale, out);
  }
  if (unscaled < 0) *out++ = '-';
  char* const end = WriteMagnitude(unscaled < 0 ? -unscaled : unscaled, scale + 1, out);
  return scale == 0 ? end : InsertPoint(end - scale, end);
}

char* WriteJavaDecimal(Int128 unscaled, int scale, char* out) {
  constexpr int kMaxPlainZeros = 6;
  if (scale <= kMaxPlainZeros || !FitsPrecision(unscaled, scale - kMaxPlainZeros)) {
    return WriteDecimal(unscaled, scale, out);
  }
  if (unscaled < 0) *out++ = '-';
  char* end = WriteMagnitude(unscaled < 0 ? -unscaled : unscaled, 1, out);
  const int64_t digits = end - out;
  if (digits > 1) end = InsertPoint(out + 1, end);
  return WriteInteger(digits - 1 - scale, WriteText("E", end));
}

}  // namespace firesteel::core
