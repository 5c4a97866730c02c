#pragma once

#include "column/vector.h"
#include "sources/parquet/options.h"

namespace firesteel::core::parquet_files {

enum class Direction : uint8_t { kRead, kWrite };

/// Converts flat DATEs or TIMESTAMPs without NULLs between a file's calendar and ours. Other types stay as they are.
/// Where the calendar is unknown, a value that depends on it is an error.
Vector Rebase(const Vector& values, Calendar calendar, const TimeZone& zone, Direction direction);

}  // namespace firesteel::core::parquet_files
