#include "formats/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "base/int128.h"
#include "base/text.h"
#include "formats/digit_words.h"
#include "formats/text_cursor.h"

namespace firesteel::core {
namespace {

template <typename T>
std::optional<T> ParseHexadecimalMagnitude(std::string_view digits) {
  if (digits.starts_with('-') || digits.find_first_of("pP") == std::string_view::npos) return std::nullopt;
  T value = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value, std::chars_format::hex);
  if (error != std::errc() || end != digits.end()) return std::nullopt;
  return value;
}

template <typename T>
std::optional<T> ParseMagnitude(std::string_view text) {
  if (text.empty()) return std::nullopt;
  if (!IsDigit(text.front()) && text.front() != '.') {
    if (text == "NaN") return std::numeric_limits<T>::quiet_NaN();
    if (text == "Infinity") return std::numeric_limits<T>::infinity();
    return std::nullopt;
  }
  const char last = text.back();
  if (last == 'd' || last == 'D' || last == 'f' || last == 'F') text.remove_suffix(1);

  // Out of range, fast_float still gives the zero or the infinity that Java gives.
  T value = 0;
  const auto result = fast_float::from_chars(text.begin(), text.end(), value);
  if (result.ec != std::errc::invalid_argument && result.ptr == text.end()) return value;
  if (text.starts_with("0x") || text.starts_with("0X")) return ParseHexadecimalMagnitude<T>(text.substr(2));
  return std::nullopt;
}

template <typename T>
std::optional<T> ParseFloating(std::string_view text) {
  TextCursor cursor(Trim(text));
  const bool negative = cursor.TakeSign() < 0;
  const std::optional<T> magnitude = ParseMagnitude<T>(cursor.rest());
  if (!magnitude) return std::nullopt;
  return negative && !std::isnan(*magnitude) ? -*magnitude : *magnitude;
}

struct Scientific {
  char* mantissa_end;
  int exponent;
};

/// Writes "d.ddd". Java never picks fewer than two digits, so the smallest double is 4.9E-324 and not 5E-324.
template <typename T>
Scientific WriteMantissa(T magnitude, char* out) {
  char* const limit = out + (kMaxWrittenSize / 2);
  char* end = std::to_chars(out, limit, magnitude, std::chars_format::scientific).ptr;
  if (out[1] != '.') end = std::to_chars(out, limit, magnitude, std::chars_format::scientific, 1).ptr;
  char* const marker = std::find(out, end, 'e');
  return {.mantissa_end = marker, .exponent = static_cast<int>(ParseInteger({marker + 1, end}).value_or(0))};
}

/// Java 17 writes a whole number below 2^63 with all its digits, less those that lie well below its precision.
template <typename T>
Scientific WriteWholeMantissa(T magnitude, char* out) {
  const int unknown_bits = std::ilogb(magnitude) - std::numeric_limits<T>::digits - 1;
  int64_t unit = 1;
  int dropped = 0;
  for (; unknown_bits > 0 && unit * 10 <= int64_t{1} << unknown_bits; unit *= 10) ++dropped;
  const auto whole = static_cast<int64_t>(magnitude);
  char* end = WriteInteger((whole / unit) + (2 * (whole % unit) >= unit ? 1 : 0), out + 1);
  const int exponent = static_cast<int>(end - out) - 2 + dropped;
  out[0] = std::exchange(out[1], '.');
  while (end > out + 3 && end[-1] == '0') --end;
  return {.mantissa_end = end, .exponent = exponent};
}

template <typename T>
Scientific WriteJavaMantissa(T magnitude, char* out) {
  const bool is_whole = magnitude >= 10 && magnitude < static_cast<T>(0x1p63) && std::trunc(magnitude) == magnitude;
  return is_whole ? WriteWholeMantissa(magnitude, out) : WriteMantissa(magnitude, out);
}

/// The decimals of the shortest text that reads back as `magnitude`, padded to 19 digits. Between 1e-3 and 1e7, 128
/// bits hold every step exactly.
template <typename T>
uint64_t ShortestDecimals(T magnitude) {
  using Bits = std::conditional_t<sizeof(T) == sizeof(uint64_t), uint64_t, uint32_t>;
  constexpr int kStoredBits = std::numeric_limits<T>::digits - 1;
  const uint64_t bits = std::bit_cast<Bits>(magnitude);
  const int shift = std::numeric_limits<T>::max_exponent - 1 + kStoredBits - static_cast<int>(bits >> kStoredBits);
  const uint64_t one = uint64_t{1} << shift;
  const uint64_t fraction = ((bits % (uint64_t{1} << kStoredBits)) | (uint64_t{1} << kStoredBits)) & (one - 1);

  // With this many decimals, from one to ten numbers read back as the value, so at most one of them ends in a zero.
  constexpr int kLog10Of2In4096ths = 1233;
  const int decimals = ((shift * kLog10Of2In4096ths) >> 12) + 1;
  const auto power = static_cast<uint64_t>(kPowersOfTen[decimals]);
  const UInt128 scaled = UInt128{fraction} * power;
  const auto below = static_cast<uint64_t>(scaled >> (shift & 63));
  const uint64_t excess = static_cast<uint64_t>(scaled) & (one - 1);
  const uint64_t highest = below + ((excess + (power / 2)) >> shift);
  const uint64_t lowest = below + (static_cast<int64_t>(excess - (power / 2)) >> shift) + 1;
  const uint64_t shorter = highest / 10 * 10;
  const uint64_t nearest = below + static_cast<uint64_t>((2 * excess) + (below % 2) > one);
  const bool is_shorter = static_cast<int64_t>(shorter - lowest) >= 0;
  return (is_shorter ? shorter : nearest) * static_cast<uint64_t>(kPowersOfTen[19 - decimals]);
}

/// For a magnitude from 1e-3 to below 1e7.
template <typename T>
char* WritePlainMagnitude(T magnitude, char* out) {
  constexpr uint64_t kLastThree = 1000;
  out = WriteWithoutLeadingZeros(ToDigitWord(static_cast<uint32_t>(magnitude)), out);
  *out++ = '.';
  const uint64_t decimals = ShortestDecimals(magnitude);
  const uint64_t first_eight = ToDigitWord(decimals / (kLastThree * kDigitWordLimit));
  const uint64_t rest = decimals % (kLastThree * kDigitWordLimit);
  if (rest == 0) return WriteWithoutTrailingZeros(first_eight, out);
  out = WriteFirstDigits(first_eight, 8, out);
  const uint64_t next_eight = ToDigitWord(rest / kLastThree);
  if (rest % kLastThree == 0) return WriteWithoutTrailingZeros(next_eight, out);
  return WriteWithoutTrailingZeros(ToDigitWord(rest % kLastThree) >> 40U, WriteFirstDigits(next_eight, 8, out));
}

template <typename T>
char* WriteFloating(T value, char* out) {
  if (std::isnan(value)) return WriteText("NaN", out);
  out = WriteSign(std::signbit(value), out);
  const T magnitude = std::abs(value);
  if (magnitude >= static_cast<T>(1e-3) && magnitude < static_cast<T>(1e7)) return WritePlainMagnitude(magnitude, out);
  if (magnitude == 0) return WriteText("0.0", out);
  if (std::isinf(magnitude)) return WriteText("Infinity", out);
  const Scientific scientific = WriteJavaMantissa(magnitude, out);
  return WriteInteger(scientific.exponent, WriteText("E", scientific.mantissa_end));
}

bool IsAnyOf(std::string_view text, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](std::string_view word) { return EqualsIgnoreCase(text, word); });
}

}  // namespace

std::optional<int64_t> ParseInteger(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

std::optional<int64_t> ParseTruncatedInteger(std::string_view text) {
  const size_t point = text.find('.');
  if (point == std::string_view::npos) return ParseInteger(text);
  if (!std::ranges::all_of(text.substr(point + 1), IsDigit)) return std::nullopt;
  const std::string_view whole = text.substr(0, point);
  return whole.empty() || whole == "-" || whole == "+" ? 0 : ParseInteger(whole);
}

std::optional<bool> ParseBoolean(std::string_view text) {
  if (IsAnyOf(text, {"true", "t", "yes", "y", "1"})) return true;
  if (IsAnyOf(text, {"false", "f", "no", "n", "0"})) return false;
  return std::nullopt;
}

std::optional<double> ParseDouble(std::string_view text) { return ParseFloating<double>(text); }
std::optional<float> ParseFloat(std::string_view text) { return ParseFloating<float>(text); }

std::optional<double> ParseSpecialFloating(std::string_view text) {
  TextCursor cursor(Trim(text));
  if (EqualsIgnoreCase(cursor.rest(), "nan")) return std::numeric_limits<double>::quiet_NaN();
  const int sign = cursor.TakeSign();
  if (IsAnyOf(cursor.rest(), {"inf", "infinity"})) return sign * std::numeric_limits<double>::infinity();
  return std::nullopt;
}

char* WriteText(std::string_view text, char* out) { return std::ranges::copy(text, out).out; }

char* WriteInteger(int64_t value, char* out) { return WriteUnsigned(MagnitudeOf(value), WriteSign(value < 0, out)); }

char* WritePadded(uint64_t value, int width, char* out) {
  int digits = 1;
  for (uint64_t rest = value; rest >= 10; rest /= 10) ++digits;
  char* const end = out + std::max(digits, width);
  for (char* place = end; place != out; value /= 10) *--place = static_cast<char>('0' + (value % 10));
  return end;
}

char* WriteDouble(double value, char* out) { return WriteFloating(value, out); }
char* WriteFloat(float value, char* out) { return WriteFloating(value, out); }

ShortestDigits FindShortestDigits(double value) {
  std::array<char, kMaxWrittenSize> text{};
  const Scientific scientific = WriteJavaMantissa(std::abs(value), text.data());
  ShortestDigits shortest{.digits = 0, .exponent = scientific.exponent + 1};
  for (const char character : std::string_view(text.data(), scientific.mantissa_end)) {
    if (character == '.') continue;
    shortest.digits = (shortest.digits * 10) + static_cast<uint64_t>(character - '0');
    --shortest.exponent;
  }
  return shortest;
}

}  // namespace firesteel::core
