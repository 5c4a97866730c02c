#pragma once

#include <cstdint>

#include "formats/time_zone.h"

// Spark 2, Hive and java.util count days before 1582-10-15 in the Julian calendar, and know no zone's history before
// 1900. These convert between their numbers and ours so that a value keeps its text.
namespace firesteel::core {

/// From here on, both give a day or an instant the same number.
inline constexpr int32_t kFirstGregorianDay = -141'427;
inline constexpr int64_t kFirstAgreedInstant = -2'208'988'800'000'000;

int32_t DaysFromJulian(int32_t days);
int32_t DaysToJulian(int32_t days);

int64_t InstantFromJulian(int64_t micros, const TimeZone& zone);
int64_t InstantToJulian(int64_t micros, const TimeZone& zone);

}  // namespace firesteel::core
