#include "formats/time_formatter.h"

#include <array>
#include <functional>

#include "column/vector_builder.h"

namespace firesteel::core {
namespace {

std::optional<DatetimePattern> FindPattern(const OptionMap& options, std::string_view key, const Settings& settings) {
  return options.Find(key).transform(
      [&](const std::string& text) { return DatetimePattern(text, DatetimePattern::Use::kFormat, settings); });
}

char* WriteIsoLocalTime(int64_t local, TimeFormatter::Fraction style, char* out) {
  const int64_t fraction = FloorModulo(local, kMicrosPerSecond);
  out = WriteTimestamp(local - fraction, out);
  constexpr ptrdiff_t kTimeWithSpace = 9;
  out[-kTimeWithSpace] = 'T';
  *out++ = '.';
  const bool is_millis = style == TimeFormatter::Fraction::kMillis || fraction % kMicrosPerMilli == 0;
  return WritePadded(static_cast<uint64_t>(is_millis ? fraction / kMicrosPerMilli : fraction), is_millis ? 3 : 6, out);
}

char* WriteIsoInstant(int64_t instant, const TimeZone& zone, TimeFormatter::Fraction style, char* out) {
  const int32_t offset = zone.OffsetAt(instant);
  out = WriteIsoLocalTime(zone.ToLocal(instant), style, out);
  return offset == 0 ? WriteText("Z", out) : WriteZoneOffset(offset, out);
}

/// `to_micros` gives what the pattern formats in `zone`. `write_iso` is for when there is no pattern.
template <typename T, typename ToMicros, typename WriteIso>
Vector FormatEach(const Vector& times, const std::optional<DatetimePattern>& pattern, const TimeZone& zone,
                  ToMicros to_micros, WriteIso write_iso) {
  const VectorReader<T> values(times);
  VectorBuilder texts(TypeId::kString, times.size());
  std::string text;
  std::array<char, kMaxWrittenSize> iso{};
  for (size_t row = 0; row < times.size(); ++row) {
    if (values.IsNull(row)) {
      texts.AppendNull();
    } else if (pattern) {
      text.clear();
      pattern->Format(to_micros(values[row]), zone, text);
      texts.AppendString(text);
    } else {
      texts.AppendString({iso.data(), write_iso(values[row], iso.data())});
    }
  }
  return texts.Finish();
}

}  // namespace

TimeFormatter::TimeFormatter(const OptionMap& options, const Settings& settings, Fraction fraction)
    : date_pattern_(FindPattern(options, "dateFormat", settings)),
      timestamp_pattern_(FindPattern(options, "timestampFormat", settings)),
      timestamp_ntz_pattern_(FindPattern(options, "timestampNTZFormat", Settings())),
      zone_(FindTimeZone(options, settings)),
      fraction_(fraction) {
  options.Refuse("locale", "en-US");
}

Vector TimeFormatter::Format(const Vector& times) const {
  if (times.type().Is(TypeId::kDate)) {
    const auto midnight = [](int32_t days) {
      const std::optional<int64_t> micros = ToMicros(days);
      if (!micros) Fail(kUnsupportedFeature, "The date {} is too far off for a dateFormat.", Written(WriteDate, days));
      return *micros;
    };
    return FormatEach<int32_t>(times, date_pattern_, TimeZone(), midnight, WriteDate);
  }
  if (times.type().Is(TypeId::kTimestampNtz)) {
    return FormatEach<int64_t>(times, timestamp_ntz_pattern_, TimeZone(), std::identity(),
                               [&](int64_t local, char* out) { return WriteIsoLocalTime(local, fraction_, out); });
  }
  return FormatEach<int64_t>(times, timestamp_pattern_, zone_, std::identity(), [&](int64_t instant, char* out) {
    return WriteIsoInstant(instant, zone_, fraction_, out);
  });
}

}  // namespace firesteel::core
