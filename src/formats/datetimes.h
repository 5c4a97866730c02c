#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "column/value.h"
#include "formats/calendar.h"
#include "formats/numbers.h"
#include "formats/time_zone.h"

// Dates and timestamps as casts and literals read and print them. Blanks around the text are allowed.
namespace firesteel::core {

/// "2020", "2020-1" or "2020-01-31"; after a whole date, a space or a T and then anything.
std::optional<int32_t> ParseDate(std::string_view text);

struct TimestampParts {
  std::optional<int32_t> days;  ///< Missing from a bare time of day, such as "12:30".
  int64_t time_of_day = 0;
  std::optional<TimeZone> zone;
};

/// A date as above, a time "1:02[:03[.456789]][zone]", or both with a space or a T between them.
std::optional<TimestampParts> ParseTimestampParts(std::string_view text);

/// `zone` applies unless the text names one. A bare time is today's.
std::optional<int64_t> ParseTimestamp(std::string_view text, const TimeZone& zone);

/// A zone in the text is ignored.
std::optional<int64_t> ParseTimestampNtz(std::string_view text);

/// The words that literals and casts of constants accept besides: epoch, now, today, yesterday and tomorrow. Gives a
/// value of `type`, which is DATE or a timestamp.
std::optional<Value> ParseSpecialDatetime(std::string_view text, TypeId type, const Settings& settings);

/// The machine's clock, as an instant.
int64_t CurrentMicros();

/// "2020-01-31"; years past 9999 have a plus sign.
char* WriteDate(int32_t days, char* out);

/// A wall clock, with a fraction only as long as it needs: "2020-01-31 01:02:03.5". Pass zone.ToLocal() of an instant.
char* WriteTimestamp(int64_t local, char* out);

/// "01:02:03.5".
char* WriteTimeOfDay(int64_t micros, char* out);

/// A point and up to six digits without trailing zeros, or nothing for 0.
char* WriteSecondFraction(int64_t micros, char* out);

}  // namespace firesteel::core
