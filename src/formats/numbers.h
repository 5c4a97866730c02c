#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

// Numbers as text. Here and in the neighbouring headers, Parse functions neither throw nor allocate unless they say so,
// and Write functions fill `out`, which has room for kMaxWrittenSize bytes, and return the end of what they wrote.
namespace firesteel::core {

inline constexpr size_t kMaxWrittenSize = 96;

/// What a Write function writes, as a string: `Written(WriteDouble, 1.5)`.
template <typename Write, typename... Arguments>
std::string Written(Write write, const Arguments&... arguments) {
  std::array<char, kMaxWrittenSize> text{};
  return {text.data(), write(arguments..., text.data())};
}

constexpr bool IsDigit(char character) { return character >= '0' && character <= '9'; }

/// An optional sign and digits, with nothing around them.
std::optional<int64_t> ParseInteger(std::string_view text);

/// The same, but a fraction is dropped: "-1.9" is -1, as in a cast with ANSI mode off.
std::optional<int64_t> ParseTruncatedInteger(std::string_view text);

/// As a cast reads it: t, true, y, yes or 1, and their opposites, in any case.
std::optional<bool> ParseBoolean(std::string_view text);

/// As Java's parseDouble: blanks around it, a trailing d or f, hexadecimal, "NaN" and "Infinity" are allowed.
std::optional<double> ParseDouble(std::string_view text);
std::optional<float> ParseFloat(std::string_view text);

/// What casts accept besides, in any case: nan, and inf or infinity with an optional sign.
std::optional<double> ParseSpecialFloating(std::string_view text);

char* WriteText(std::string_view text, char* out);
char* WriteInteger(int64_t value, char* out);

/// With leading zeros up to `width` digits.
char* WritePadded(uint64_t value, int width, char* out);

/// As Java's toString: the shortest digits that read back, "1.0" to "9999999.0", then "1.0E7".
char* WriteDouble(double value, char* out);
char* WriteFloat(float value, char* out);

/// digits * 10^exponent.
struct ShortestDigits {
  uint64_t digits = 0;
  int exponent = 0;
};

/// The digits that WriteDouble prints for the magnitude of a finite value.
ShortestDigits FindShortestDigits(double value);

}  // namespace firesteel::core
