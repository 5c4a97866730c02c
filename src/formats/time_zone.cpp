#include "formats/time_zone.h"

#include <unicode/basictz.h>
#include <unicode/locid.h>
#include <unicode/tznames.h>
#include <unicode/tzrule.h>
#include <unicode/tztrans.h>

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "base/int128.h"
#include "formats/calendar.h"
#include "formats/text_cursor.h"

namespace firesteel::core {
namespace {

constexpr int32_t kMillisPerSecond = 1000;
constexpr int32_t kSecondsPerHour = 3600;

/// "+1", "+01", "+1:30", "+0130", "+01:30:15" or "+013015", up to 18 hours.
std::optional<int32_t> ParseOffset(std::string_view text) {
  TextCursor cursor(text);
  if (!cursor.At('+') && !cursor.At('-')) return std::nullopt;
  const int sign = cursor.TakeSign();
  const std::optional<int64_t> hours = cursor.TakeNumber(1, 2);
  if (!hours) return std::nullopt;
  int64_t seconds = *hours * kSecondsPerHour;
  const bool colons = cursor.At(':');
  for (const int unit : {60, 1}) {
    if (cursor.AtEnd()) break;
    if (colons && !cursor.Take(':')) return std::nullopt;
    const std::optional<int64_t> count = cursor.TakeNumber(colons && unit == 60 ? 1 : 2, 2);
    if (!count || *count >= 60) return std::nullopt;
    seconds += *count * unit;
  }
  if (!cursor.AtEnd() || seconds > int64_t{18} * kSecondsPerHour) return std::nullopt;
  return static_cast<int32_t>(sign * seconds);
}

/// Three of Java's short ids are plain offsets. ICU knows the others.
std::string_view ResolveShortId(std::string_view id) {
  if (id == "Z") return "+00";
  if (id == "EST") return "-05";
  if (id == "MST") return "-07";
  if (id == "HST") return "-10";
  return id;
}

std::string ToUtf8(const icu::UnicodeString& text) {
  std::string utf8;
  return text.toUTF8String(utf8);
}

std::unique_ptr<icu::TimeZoneNames> LoadZoneNames(bool full) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::Locale& locale = icu::Locale::getUS();
  std::unique_ptr<icu::TimeZoneNames> names(full ? icu::TimeZoneNames::createInstance(locale, status)
                                                 : icu::TimeZoneNames::createTZDBInstance(locale, status));
  Check(U_SUCCESS(status) != 0, "ICU has the names of time zones");
  return names;
}

}  // namespace

/// A region's offsets as a table with constant-time look-up.
class TimeZone::Region {
 public:
  Region(std::string id, icu::UnicodeString canonical_id)
      : id_(std::move(id)),
        canonical_id_(std::move(canonical_id)),
        rules_(dynamic_cast<icu::BasicTimeZone*>(icu::TimeZone::createTimeZone(canonical_id_))) {
    LoadPeriods();
    IndexPeriods();
  }

  const std::string& id() const { return id_; }
  int32_t OffsetAt(int64_t instant) const { return PeriodAt(instant).offset; }

  /// Empty if the region has no name at that time.
  std::string DisplayName(int64_t instant, bool full) const {
    static const std::unique_ptr<icu::TimeZoneNames> kFullNames = LoadZoneNames(true);
    static const std::unique_ptr<icu::TimeZoneNames> kAbbreviations = LoadZoneNames(false);
    const bool daylight = PeriodAt(instant).daylight;
    const UTimeZoneNameType full_type = daylight ? UTZNM_LONG_DAYLIGHT : UTZNM_LONG_STANDARD;
    const UTimeZoneNameType short_type = daylight ? UTZNM_SHORT_DAYLIGHT : UTZNM_SHORT_STANDARD;
    // Java uses a region's present names for all of its history.
    icu::UnicodeString name;
    (full ? kFullNames : kAbbreviations)
        ->getDisplayName(canonical_id_, full ? full_type : short_type, ToMillis(kHorizon), name);
    return ToUtf8(name);
  }

 private:
  struct Period {
    int64_t end;
    int32_t offset;
    bool daylight;
  };

  /// The table starts before any zone's first change, and ends with a whole era of the rules that recur for ever.
  static constexpr int64_t kFirstInstant = ToDays({1800}) * kMicrosPerDay;
  static constexpr int64_t kHorizon = ToDays({2500}) * kMicrosPerDay;
  static constexpr int64_t kEra = kDaysPerEra * kMicrosPerDay;
  static constexpr int64_t kBucketMicros = int64_t{1} << 43U;  // About 100 days.

  static UDate ToMillis(int64_t instant) { return static_cast<UDate>(instant) / kMicrosPerMilli; }

  void LoadPeriods() {
    for (int64_t start = kFirstInstant; start < kHorizon; start = periods_.back().end) {
      int32_t standard = 0;
      int32_t saving = 0;
      UErrorCode status = U_ZERO_ERROR;
      rules_->getOffset(ToMillis(start), /*local=*/0, standard, saving, status);
      Check(U_SUCCESS(status) != 0, "ICU has the offsets of a time zone");
      icu::TimeZoneTransition next;
      const bool changes = rules_->getNextTransition(ToMillis(start), /*inclusive=*/0, next) != 0;
      periods_.push_back({.end = changes ? static_cast<int64_t>(next.getTime()) * kMicrosPerMilli : kHorizon,
                          .offset = (standard + saving) / kMillisPerSecond,
                          .daylight = saving != 0});
    }
  }

  void IndexPeriods() {
    uint16_t period = 0;
    for (int64_t start = kFirstInstant; start < kHorizon; start += kBucketMicros) {
      while (periods_[period].end <= start) ++period;
      first_period_of_bucket_.push_back(period);
    }
  }

  const Period& PeriodAt(int64_t instant) const {
    if (instant >= kHorizon) instant = kHorizon - kEra + ((instant - kHorizon) % kEra);
    instant = std::max(instant, kFirstInstant);
    size_t period = first_period_of_bucket_[(instant - kFirstInstant) / kBucketMicros];
    while (periods_[period].end <= instant) ++period;
    return periods_[period];
  }

  std::string id_;
  icu::UnicodeString canonical_id_;
  std::unique_ptr<icu::BasicTimeZone> rules_;
  std::vector<Period> periods_;
  std::vector<uint16_t> first_period_of_bucket_;
};

const TimeZone::Region* TimeZone::FindRegion(std::string_view id) {
  static std::mutex mutex;
  static std::map<std::string, Region, std::less<>> regions;
  const std::scoped_lock lock(mutex);
  if (const auto found = regions.find(id); found != regions.end()) return &found->second;

  icu::UnicodeString canonical_id;
  UBool is_region = 0;
  UErrorCode status = U_ZERO_ERROR;
  icu::TimeZone::getCanonicalID(icu::UnicodeString::fromUTF8(id), canonical_id, is_region, status);
  if (U_FAILURE(status) != 0 || is_region == 0) return nullptr;
  return &regions.try_emplace(std::string(id), std::string(id), canonical_id).first->second;
}

std::optional<TimeZone> TimeZone::Find(std::string_view id) {
  id = ResolveShortId(id);
  TimeZone zone;
  for (const std::string_view prefix : {"", "UTC", "GMT", "UT"}) {
    if (id.empty() || !id.starts_with(prefix)) continue;
    const std::optional<int32_t> offset = id == prefix ? 0 : ParseOffset(id.substr(prefix.size()));
    if (!offset) continue;
    zone.offset_ = *offset;
    zone.prefix_ = prefix;
    return zone;
  }
  zone.region_ = FindRegion(id);
  if (zone.region_ == nullptr) return std::nullopt;
  return zone;
}

TimeZone TimeZone::Named(std::string_view id) {
  if (const std::optional<TimeZone> zone = Find(id)) return *zone;
  Fail(kInvalidTimeZone,
       "'{}' is not a time zone. Name a region, such as 'Europe/Paris', or an offset of up to 18 hours, such as "
       "'+01:00'.",
       id);
}

TimeZone TimeZone::FixedOffset(int32_t seconds) {
  TimeZone zone;
  zone.offset_ = seconds;
  zone.prefix_ = "";
  return zone;
}

std::string TimeZone::id() const {
  if (region_ != nullptr) return region_->id();
  if (offset_ == 0) return std::string(prefix_.empty() ? "Z" : prefix_);
  return std::string(prefix_) + Written(WriteZoneOffset, offset_);
}

int32_t TimeZone::RegionOffsetAt(int64_t instant) const { return region_->OffsetAt(instant); }

std::optional<int64_t> TimeZone::ToInstant(int64_t local, std::optional<int32_t> preferred_offset) const {
  int32_t offset = offset_;
  if (region_ != nullptr) {
    constexpr int64_t kLimit = std::numeric_limits<int64_t>::max() - kMicrosPerDay;
    const int64_t near = std::clamp(local, -kLimit, kLimit);
    const auto holds = [&](int32_t candidate) { return OffsetAt(near - (candidate * kMicrosPerSecond)) == candidate; };
    const int32_t before = OffsetAt(near - kMicrosPerDay);
    const int32_t after = OffsetAt(near + kMicrosPerDay);
    offset = before != after && holds(after) && (!holds(before) || preferred_offset == after) ? after : before;
  }
  int64_t instant = 0;
  if (__builtin_sub_overflow(local, offset * kMicrosPerSecond, &instant)) return std::nullopt;
  return instant;
}

std::string TimeZone::DisplayName(int64_t instant, bool full) const {
  if (region_ == nullptr) {
    if (full && id() == "UTC") return "Coordinated Universal Time";
    if (full && id() == "GMT") return "Greenwich Mean Time";
    return id();
  }
  std::string name = region_->DisplayName(instant, full);
  if (!name.empty()) return name;
  const int32_t offset = OffsetAt(instant);
  return offset == 0 ? "UTC" : "GMT" + Written(WriteZoneOffset, offset);
}

const std::string& SystemTimeZoneId() {
  static const std::string kId = [] {
    const std::unique_ptr<icu::TimeZone> host(icu::TimeZone::detectHostTimeZone());
    icu::UnicodeString id;
    const std::string text = ToUtf8(host->getID(id));
    return TimeZone::Find(text) ? text : TimeZone::FixedOffset(host->getRawOffset() / kMillisPerSecond).id();
  }();
  return kId;
}

void ValidateTimeZoneSetting(std::string_view key, std::string_view text) {
  constexpr ErrorClass kInvalidSetting{"INVALID_CONF_VALUE.TIME_ZONE", "22022", ErrorKind::kIllegalArgument};
  if (TimeZone::Find(text)) return;
  Fail(kInvalidSetting, "{} must be a region such as 'Europe/Paris' or an offset such as '+01:00', not '{}'.", key,
       text);
}

TimeZone SessionTimeZone(const Settings& settings) {
  const std::string id = settings.Get(kSessionTimeZone);
  return TimeZone::Named(id.empty() ? SystemTimeZoneId() : id);
}

char* WriteZoneOffset(int32_t seconds, char* out) {
  const auto magnitude = static_cast<uint64_t>(std::abs(seconds));
  out = WritePadded(magnitude / kSecondsPerHour, 2, WriteText(seconds < 0 ? "-" : "+", out));
  out = WritePadded(magnitude / 60 % 60, 2, WriteText(":", out));
  return magnitude % 60 == 0 ? out : WritePadded(magnitude % 60, 2, WriteText(":", out));
}

}  // namespace firesteel::core
