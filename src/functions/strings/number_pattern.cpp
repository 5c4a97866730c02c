#include "functions/strings/number_pattern.h"

#include <algorithm>
#include <array>

#include "base/error.h"
#include "formats/decimals.h"

namespace firesteel::core {
namespace {

constexpr size_t kNotFound = std::string_view::npos;

[[noreturn]] void FailFormat(std::string_view error_class, std::string_view format, std::string_view rule) {
  Fail(ErrorClass{error_class, "42601", ErrorKind::kAnalysis}, "'{}' is not a number format: {}.", format, rule);
}

/// One character for each symbol: . for D, a comma for G, - for MI, > for PR, and ? for anything unknown.
std::string ToSymbols(std::string_view format) {
  std::string symbols;
  const std::string upper = AsciiUpper(format);
  for (std::string_view rest = upper; !rest.empty(); rest.remove_prefix(1)) {
    if (rest.starts_with("MI") || rest.starts_with("PR")) {
      symbols += rest.front() == 'M' ? '-' : '>';
      rest.remove_prefix(1);
    } else {
      const size_t known = std::string_view("09.D,G$S").find(rest.front());
      symbols += known == kNotFound ? '?' : "09..,,$S"[known];
    }
  }
  return symbols;
}

void CheckSymbols(std::string_view symbols, std::string_view format) {
  if (symbols.empty()) FailFormat("INVALID_FORMAT.EMPTY", format, "it is empty");
  const size_t digit = symbols.find_first_of("09,");
  const size_t point = symbols.find('.');
  const size_t dollar = symbols.find('$');
  if (digit == kNotFound) FailFormat("INVALID_FORMAT.WRONG_NUM_DIGIT", format, "it needs a 0 or a 9");
  if (dollar != kNotFound && dollar > std::min(digit, point)) {
    FailFormat(dollar > digit ? "INVALID_FORMAT.CUR_MUST_BEFORE_DIGIT" : "INVALID_FORMAT.CUR_MUST_BEFORE_DEC", format,
               "$ goes before the number");
  }
  for (size_t comma = symbols.find(','); comma < point; comma = symbols.find(',', comma + 1)) {
    if (comma == 0 || comma + 1 == symbols.size() || !IsDigit(symbols[comma - 1]) || !IsDigit(symbols[comma + 1])) {
      FailFormat("INVALID_FORMAT.CONT_THOUSANDS_SEPS", format, "a comma or G goes between digits");
    }
  }
  if (symbols.find(',', point) != kNotFound) {
    FailFormat("INVALID_FORMAT.THOUSANDS_SEPS_MUST_BEFORE_DEC", format, "a comma or G goes before the point");
  }
  if (std::ranges::any_of(std::string_view(".S-$>"),
                          [&](char once) { return std::ranges::count(symbols, once) > 1; })) {
    FailFormat("INVALID_FORMAT.WRONG_NUM_TOKEN", format, "the point, $, S, MI and PR may each appear once");
  }
}

bool Take(std::string_view& text, char character) {
  if (!text.starts_with(character)) return false;
  text.remove_prefix(1);
  return true;
}

std::string_view TakeAll(std::string_view& text, std::string_view characters) {
  const std::string_view taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

bool IsBlank(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

/// Adds up to `most` digits to the end of `value`, skipping blanks. Returns how many there were.
size_t TakeDigits(std::string_view& text, size_t most, Int128& value) {
  size_t count = 0;
  for (; !text.empty() && (IsBlank(text.front()) || (IsDigit(text.front()) && count < most)); text.remove_prefix(1)) {
    if (IsBlank(text.front())) continue;
    value = (value * 10) + (text.front() - '0');
    ++count;
  }
  return count;
}

void AppendCopies(char character, size_t count, StringWriter& out) { std::fill_n(out.Extend(count), count, character); }

char* LastOf(StringWriter& out) { return out.Extend(0) - 1; }

/// Puts `sign` before the spaces that the text ends with.
void AppendTrailingSign(char sign, StringWriter& out) {
  const size_t place = out.view().find_last_not_of(' ') + 1;
  out.Append(' ');
  *(out.Extend(0) - out.size() + place) = sign;
}

}  // namespace

NumberPattern::NumberPattern(std::string_view format) {
  const std::string all_symbols = ToSymbols(format);
  CheckSymbols(all_symbols, format);
  std::string_view symbols = all_symbols;
  leading_sign_ = TakeSign(symbols);
  has_dollar_ = Take(symbols, '$');
  for (std::string_view digits = TakeAll(symbols, "09"); !digits.empty(); digits = TakeAll(symbols, "09")) {
    groups_.push_back({.size = digits.size(), .is_padded = digits.front() == '0'});
    whole_digits_ += digits.size();
    Take(symbols, ',');
  }
  has_point_ = Take(symbols, '.');
  scale_ = TakeAll(symbols, "09").size();
  trailing_sign_ = Take(symbols, '>') ? Sign::kBrackets : TakeSign(symbols);
  if (!symbols.empty()) {
    FailFormat("INVALID_FORMAT.UNEXPECTED_TOKEN", format,
               "write MI or S, $, digits and commas, a point, digits, and PR, MI or S, in that order");
  }
}

NumberPattern::Sign NumberPattern::TakeSign(std::string_view& symbols) {
  if (Take(symbols, 'S')) return Sign::kAlways;
  return Take(symbols, '-') ? Sign::kIfNegative : Sign::kNone;
}

bool NumberPattern::TakeWholePart(std::string_view& text, Int128& value) const {
  if (groups_.empty()) return true;
  // The groups of the text are the last ones of the format.
  const auto is_part = [](char byte) { return IsDigit(byte) || IsBlank(byte) || byte == ','; };
  const auto commas = static_cast<size_t>(std::count(text.begin(), std::ranges::find_if_not(text, is_part), ','));
  if (commas >= groups_.size()) return false;
  const size_t first = groups_.size() - 1 - commas;
  for (size_t index = 0; index < groups_.size(); ++index) {
    if (index > first && !Take(text, ',')) return false;
    const size_t count = index < first ? 0 : TakeDigits(text, groups_[index].size, value);
    if (groups_[index].is_padded && count != groups_[index].size) return false;
  }
  return text.empty() || !IsDigit(text.front());
}

std::optional<Int128> NumberPattern::Parse(std::string_view text) const {
  bool is_negative = false;
  const auto take_sign = [&](Sign sign) {
    if (sign == Sign::kAlways && Take(text, '+')) return;
    if ((sign == Sign::kAlways || sign == Sign::kIfNegative) && Take(text, '-')) is_negative = !is_negative;
  };
  const bool has_digits = std::ranges::any_of(text, IsDigit);
  const bool is_bracketed = trailing_sign_ == Sign::kBrackets && Take(text, '<');
  take_sign(leading_sign_);
  if (has_dollar_ && !text.empty() && !Take(text, '$')) return std::nullopt;
  Int128 value = 0;
  if (!TakeWholePart(text, value)) return std::nullopt;
  const size_t fraction_digits = has_point_ && Take(text, '.') && scale_ > 0 ? TakeDigits(text, scale_, value) : 0;
  take_sign(trailing_sign_);
  if (is_bracketed && !Take(text, '>')) return std::nullopt;
  if (!text.empty() || !has_digits) return std::nullopt;
  value *= kPowersOfTen[scale_ - fraction_digits];
  return is_negative != is_bracketed ? -value : value;
}

void NumberPattern::WriteWholePart(std::string_view digits, bool overflows, char sign, StringWriter& out) const {
  // A leading sign floats up to the first character that is not a space.
  const auto append_space = [&] {
    out.Append(' ');
    for (char* last = LastOf(out); last != out.view().data() && (last[-1] == sign || last[-1] == '<'); --last) {
      std::swap(last[-1], last[0]);
    }
  };
  size_t unused = overflows ? 0 : whole_digits_ - digits.size();
  for (const Group& group : groups_) {
    if (&group != groups_.data()) IsDigit(out.view().back()) ? out.Append(',') : append_space();
    const size_t padding = std::min(unused, group.size);
    unused -= padding;
    for (size_t count = 0; count < padding; ++count) group.is_padded ? out.Append('0') : append_space();
    if (overflows) {
      AppendCopies('#', group.size, out);
    } else {
      out.Append(digits.substr(0, group.size - padding));
      digits.remove_prefix(group.size - padding);
    }
  }
}

void NumberPattern::Write(Int128 unscaled, int scale, StringWriter& out) const {
  const bool is_negative = unscaled < 0;
  std::array<char, kMaxWrittenSize> buffer;
  std::string_view fraction(buffer.data(), WriteDecimal(is_negative ? -unscaled : unscaled, scale, buffer.data()));
  Take(fraction, '0');
  const std::string_view whole = fraction.substr(0, fraction.find('.'));
  fraction.remove_prefix(std::min(whole.size() + 1, fraction.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  const bool overflows = whole.size() > whole_digits_ || fraction.size() > scale_;

  const char sign = is_negative ? '-' : '+';
  const auto shows = [&](Sign kind) { return kind == Sign::kAlways || (kind != Sign::kNone && is_negative); };
  if (trailing_sign_ == Sign::kBrackets && is_negative) out.Append('<');
  if (leading_sign_ != Sign::kNone) out.Append(shows(leading_sign_) ? sign : ' ');
  if (has_dollar_) out.Append('$');
  WriteWholePart(whole, overflows, sign, out);
  if (has_point_) {
    if (out.view().ends_with(' ')) *LastOf(out) = '0';
    out.Append(scale_ > 0 ? '.' : ' ');
  }
  if (!overflows) out.Append(fraction);
  AppendCopies(overflows ? '#' : '0', overflows ? scale_ : scale_ - fraction.size(), out);
  if (shows(trailing_sign_)) {
    AppendTrailingSign(trailing_sign_ == Sign::kBrackets ? '>' : sign, out);
  } else if (trailing_sign_ != Sign::kNone) {
    out.Append(trailing_sign_ == Sign::kBrackets ? "  " : " ");
  }
}

}  // namespace firesteel::core
