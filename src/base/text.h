#pragma once

#include <fmt/base.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace firesteel::core {

std::string FormatArgs(fmt::string_view format, fmt::format_args args);

/// fmt::format, without the compile time of its header.
template <typename... Args>
std::string Format(fmt::format_string<Args...> format, const Args&... args) {
  return FormatArgs(format.str, fmt::make_format_args(args...));
}

std::string AsciiLower(std::string_view text);
std::string AsciiUpper(std::string_view text);
bool EqualsIgnoreCase(std::string_view left, std::string_view right);

/// Drops leading and trailing spaces and control characters, as Java's trim does.
std::string_view Trim(std::string_view text);

std::string JoinText(std::span<const std::string> parts, std::string_view separator);

/// `name` between backticks, with its own backticks doubled.
std::string QuoteName(std::string_view name);

/// Whether `byte` continues a UTF-8 character rather than starting one.
constexpr bool IsContinuationByte(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U; }

size_t CountCharacters(std::string_view utf8);

/// Up to `limit` of `candidates`, the most like `name` first.
std::vector<std::string> NearestNames(std::string_view name, std::span<const std::string> candidates, size_t limit);

}  // namespace firesteel::core
