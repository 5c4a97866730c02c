#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/error.h"
#include "column/data_type.h"
#include "column/slots.h"
#include "column/value.h"
#include "formats/numbers.h"

// Intervals as text. `type` is a year-month or a day-time interval, whose value counts months or microseconds.
namespace firesteel::core {

inline constexpr ErrorClass kIntervalTooLong{"INTERVAL_ARITHMETIC_OVERFLOW.WITHOUT_SUGGESTION", "22015",
                                             ErrorKind::kArithmetic};
inline constexpr ErrorClass kInvalidDatetimeUnit{"INVALID_PARAMETER_VALUE.DATETIME_UNIT", "22023", ErrorKind::kParse};

/// "YEAR" to "SECOND".
std::string_view IntervalFieldName(IntervalField field);

/// The field that a singular or plural word names, in any case.
std::optional<IntervalField> FindIntervalField(std::string_view word);

/// The months in a year or a month, or the microseconds in one of the other fields.
int64_t IntervalFieldSize(IntervalField field);

struct MultiUnitInterval {
  CalendarInterval value;
  bool has_year_month = false;
  bool has_day_time = false;
  IntervalField start = IntervalField::kSecond;  ///< The largest unit named. Weeks count as days.
  IntervalField end = IntervalField::kYear;      ///< The smallest. Fractions of a second count as seconds.
};

/// "[interval] 1 year -2 weeks 3.5 seconds", with units from years to microseconds.
std::optional<MultiUnitInterval> ParseMultiUnitInterval(std::string_view text);

/// The fields of `type`, as in "-1-2" or "1 02:03:04.5", or a whole literal of that type, as WriteInterval prints it.
std::optional<int64_t> ParseInterval(std::string_view text, const DataType& type);

// The literals below throw if they are not valid. With `legacy` they are calendar intervals.

/// INTERVAL 1 DAY '2' HOURS, given as "1 DAY 2 HOURS". Its type spans the units named.
Value MultiUnitIntervalLiteral(std::string_view text, bool legacy);

/// INTERVAL '1 day 2 hours'.
Value QuotedIntervalLiteral(std::string_view text, bool legacy);

/// INTERVAL 'text' start TO end.
Value UnitToUnitIntervalLiteral(std::string_view text, IntervalField start, IntervalField end, bool legacy);

/// "INTERVAL '1 02:03' DAY TO MINUTE".
char* WriteInterval(int64_t value, const DataType& type, char* out);

/// "1 years 2 days 3.5 seconds".
char* WriteCalendarInterval(const CalendarInterval& interval, char* out);

}  // namespace firesteel::core
