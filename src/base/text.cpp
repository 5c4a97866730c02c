#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <utility>

namespace firesteel::core {
namespace {

char LowerLetter(char letter) {
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter + 'a' - 'A') : letter;
}
char UpperLetter(char letter) {
  return letter >= 'a' && letter <= 'z' ? static_cast<char>(letter + 'A' - 'a') : letter;
}

size_t EditDistance(std::string_view left, std::string_view right) {
  // The cost is quadratic, and the start of a name is enough to rank suggestions.
  constexpr size_t kComparedBytes = 128;
  left = left.substr(0, kComparedBytes);
  right = right.substr(0, kComparedBytes);

  std::vector<size_t> distances(right.size() + 1);
  std::ranges::iota(distances, 0);
  for (const char letter : left) {
    size_t diagonal = distances[0]++;
    for (size_t i = 0; i < right.size(); ++i) {
      const size_t replaced = diagonal + (LowerLetter(letter) == LowerLetter(right[i]) ? 0 : 1);
      diagonal = std::exchange(distances[i + 1], std::min({replaced, distances[i] + 1, distances[i + 1] + 1}));
    }
  }
  return distances.back();
}

}  // namespace

std::string FormatArgs(fmt::string_view format, fmt::format_args args) { return fmt::vformat(format, args); }

std::string AsciiLower(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), LowerLetter);
  return result;
}

std::string AsciiUpper(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), UpperLetter);
  return result;
}

bool EqualsIgnoreCase(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, LowerLetter, LowerLetter);
}

std::string_view Trim(std::string_view text) {
  while (!text.empty() && static_cast<unsigned char>(text.front()) <= ' ') text.remove_prefix(1);
  while (!text.empty() && static_cast<unsigned char>(text.back()) <= ' ') text.remove_suffix(1);
  return text;
}

std::string JoinText(std::span<const std::string> parts, std::string_view separator) {
  std::string result;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (i > 0) result += separator;
    result += parts[i];
  }
  return result;
}

std::string QuoteName(std::string_view name) {
  std::string result = "`";
  for (const char letter : name) result.append(letter == '`' ? 2 : 1, letter);
  return result + '`';
}

size_t CountCharacters(std::string_view utf8) {
  constexpr uint64_t kLowBits = 0x0101010101010101;
  size_t count = utf8.size();
  // Most texts are too short for the compiler's vector loop, so this takes a word at a time.
  for (; utf8.size() >= sizeof(uint64_t); utf8.remove_prefix(sizeof(uint64_t))) {
    uint64_t word = 0;
    std::memcpy(&word, utf8.data(), sizeof(word));
    const uint64_t continuations = (word >> 7U) & ~(word >> 6U) & kLowBits;
    count -= (continuations * kLowBits) >> 56U;
  }
  for (const char byte : utf8) count -= IsContinuationByte(byte) ? 1 : 0;
  return count;
}

std::vector<std::string> NearestNames(std::string_view name, std::span<const std::string> candidates, size_t limit) {
  std::vector<std::pair<size_t, size_t>> ranked;
  ranked.reserve(candidates.size());
  for (size_t i = 0; i < candidates.size(); ++i) ranked.emplace_back(EditDistance(name, candidates[i]), i);
  std::ranges::sort(ranked);

  std::vector<std::string> nearest;
  for (const auto& [distance, index] : ranked) {
    if (nearest.size() == limit) break;
    if (!std::ranges::contains(nearest, candidates[index])) nearest.push_back(candidates[index]);
  }
  return nearest;
}

}  // namespace firesteel::core
