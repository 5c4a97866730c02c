#include "sources/parquet/options.h"

#include "formats/option_map.h"
#include "sources/module_support.h"

namespace firesteel::core::parquet_files {
namespace {

Calendars FindCalendars(const OptionMap& options, std::string_view direction, const Settings& settings) {
  return {.datetimes = FindCalendar("parquet", options, "datetimeRebaseMode", direction, settings),
          .int96 = FindCalendar("parquet", options, "int96RebaseMode", direction, settings),
          .zone = SessionTimeZone(settings)};
}

TimestampLayout FindTimestampLayout(const Settings& settings) {
  constexpr std::string_view kKey = "spark.sql.parquet.outputTimestampType";
  const std::string name = AsciiUpper(SettingText(settings, kKey, "INT96"));
  if (name == "INT96") return TimestampLayout::kInt96;
  if (name == "TIMESTAMP_MICROS") return TimestampLayout::kMicros;
  if (name == "TIMESTAMP_MILLIS") return TimestampLayout::kMillis;
  FailInvalidSetting(kKey, name, "INT96, TIMESTAMP_MICROS or TIMESTAMP_MILLIS");
}

}  // namespace

ReadOptions::ReadOptions(std::span<const Option> options, const Settings& settings)
    : is_case_sensitive(settings.Get(kCaseSensitive)),
      reads_binary_as_string(SettingFlag(settings, "spark.sql.parquet.binaryAsString", "false")),
      reads_nanos_as_long(SettingFlag(settings, "spark.sql.legacy.parquet.nanosAsLong", "false")),
      infers_local_timestamps(SettingFlag(settings, "spark.sql.parquet.inferTimestampNTZ.enabled", "true")) {
  const OptionMap given(options);
  merges_schemas =
      given.FindBoolean("mergeSchema").value_or(SettingFlag(settings, "spark.sql.parquet.mergeSchema", "false"));
  calendars = FindCalendars(given, "Read", settings);
  RefuseSetting(settings, "spark.sql.parquet.fieldId.read.enabled", "false");
  RefuseSetting(settings, "spark.sql.parquet.int96TimestampConversion", "false");
  RefuseSetting(settings, "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing", "false");
}

WriteOptions::WriteOptions(std::span<const Option> options, const Settings& settings)
    : timestamps(FindTimestampLayout(settings)),
      uses_legacy_layout(SettingFlag(settings, "spark.sql.parquet.writeLegacyFormat", "false")),
      calendars(FindCalendars({}, "Write", settings)) {
  constexpr uint64_t kMebibyte = uint64_t{1} << 20U;
  const OptionMap given(options);
  const std::string usual_codec = SettingText(settings, "spark.sql.parquet.compression.codec", "snappy");
  codec = AsciiLower(given.Find("compression", "parquet.compression").value_or(usual_codec));
  uses_dictionaries = given.FindBoolean("parquet.enable.dictionary").value_or(true);
  row_group_bytes = given.FindCount("parquet.block.size").value_or(128 * kMebibyte);
  page_bytes = given.FindCount("parquet.page.size").value_or(kMebibyte);
  for (const std::string_view keys : {"column.keys", "footer.key", "uniform.key"}) {
    RefuseHadoopSetting(Format("parquet.encryption.{}", keys), options, settings);
  }
}

}  // namespace firesteel::core::parquet_files
