#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "column/vector.h"
#include "formats/time_zone.h"
#include "plan/data_source.h"
#include "sources/calendars.h"

namespace firesteel::core::parquet_files {

// What Spark notes in a footer.
inline const std::string kSchemaKey = "org.apache.spark.sql.parquet.row.metadata";
inline const std::string kJulianInt96Key = "org.apache.spark.legacyINT96";

struct Calendars {
  Calendar datetimes = Calendar::kGregorian;
  Calendar int96 = Calendar::kGregorian;
  TimeZone zone;
};

struct ReadOptions {
  ReadOptions(std::span<const Option> options, const Settings& settings);

  bool merges_schemas;
  bool is_case_sensitive;
  bool reads_binary_as_string;
  bool reads_nanos_as_long;
  bool infers_local_timestamps;
  Calendars calendars;  ///< For files that Spark did not write.
};

enum class TimestampLayout : uint8_t { kInt96, kMicros, kMillis };

struct WriteOptions {
  WriteOptions(std::span<const Option> options, const Settings& settings);

  std::string codec;  ///< As Spark names it, in lower case.
  TimestampLayout timestamps;
  bool uses_legacy_layout;
  bool uses_dictionaries;
  uint64_t row_group_bytes;
  uint64_t page_bytes;
  Calendars calendars;
};

}  // namespace firesteel::core::parquet_files
