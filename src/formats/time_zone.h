#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/settings.h"

namespace firesteel::core {

inline constexpr ErrorClass kInvalidTimeZone{"INVALID_TIMEZONE", "22009", ErrorKind::kDateTime};

/// Converts between instants and wall clocks, both in microseconds. Immutable and cheap to copy.
class TimeZone {
 public:
  /// UTC.
  TimeZone() = default;

  /// Any id that Spark takes: "Europe/Paris", "UTC", "Z", "+01:00", "GMT-8", "PST". A region's rules are loaded when it
  /// is first named, and kept.
  static std::optional<TimeZone> Find(std::string_view id);

  /// The same, but throws kInvalidTimeZone.
  static TimeZone Named(std::string_view id);

  static TimeZone FixedOffset(int32_t seconds);

  /// A region's id, else the offset as Java prints it.
  std::string id() const;

  /// Seconds ahead of UTC.
  int32_t OffsetAt(int64_t instant) const { return region_ == nullptr ? offset_ : RegionOffsetAt(instant); }

  /// Wraps around within a day of the ends of the range.
  int64_t ToLocal(int64_t instant) const {
    return static_cast<int64_t>(static_cast<uint64_t>(instant) + (OffsetAt(instant) * uint64_t{1'000'000}));
  }

  /// As in Java, a time in a gap moves later by the gap's length, and a time that occurs twice is the first one, unless
  /// the second has `preferred_offset`. Nothing beyond the range of TIMESTAMP.
  std::optional<int64_t> ToInstant(int64_t local, std::optional<int32_t> preferred_offset = {}) const;

  /// The English name at that instant: "PDT", or in full "Pacific Daylight Time".
  std::string DisplayName(int64_t instant, bool full) const;

 private:
  class Region;

  static const Region* FindRegion(std::string_view id);
  int32_t RegionOffsetAt(int64_t instant) const;

  const Region* region_ = nullptr;
  int32_t offset_ = 0;
  std::string_view prefix_ = "UTC";  ///< What the id of a fixed offset starts with, as in "GMT+01:00".
};

/// The id of the zone that the machine is set to.
const std::string& SystemTimeZoneId();

void ValidateTimeZoneSetting(std::string_view key, std::string_view text);

/// Unset, it is the machine's zone.
inline const Setting<std::string> kSessionTimeZone{"spark.sql.session.timeZone", "", ValidateTimeZoneSetting};

TimeZone SessionTimeZone(const Settings& settings);

/// "+01:00", or "+01:00:30" if there are seconds.
char* WriteZoneOffset(int32_t seconds, char* out);

}  // namespace firesteel::core
