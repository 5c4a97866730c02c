#include "sources/parquet/calendars.h"

#include "formats/julian_calendar.h"
#include "sources/parquet/slots.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr ErrorClass kReadsAncient{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME", "42K0B"};
constexpr ErrorClass kWritesAncient{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME", "42K0B"};

}  // namespace

Vector Rebase(const Vector& values, Calendar calendar, const TimeZone& zone, Direction direction) {
  const bool is_date = values.type().Is(TypeId::kDate);
  if (calendar == Calendar::kGregorian || (!is_date && !values.type().Is(TypeId::kTimestamp))) return values;
  const std::optional<Bounds> bounds = FindBounds(values);
  if (!bounds.has_value() || bounds->min >= (is_date ? kFirstGregorianDay : kFirstAgreedInstant)) return values;
  const bool reads = direction == Direction::kRead;
  if (calendar == Calendar::kUnknown) {
    Fail(reads ? kReadsAncient : kWritesAncient,
         "Spark 2 and Hive count dates before 1582 and timestamps before 1900 differently. Set "
         "spark.sql.parquet.datetimeRebaseModeIn{0} and int96RebaseModeIn{0} to LEGACY for their way, else CORRECTED.",
         reads ? "Read" : "Write");
  }
  if (is_date) return ConvertSlots<int32_t>(values, TypeId::kDate, reads ? DaysFromJulian : DaysToJulian);
  return ConvertSlots<int64_t>(values, TypeId::kTimestamp, [&](int64_t micros) {
    return reads ? InstantFromJulian(micros, zone) : InstantToJulian(micros, zone);
  });
}

}  // namespace firesteel::core::parquet_files
