#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/calendar.h"

// Values of the type TIME. They count nanoseconds since midnight, and are always whole microseconds.
namespace firesteel::core {

constexpr int64_t TimeFromMicros(int64_t micros) { return micros * 1000; }
constexpr int64_t MicrosOfTime(int64_t time) { return time / 1000; }

/// Keeps `precision` digits of the second's fraction.
int64_t TruncateTime(int64_t time, int precision);

/// "13:02[:03[.456789]]" or "1:02[:03[.456789]] PM".
std::optional<int64_t> ParseTime(std::string_view text);

/// "13:02:03.5".
char* WriteTime(int64_t time, char* out);

}  // namespace firesteel::core
