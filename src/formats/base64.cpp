#include "formats/base64.h"

#include <algorithm>
#include <array>
#include <cstdint>

namespace firesteel::core {
namespace {

constexpr std::string_view kAlphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
constexpr uint8_t kNotADigit = 0xFF;

constexpr std::array<uint8_t, 256> kDigitValues = [] {
  std::array<uint8_t, 256> values{};
  values.fill(kNotADigit);
  for (size_t digit = 0; digit < kAlphabet.size(); ++digit) {
    values[static_cast<uint8_t>(kAlphabet[digit])] = static_cast<uint8_t>(digit);
  }
  return values;
}();

/// Four digits for the first three bytes.
void WriteGroup(const char* bytes, char* out) {
  uint32_t bits = 0;
  for (size_t index = 0; index < 3; ++index) bits = (bits << 8U) | static_cast<uint8_t>(bytes[index]);
  for (size_t index = 0; index < 4; ++index) out[index] = kAlphabet[(bits >> (18 - (6 * index))) % 64];
}

}  // namespace

char* WriteBase64(std::string_view bytes, char* out) {
  for (; bytes.size() >= 3; bytes.remove_prefix(3), out += 4) WriteGroup(bytes.data(), out);
  if (bytes.empty()) return out;
  const std::array<char, 3> last{bytes[0], bytes.size() > 1 ? bytes[1] : '\0', '\0'};
  WriteGroup(last.data(), out);
  std::fill(out + bytes.size() + 1, out + 4, '=');
  return out + 4;
}

bool IsBase64Digit(char character) { return kDigitValues[static_cast<uint8_t>(character)] != kNotADigit; }

std::optional<size_t> ParseBase64(std::string_view text, char* out) {
  const std::string_view padding = text.substr(std::min(text.find('='), text.size()));
  size_t size = 0;
  size_t digits = 0;
  uint32_t bits = 0;
  const auto write_group = [&](size_t count) {
    for (size_t index = 0; index < count; ++index) out[size++] = static_cast<char>(bits >> (16 - (8 * index)));
  };
  for (const char character : text.substr(0, text.size() - padding.size())) {
    const uint8_t value = kDigitValues[static_cast<uint8_t>(character)];
    if (value == kNotADigit) continue;
    bits = (bits << 6U) | value;
    if (++digits % 4 == 0) write_group(3);
  }
  const size_t left = digits % 4;
  const bool may_be_padded = left == 3 || (left == 2 && padding.starts_with("=="));
  if (left == 1 || (!padding.empty() && !may_be_padded) || std::ranges::any_of(padding, IsBase64Digit)) {
    return std::nullopt;
  }
  if (left > 0) {
    bits <<= 6 * (4 - left);
    write_group(left - 1);
  }
  return size;
}

}  // namespace firesteel::core
