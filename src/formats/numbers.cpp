#include "formats/numbers.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <utility>

#include "base/text.h"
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

template <typename T>
char* WriteFloating(T value, char* out) {
  if (std::isnan(value)) return WriteText("NaN", out);
  if (std::signbit(value)) *out++ = '-';
  const T magnitude = std::abs(value);
  if (std::isinf(magnitude)) return WriteText("Infinity", out);
  if (magnitude < static_cast<T>(1e7)) {
    const auto whole = static_cast<int64_t>(magnitude);
    if (static_cast<T>(whole) == magnitude) return WriteText(".0", WriteInteger(whole, out));
    if (magnitude >= static_cast<T>(1e-3)) {
      return std::to_chars(out, out + (kMaxWrittenSize / 2), magnitude, std::chars_format::fixed).ptr;
    }
  }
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

char* WriteInteger(int64_t value, char* out) {
  constexpr size_t kLongest = 20;
  return std::to_chars(out, out + kLongest, value).ptr;
}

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
