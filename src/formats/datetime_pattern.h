#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/datetimes.h"
#include "formats/fixed_layout.h"

namespace firesteel::core {

/// A compiled Java pattern such as "yyyy-MM-dd['T'HH:mm:ss.SSSXXX]", with Spark's restrictions and English names.
/// Immutable, so threads may share one.
class DatetimePattern {
 public:
  enum class Use : uint8_t { kFormat, kParse };

  enum class Rules : uint8_t {
    kModern,   ///< Those of java.time.
    kChecked,  ///< The same, but text that only kLegacy reads is an error.
    kLegacy,   ///< Those of SimpleDateFormat, which Spark 2 gave to functions.
    kLenient,  ///< Those that Spark 2 gave to CSV and JSON: a 13th month is next January.
  };

  /// Throws if the pattern is not valid for that use.
  DatetimePattern(std::string_view pattern, Use use, Rules rules = Rules::kModern);

  /// For a date or TIMESTAMP in CSV or JSON, by the rules that spark.sql.legacy.timeParserPolicy chooses.
  DatetimePattern(std::string_view pattern, Use use, const Settings& settings);

  /// The rules that this setting chooses, given which are its legacy ones.
  static Rules RulesOf(const Settings& settings, Rules legacy);

  /// Appends an instant as it reads in `zone`. For a wall clock or a date's midnight, pass TimeZone().
  void Format(int64_t instant, const TimeZone& zone, std::string& out) const;

  /// Under the modern rules the whole text must match. Fields that the pattern lacks are those of 1970-01-01 00:00:00.
  std::optional<int32_t> ParseDate(std::string_view text) const;
  std::optional<int64_t> ParseTimestamp(std::string_view text, const TimeZone& zone) const;
  std::optional<int64_t> ParseTimestampNtz(std::string_view text) const;
  std::optional<TimestampParts> ParseParts(std::string_view text) const;

  /// A run of one pattern letter, literal text, or a bracket of an optional section.
  struct Element {
    static constexpr char kLiteral = '\'';

    char letter = kLiteral;
    int count = 0;
    std::string text;
    int reserved_digits = 0;  ///< What the fixed-width numbers right after this one need, as in "yyyyMMdd".
  };

 private:
  bool is_legacy() const { return rules_ >= Rules::kLegacy; }
  std::optional<TimestampParts> ReadElements(std::string_view text) const;
  std::optional<int64_t> ToInstant(int64_t local, const TimeZone& zone) const;

  Rules rules_;
  std::vector<Element> elements_;
  std::optional<FixedLayout> layout_;
  std::vector<Element> legacy_elements_;  ///< Under kChecked, if the pattern is a legacy one too.
};

inline constexpr ErrorClass kInvalidDatetimePattern{"INVALID_DATETIME_PATTERN.WITH_SUGGESTION", "22007",
                                                    ErrorKind::kRuntime};

/// In English, from "January" and from "Monday".
std::string_view MonthName(int32_t month);
std::string_view WeekdayName(int32_t weekday);

}  // namespace firesteel::core
