#include "formats/datetime_pattern.h"

#include <algorithm>
#include <array>
#include <span>

#include "formats/datetime_settings.h"
#include "formats/text_cursor.h"

// Compiles patterns. datetime_pattern_format.cpp and datetime_pattern_parse.cpp apply them.
namespace firesteel::core {
namespace {

using Element = DatetimePattern::Element;
using Use = DatetimePattern::Use;

constexpr ErrorClass kTooManyLetters{"INVALID_DATETIME_PATTERN.LENGTH", "22007", ErrorKind::kIllegalArgument};
constexpr ErrorClass kWeekBasedLetter{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_WEEK_BASED_PATTERN", "42K0B",
                                      ErrorKind::kIllegalArgument};
constexpr ErrorClass kIllegalLetter{"INVALID_DATETIME_PATTERN.ILLEGAL_CHARACTER", "22007", ErrorKind::kIllegalArgument};
constexpr ErrorClass kRetiredPattern{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.DATETIME_PATTERN_RECOGNITION", "42K0B"};

constexpr int kMaxOptionalDepth = 100;

/// How often a letter may be repeated, or 0 if it is not one of Spark's.
int MaxCount(char letter) {
  constexpr std::string_view kLetters = "GyDMLdQqEFahKkHmsSVzOXxZg";
  constexpr std::string_view kCounts = "4634424441122222292445559";
  const size_t index = kLetters.find(letter);
  return index == std::string_view::npos ? 0 : kCounts[index] - '0';
}

void CheckLetters(std::string_view pattern, const Element& element, Use use) {
  const auto is_one_of = [&](std::string_view letters) { return letters.contains(element.letter); };
  const std::string run(static_cast<size_t>(element.count), element.letter);
  if (is_one_of("YWwuec")) {
    Fail(kWeekBasedLetter,
         "The week-based '{}' in the pattern '{}' is not supported. Use 'y' for the year, or extract().", run, pattern);
  }
  if (is_one_of("ABNnp")) Fail(kIllegalLetter, "The pattern '{}' may not use '{}'.", pattern, run);
  if (use == Use::kParse && is_one_of("EFQqg")) {
    Fail(kIllegalLetter, "'{}' in the pattern '{}' can be printed but not parsed.", run, pattern);
  }
  const int max_count = MaxCount(element.letter);
  if (max_count == 0) {
    Fail(kInvalidDatetimePattern, "'{}' in the pattern '{}' is not a field. Put literal letters in single quotes.", run,
         pattern);
  }
  if (element.count > max_count || run == "V" || run == "OO" || run == "OOO") {
    Fail(is_one_of("GyMLEQq") ? kTooManyLetters : kInvalidDatetimePattern,
         "'{}' in the pattern '{}' has the wrong length.", run, pattern);
  }
}

/// Reads what follows an opening quote. Two quotes in a row stand for one.
std::string TakeQuoted(TextCursor& cursor, std::string_view pattern) {
  std::string text;
  while (true) {
    text += cursor.TakeWhile([](char next) { return next != '\''; });
    if (!cursor.Take('\'')) Fail(kInvalidDatetimePattern, "A quote in the pattern '{}' is not closed.", pattern);
    if (!cursor.Take('\'')) return text.empty() ? "'" : text;
    text += '\'';
  }
}

/// Cuts a pattern into runs of letters and literal text. `symbols` are what else is not literal.
std::vector<Element> SplitPattern(std::string_view pattern, std::string_view symbols) {
  std::vector<Element> elements;
  for (TextCursor cursor(pattern); !cursor.AtEnd();) {
    const char first = cursor.rest().front();
    if (cursor.Take('\'')) {
      elements.push_back({.text = TakeQuoted(cursor, pattern)});
    } else if (!TextCursor(cursor.rest().substr(0, 1)).TakeLetters().empty()) {
      const size_t count = cursor.TakeWhile([&](char next) { return next == first; }).size();
      elements.push_back({.letter = first, .count = static_cast<int>(count)});
    } else {
      elements.push_back(symbols.contains(first) ? Element{.letter = first} : Element{.text = std::string(1, first)});
      cursor.Skip(1);
    }
  }
  return elements;
}

bool IsLegacyElement(const Element& element) {
  constexpr int kMaxCount = 64;
  if (element.letter == 'X') return element.count <= 3;
  return std::string_view("'GyYMLdDFwWEuaHkKhmsSzZ").contains(element.letter) && element.count <= kMaxCount;
}

std::vector<Element> CompileLegacy(std::string_view pattern) {
  std::vector<Element> elements = SplitPattern(pattern, "");
  const auto wrong = std::ranges::find_if_not(elements, IsLegacyElement);
  if (wrong != elements.end()) {
    Fail(kInvalidDatetimePattern, "'{}' in the pattern '{}' is not a field of the legacy patterns.",
         std::string(static_cast<size_t>(wrong->count), wrong->letter), pattern);
  }
  return elements;
}

/// The digits of a number that always has that many, else 0.
int FixedWidth(const Element& element) {
  if (element.letter == 'D') return element.count == 3 ? 3 : 0;
  return element.count == 2 && std::string_view("yMLdhKkHms").contains(element.letter) ? 2 : 0;
}

std::vector<Element> CompileModern(std::string_view pattern, Use use) {
  std::vector<Element> elements = SplitPattern(pattern, "[]{}#");
  int depth = 0;
  for (const Element& element : elements) {
    if (element.count > 0) CheckLetters(pattern, element, use);
    if (std::string_view("{}#").contains(element.letter)) {
      Fail(kInvalidDatetimePattern, "Put the '{}' in the pattern '{}' in single quotes.", element.letter, pattern);
    }
    if (element.letter == '[' && ++depth > kMaxOptionalDepth) {
      Fail(kInvalidDatetimePattern, "A pattern may nest up to {} optional sections.", kMaxOptionalDepth);
    }
    if (element.letter == ']' && --depth < 0)
      Fail(kInvalidDatetimePattern, "A ']' in the pattern '{}' has no '['.", pattern);
  }
  elements.insert(elements.end(), static_cast<size_t>(depth), Element{.letter = ']'});

  // Without an era to show, years are signed: Java's 'u'.
  const bool has_era = std::ranges::contains(elements, 'G', &Element::letter);
  int reserved = 0;
  for (size_t index = elements.size(); index-- > 0;) {
    Element& element = elements[index];
    element.reserved_digits = reserved;
    reserved = FixedWidth(element) == 0 ? 0 : reserved + FixedWidth(element);
    if (element.letter == 'y' && !has_era) element.letter = 'u';
  }
  return elements;
}

std::optional<FixedLayout> FindLayout(std::span<const Element> elements, DatetimePattern::Rules rules) {
  const std::string_view letters = rules >= DatetimePattern::Rules::kLegacy ? "yMdHmsS" : "uMdHmsS";
  FixedLayout layout;
  for (const Element& element : elements) {
    if (element.letter == Element::kLiteral) {
      if (!layout.AddLiteral(element.text)) return std::nullopt;
      continue;
    }
    const size_t field = letters.find(element.letter);
    const bool pads_millis = element.letter == 'S' && element.count != 3 && rules == DatetimePattern::Rules::kLegacy;
    if (field == std::string_view::npos || pads_millis ||
        !layout.AddField(static_cast<FixedLayout::Field>(field), element.count)) {
      return std::nullopt;
    }
  }
  return layout;
}

}  // namespace

DatetimePattern::DatetimePattern(std::string_view pattern, Use use, Rules rules) : rules_(rules) {
  std::vector<Element> as_legacy = SplitPattern(pattern, "");
  const bool is_legacy_pattern = std::ranges::all_of(as_legacy, IsLegacyElement);
  try {
    elements_ = is_legacy() ? CompileLegacy(pattern) : CompileModern(pattern, use);
  } catch (const QueryError& error) {
    if (!is_legacy_pattern) throw;
    Fail(kRetiredPattern, "{} Or set spark.sql.legacy.timeParserPolicy to LEGACY, for the patterns of Spark 2.",
         error.message());
  }
  layout_ = FindLayout(elements_, rules);
  if (rules == Rules::kChecked && is_legacy_pattern) legacy_elements_ = std::move(as_legacy);
}

DatetimePattern::DatetimePattern(std::string_view pattern, Use use, const Settings& settings)
    : DatetimePattern(pattern, use, RulesOf(settings, Rules::kLenient)) {}

DatetimePattern::Rules DatetimePattern::RulesOf(const Settings& settings, Rules legacy) {
  const TimeParserPolicy policy = TimeParserPolicyOf(settings);
  if (policy == TimeParserPolicy::kLegacy) return legacy;
  return policy == TimeParserPolicy::kException ? Rules::kChecked : Rules::kModern;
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
