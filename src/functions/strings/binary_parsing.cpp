#include "functions/strings/binary_parsing.h"

#include <ranges>
#include <utility>

#include "base/text.h"
#include "formats/base64.h"
#include "formats/numbers.h"
#include "functions/strings/hex_digits.h"

namespace firesteel::core {
namespace {

std::optional<char> ParseTwoDigits(std::string_view digits) {
  return digits.size() == 2 ? ParseHexByte(digits) : std::nullopt;
}

std::optional<char> ParseSignedByte(std::string_view digits) {
  const std::optional<int64_t> number = ParseInteger(Trim(digits));
  return number && std::in_range<int8_t>(*number) ? std::optional(static_cast<char>(*number)) : std::nullopt;
}

std::optional<std::string> ParseEach(auto&& parts, std::optional<char> (*parse)(std::string_view)) {
  std::string bytes;
  for (const auto& part : parts) {
    const std::optional<char> byte = parse(std::string_view(part));
    if (!byte) return std::nullopt;
    bytes.push_back(*byte);
  }
  return bytes;
}

}  // namespace

std::optional<std::string> ParseBinary(std::string_view text, BinaryStyle style) {
  if (style == BinaryStyle::kUtf8) return std::string(text);
  if (style == BinaryStyle::kHex) return ParseEach(std::views::chunk(text, 2), ParseTwoDigits);
  if (style == BinaryStyle::kBase64) {
    std::string bytes(text.size(), '\0');
    return ParseBase64(text, bytes.data()).transform([&](size_t size) { return bytes.substr(0, size); });
  }
  if (text.starts_with('[')) text.remove_prefix(1);
  if (text.ends_with(']')) text.remove_suffix(1);
  return style == BinaryStyle::kBasic ? ParseEach(std::views::split(text, ','), ParseSignedByte)
                                      : ParseEach(std::views::split(text, ' '), ParseTwoDigits);
}

}  // namespace firesteel::core
