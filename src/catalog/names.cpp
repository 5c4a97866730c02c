#include "catalog/names.h"

#include <unicode/locid.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <vector>

#include "base/text.h"

namespace firesteel::core {
namespace {

bool IsAscii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80U; });
}

std::string SuggestQuoted(std::string_view name, std::span<const std::string> candidates) {
  constexpr size_t kMaxSuggestions = 3;
  const std::vector<std::string> nearest = NearestNames(name, candidates, kMaxSuggestions);
  if (nearest.empty()) return "";
  if (nearest.size() == 1) return Format(" Did you mean {}?", nearest.front());
  return Format(" Did you mean {} or {}?", JoinText(std::span(nearest).first(nearest.size() - 1), ", "),
                nearest.back());
}

}  // namespace

std::string NameKey(std::string_view name, bool case_sensitive) {
  if (case_sensitive) return std::string(name);
  if (IsAscii(name)) return AsciiLower(name);
  std::string key;
  icu::UnicodeString::fromUTF8(name).toLower(icu::Locale::getRoot()).toUTF8String(key);
  return key;
}

bool SameName(std::string_view left, std::string_view right, bool case_sensitive) {
  return left == right || (!case_sensitive && NameKey(left, false) == NameKey(right, false));
}

std::string QuoteParts(std::span<const std::string> parts) {
  std::vector<std::string> quoted;
  for (const std::string& part : parts) quoted.push_back(QuoteName(part));
  return JoinText(quoted, ".");
}

std::string SuggestNames(std::string_view name, std::span<const std::string> candidates) {
  std::vector<std::string> quoted;
  for (const std::string& candidate : candidates) quoted.push_back(QuoteName(candidate));
  return SuggestQuoted(QuoteName(name), quoted);
}

std::string SuggestQualifiedNames(std::span<const std::string> name,
                                  std::span<const std::vector<std::string>> candidates) {
  std::vector<std::string> quoted;
  for (const std::vector<std::string>& candidate : candidates) quoted.push_back(QuoteParts(candidate));
  return SuggestQuoted(QuoteParts(name), quoted);
}

}  // namespace firesteel::core
