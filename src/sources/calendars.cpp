#include "sources/calendars.h"

#include "formats/julian_calendar.h"
#include "sources/module_support.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kReadsAncient{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.READ_ANCIENT_DATETIME", "42K0B"};
constexpr ErrorClass kWritesAncient{"INCONSISTENT_BEHAVIOR_CROSS_VERSION.WRITE_ANCIENT_DATETIME", "42K0B"};

template <typename T, typename Convert>
Vector ConvertValues(const Vector& input, const Convert& convert) {
  Buffer slots = Buffer::Zeroed<T>(input.size());
  const uint8_t* const nulls = input.nulls();
  for (size_t row = 0; row < input.size(); ++row) {
    if (nulls == nullptr || nulls[row] == 0) slots.mutable_data<T>()[row] = convert(input.values<T>()[row]);
  }
  return Vector::Flat(input.type(), input.size(), std::move(slots), input.null_buffer());
}

}  // namespace

Calendar FindCalendar(std::string_view format, const OptionMap& options, std::string_view name,
                      std::string_view direction, const Settings& settings) {
  const std::string key = Format("spark.sql.{}.{}In{}", format, name, direction);
  const std::string mode = AsciiUpper(options.Find(name).value_or(SettingText(settings, key, "CORRECTED")));
  if (mode == "CORRECTED") return Calendar::kGregorian;
  if (mode == "LEGACY") return Calendar::kJulian;
  if (mode == "EXCEPTION") return Calendar::kUnknown;
  FailInvalidOption(name, mode, "CORRECTED, LEGACY or EXCEPTION");
}

Vector Rebase(const Vector& values, Calendar calendar, const TimeZone& zone, Direction direction) {
  const bool is_date = values.type().Is(TypeId::kDate);
  if (calendar == Calendar::kGregorian || (!is_date && !values.type().Is(TypeId::kTimestamp))) return values;
  const std::optional<Bounds> bounds = FindBounds(values);
  if (!bounds.has_value() || bounds->min >= (is_date ? kFirstGregorianDay : kFirstAgreedInstant)) return values;
  const bool reads = direction == Direction::kRead;
  if (calendar == Calendar::kUnknown) {
    Fail(reads ? kReadsAncient : kWritesAncient,
         "Spark 2 and Hive count dates before 1582 and timestamps before 1900 differently. Set the format's "
         "settings that end in RebaseModeIn{} to LEGACY for their way, else CORRECTED.",
         reads ? "Read" : "Write");
  }
  if (is_date) return ConvertValues<int32_t>(values, reads ? DaysFromJulian : DaysToJulian);
  return ConvertValues<int64_t>(
      values, [&](int64_t micros) { return reads ? InstantFromJulian(micros, zone) : InstantToJulian(micros, zone); });
}

}  // namespace firesteel::core
