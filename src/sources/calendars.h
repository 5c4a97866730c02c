#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "column/vector.h"
#include "formats/option_map.h"
#include "formats/time_zone.h"

namespace firesteel::core {

// What Spark notes in a file about its calendar.
inline const std::string kVersionKey = "org.apache.spark.version";
inline const std::string kTimeZoneKey = "org.apache.spark.timeZone";
inline const std::string kJulianKey = "org.apache.spark.legacyDateTime";

/// How a file counts days before 1582 and instants before 1900.
enum class Calendar : uint8_t { kGregorian, kJulian, kUnknown };

enum class Direction : uint8_t { kRead, kWrite };

/// What the option `name` says, else the setting spark.sql.FORMAT.NAMEInDIRECTION.
Calendar FindCalendar(std::string_view format, const OptionMap& options, std::string_view name,
                      std::string_view direction, const Settings& settings);

/// Converts flat DATEs or TIMESTAMPs between a file's calendar and ours. Other types stay as they are. Where the
/// calendar is unknown, a value that depends on it is an error.
Vector Rebase(const Vector& values, Calendar calendar, const TimeZone& zone, Direction direction);

}  // namespace firesteel::core
