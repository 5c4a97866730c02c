#include "formats/times.h"

#include "base/int128.h"
#include "base/text.h"
#include "formats/datetimes.h"

namespace firesteel::core {

int64_t TruncateTime(int64_t time, int precision) {
  return time - (time % static_cast<int64_t>(kPowersOfTen[9 - precision]));
}

std::optional<int64_t> ParseTime(std::string_view text) {
  text = Trim(text);
  const std::string_view suffix = text.substr(text.size() < 2 ? 0 : text.size() - 2);
  const bool afternoon = EqualsIgnoreCase(suffix, "PM");
  const bool has_suffix = afternoon || EqualsIgnoreCase(suffix, "AM");
  if (has_suffix) text.remove_suffix(suffix.size());
  const std::optional<TimestampParts> parts = ParseTimestampParts(text);
  if (!parts || parts->days || parts->zone) return std::nullopt;
  if (!has_suffix) return TimeFromMicros(parts->time_of_day);

  constexpr int64_t kHalfDay = kMicrosPerDay / 2;
  if (parts->time_of_day < kMicrosPerHour || parts->time_of_day >= kHalfDay + kMicrosPerHour) return std::nullopt;
  return TimeFromMicros((parts->time_of_day % kHalfDay) + (afternoon ? kHalfDay : 0));
}

char* WriteTime(int64_t time, char* out) { return WriteTimeOfDay(MicrosOfTime(time), out); }

}  // namespace firesteel::core
