// How alike two texts are, in spelling or in sound.
#include <algorithm>
#include <array>
#include <limits>
#include <numeric>

#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/strings/characters.h"
#include "functions/strings/code_points.h"

namespace firesteel::core {
namespace {

/// Levenshtein's distance. Keeps its tables between rows.
class EditDistance {
 public:
  /// -1 if the distance is more than `limit`.
  int32_t operator()(std::string_view left, std::string_view right, int32_t limit) {
    if (limit < 0) return -1;
    if (left.size() > right.size()) std::swap(left, right);
    const bool fits_word = !left.empty() && left.size() <= 64 && IsAscii(left) && IsAscii(right);
    const size_t distance = fits_word ? InOneWord(left, right) : InBand(left, right, static_cast<size_t>(limit));
    return distance <= static_cast<size_t>(limit) ? static_cast<int32_t>(distance) : -1;
  }

 private:
  /// Myers's algorithm: a column of the table is two words, which mark where it rises and where it falls.
  size_t InOneWord(std::string_view pattern, std::string_view text) {
    for (size_t at = 0; at < pattern.size(); ++at) places_[static_cast<uint8_t>(pattern[at])] |= uint64_t{1} << at;
    const size_t last = pattern.size() - 1;
    uint64_t rises = ~uint64_t{0};
    uint64_t falls = 0;
    size_t distance = pattern.size();
    for (const char character : text) {
      const uint64_t matches = places_[static_cast<uint8_t>(character)];
      const uint64_t unchanged = (((matches & rises) + rises) ^ rises) | matches | falls;
      const uint64_t grown = falls | ~(unchanged | rises);
      const uint64_t shrunk = rises & unchanged;
      distance = distance + ((grown >> last) & 1U) - ((shrunk >> last) & 1U);
      const uint64_t grown_above = (grown << 1U) | 1U;
      rises = (shrunk << 1U) | ~(unchanged | grown_above);
      falls = grown_above & unchanged;
    }
    for (const char character : pattern) places_[static_cast<uint8_t>(character)] = 0;
    return distance;
  }

  /// Fills only the cells within `limit` of the diagonal. The others hold more than `limit`, which is all that counts.
  size_t InBand(std::string_view left, std::string_view right, size_t limit) {
    codes_.clear();
    while (!left.empty()) codes_.push_back(TakeCodePoint(left));
    costs_.resize(codes_.size() + 1);
    std::ranges::iota(costs_, size_t{0});
    for (size_t row = 1; !right.empty(); ++row) {
      const int32_t code = TakeCodePoint(right);
      const size_t before = row > limit ? row - limit - 1 : 0;
      if (before > codes_.size()) return limit + 1;
      size_t diagonal = std::exchange(costs_[before], row - before);
      for (size_t column = before + 1; column <= std::min(codes_.size(), row + limit); ++column) {
        const size_t replaced = diagonal + (codes_[column - 1] == code ? 0 : 1);
        diagonal = costs_[column];
        costs_[column] = std::min({replaced, diagonal + 1, costs_[column - 1] + 1});
      }
    }
    return costs_.back();
  }

  std::array<uint64_t, 128> places_{};
  BudgetVector<int32_t> codes_;
  BudgetVector<size_t> costs_;
};

ScalarFunction Levenshtein() {
  const auto unlimited = [distance = EditDistance()](std::string_view left, std::string_view right) mutable {
    return distance(left, right, std::numeric_limits<int32_t>::max());
  };
  return OverloadedRowFunction({unlimited, EditDistance()});
}

/// From 0 to 25 for a letter of the English alphabet, and more for anything else.
size_t LetterIndex(char byte) { return static_cast<uint8_t>((static_cast<uint8_t>(byte) | 0x20U) - 'a'); }

std::string_view Soundex(std::string_view text, StringWriter& out) {
  constexpr std::string_view kSounds = "0123012-02245501262301-202";  // A 0 separates equal sounds, and a - does not.
  constexpr size_t kSize = 4;
  if (text.empty() || LetterIndex(text.front()) >= kSounds.size()) return text;
  char* code = out.Extend(kSize);
  std::fill_n(code, kSize, '0');
  code[0] = static_cast<char>('A' + LetterIndex(text.front()));
  char previous = kSounds[LetterIndex(text.front())];
  for (size_t at = 1, size = 1; at < text.size() && size < kSize; ++at) {
    const size_t letter = LetterIndex(text[at]);
    const char sound = letter < kSounds.size() ? kSounds[letter] : '0';
    if (sound == '-') continue;
    if (sound != '0' && sound != previous) code[size++] = sound;
    previous = sound;
  }
  return out.view();
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"levenshtein"},
       .summary = "levenshtein(a, b[, limit]): how many characters must be added, removed or replaced; -1 past limit.",
       .example = "SELECT levenshtein('flint', 'lent')",
       .result = "2",
       .min_arguments = 2,
       .max_arguments = 3,
       .body = Levenshtein()});
  functions.push_back({.names = {"soundex"},
                       .summary = "A letter and three digits that English names share if they sound alike.",
                       .example = "SELECT soundex('Lovelace')",
                       .result = "L142",
                       .min_arguments = 1,
                       .body = RowFunction(Logic<Soundex>())});
}

const FunctionFamily kSimilarity{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
