#include "formats/datetime_pattern.h"

#include <algorithm>
#include <array>

#include "formats/text_cursor.h"

// Compiles patterns. datetime_pattern_format.cpp and datetime_pattern_parse.cpp apply them.
namespace firesteel::core {
namespace {

using Element = DatetimePattern::Element;

constexpr ErrorClass kInvalidPattern{"INVALID_DATETIME_PATTERN.WITH_SUGGESTION", "22007", ErrorKind::kRuntime};
constexpr ErrorClass kIllegalLetter{"INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", "22007", ErrorKind::kIllegalArgument};
constexpr ErrorClass kRetiredPattern{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", "42K0B"};

constexpr int kMaxOptionalDepth = 100;

/// How often a letter may be repeated, or 0 if it is not one of Spark's.
int MaxCount(char letter) {
  constexpr std::string_view kLetters = "GyDMLdQqEFahKkHmsSVzOXxZ";
  constexpr std::string_view kCounts = "463442444112222229244555";
  const size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? 0 : kCounts[index] - '0';
}

void CheckLetters(std::string_view pattern, const Element& element, DatetimePattern::Use use) {
  const auto is_one_of = [&](std::string_view letters) { return letters.contains(element.letter); };
  const std::string run(static_cast<size_t>(element.count), element.letter);
  if (is_one_of("YWwu")) {
    Fail(kRetiredPattern,
         "The week-based '{}' in the pattern '{}' is not supported. Use 'y' for the year, or extract().", run, pattern);
  }
  if (is_one_of("ABNnpec")) Fail(kIllegalLetter, "The pattern '{}' may not use '{}'.", pattern, run);
  if (use == DatetimePattern::Use::kParse && is_one_of("EFQq")) {
    Fail(is_one_of("EF") ? kRetiredPattern : kIllegalLetter, "'{}' in the pattern '{}' can be printed but not parsed.",
         run, pattern);
  }
  const int max_count = MaxCount(element.letter);
  if (max_count == 0) {
    Fail(kInvalidPattern, "'{}' in the pattern '{}' is not a field. Put literal letters in single quotes.", run,
         pattern);
  }
  const bool missing_form = run == "V" || run == "OO" || run == "OOO";
  if (element.count > max_count || missing_form) {
    Fail(is_one_of("QqVOXx") ? kInvalidPattern : kRetiredPattern, "'{}' in the pattern '{}' has the wrong length.", run,
         pattern);
  }
}

/// Reads what follows an opening quote. Two quotes in a row stand for one.
std::string TakeQuoted(TextCursor& cursor, std::string_view pattern) {
  std::string text;
  while (true) {
    text += cursor.TakeWhile([](char next) { return next != '\''; });
    if (!cursor.Take('\'')) Fail(kInvalidPattern, "A quote in the pattern '{}' is not closed.", pattern);
    if (!cursor.Take('\'')) return text.empty() ? "'" : text;
    text += '\'';
  }
}

Element TakeElement(TextCursor& cursor, std::string_view pattern, DatetimePattern::Use use) {
  if (cursor.Take('\'')) return {.text = TakeQuoted(cursor, pattern)};
  const char first = cursor.rest().front();
  if (!TextCursor(cursor.rest().substr(0, 1)).TakeLetters().empty()) {
    const size_t count = cursor.TakeWhile([&](char next) { return next == first; }).size();
    Element element{.letter = first, .count = static_cast<int>(count)};
    CheckLetters(pattern, element, use);
    return element;
  }
  cursor.Skip(1);
  if (first == '{' || first == '}' || first == '#') {
    Fail(kRetiredPattern, "Put the '{}' in the pattern '{}' in single quotes.", first, pattern);
  }
  if (first == '[' || first == ']') return {.letter = first};
  return {.text = std::string(1, first)};
}

/// The digits of a number that always has that many, else 0.
int FixedWidth(const Element& element) {
  if (element.letter == 'D') return element.count == 3 ? 3 : 0;
  return element.count == 2 && std::string_view("yMLdhKkHms").contains(element.letter) ? 2 : 0;
}

}  // namespace

DatetimePattern::DatetimePattern(std::string_view pattern, Use use) {
  int depth = 0;
  for (TextCursor cursor(pattern); !cursor.AtEnd();) {
    const Element& element = elements_.emplace_back(TakeElement(cursor, pattern, use));
    if (element.letter == '[' && ++depth > kMaxOptionalDepth) {
      Fail(kInvalidPattern, "A pattern may nest up to {} optional sections.", kMaxOptionalDepth);
    }
    if (element.letter == ']' && --depth < 0) Fail(kRetiredPattern, "A ']' in the pattern '{}' has no '['.", pattern);
  }
  elements_.insert(elements_.end(), static_cast<size_t>(depth), Element{.letter = ']'});

  // Without an era to show, years are signed: Java's 'u'.
  const bool has_era = std::ranges::any_of(elements_, [](const Element& element) { return element.letter == 'G'; });
  int reserved = 0;
  for (size_t index = elements_.size(); index-- > 0;) {
    Element& element = elements_[index];
    element.reserved_digits = reserved;
    reserved = FixedWidth(element) == 0 ? 0 : reserved + FixedWidth(element);
    if (element.letter == 'y' && !has_era) element.letter = 'u';
  }
}

std::string_view MonthName(int32_t month) {
  constexpr std::array<std::string_view, kMonthsPerYear> kNames{"January",   "February", "March",    "April",
                                                                "May",       "June",     "July",     "August",
                                                                "September", "October",  "November", "December"};
  return kNames[month - 1];
}

std::string_view WeekdayName(int32_t weekday) {
  constexpr std::array<std::string_view, kDaysPerWeek> kNames{"Monday", "Tuesday",  "Wednesday", "Thursday",
                                                              "Friday", "Saturday", "Sunday"};
  return kNames[weekday];
}

}  // namespace firesteel::core
