#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "base/text.h"
#include "formats/numbers.h"

namespace firesteel::core {

/// Reads text from left to right. A Take that does not match moves nothing. Copy it to look ahead.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : rest_(text) {}

  std::string_view rest() const { return rest_; }
  bool AtEnd() const { return rest_.empty(); }
  bool At(char character) const { return rest_.starts_with(character); }
  void Skip(size_t count) { rest_.remove_prefix(count); }

  bool Take(char character) {
    if (!At(character)) return false;
    Skip(1);
    return true;
  }

  bool TakeIgnoringCase(std::string_view text) {
    if (!EqualsIgnoreCase(rest_.substr(0, text.size()), text)) return false;
    Skip(text.size());
    return true;
  }

  /// Takes a sign if there is one, and gives -1 or 1.
  int TakeSign() {
    if (Take('-')) return -1;
    Take('+');
    return 1;
  }

  template <typename Predicate>
  std::string_view TakeWhile(Predicate matches, size_t limit = std::string_view::npos) {
    size_t size = 0;
    while (size < rest_.size() && size < limit && matches(rest_[size])) ++size;
    const std::string_view taken(rest_.data(), size);
    Skip(size);
    return taken;
  }

  std::string_view TakeDigits(size_t limit = std::string_view::npos) { return TakeWhile(IsDigit, limit); }

  std::string_view TakeLetters() {
    return TakeWhile([](char next) { return (next >= 'a' && next <= 'z') || (next >= 'A' && next <= 'Z'); });
  }

  /// Whether there were any.
  bool SkipBlanks() {
    return !TakeWhile([](char next) { return static_cast<unsigned char>(next) <= ' '; }).empty();
  }

  /// As many digits as there are, up to `max_digits`, which is at most 18.
  std::optional<int64_t> TakeNumber(size_t min_digits, size_t max_digits) {
    int64_t value = 0;
    size_t size = 0;
    for (; size < max_digits && size < rest_.size() && IsDigit(rest_[size]); ++size) {
      value = (value * 10) + (rest_[size] - '0');
    }
    if (size < min_digits) return std::nullopt;
    Skip(size);
    return value;
  }

 private:
  std::string_view rest_;
};

/// The digits after a second's point, as microseconds. Those past the sixth are dropped.
constexpr int64_t FractionToMicros(std::string_view digits) {
  int64_t micros = 0;
  for (size_t index = 0; index < 6; ++index) micros = (micros * 10) + (index < digits.size() ? digits[index] - '0' : 0);
  return micros;
}

}  // namespace firesteel::core
