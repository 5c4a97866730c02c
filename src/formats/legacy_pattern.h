#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "formats/datetime_pattern.h"

// The calendar and the parser of Java's SimpleDateFormat, which DatetimePattern uses under the legacy rules.
namespace firesteel::core {

/// An American week, which starts on Sunday and belongs to the year of its Saturday.
struct LegacyWeek {
  int32_t weekday;  ///< 0 for Monday, in the Julian calendar before October 1582.
  int32_t year;
  int32_t of_year;
  int32_t of_month;
};

LegacyWeek LegacyWeekOf(int32_t days);

/// Text may follow what the elements match. If `lenient`, a field past its range carries into the next larger one.
std::optional<TimestampParts> ParseLegacyParts(std::span<const DatetimePattern::Element> elements,
                                               std::string_view text, bool lenient);

}  // namespace firesteel::core
