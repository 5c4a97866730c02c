#include "formats/zone_names.h"

#include <array>

namespace firesteel::core {
namespace {

struct ZoneName {
  std::string_view abbreviation;
  std::string_view full;
  std::string_view region;
  int32_t offset_minutes;
};

constexpr auto kZoneNames = std::to_array<ZoneName>({
    {"UTC", "Coordinated Universal Time", "UTC", 0},
    {"GMT", "Greenwich Mean Time", "GMT", 0},
    {"HST", "Hawaii-Aleutian Standard Time", "Pacific/Honolulu", -600},
    {"AKST", "Alaska Standard Time", "America/Anchorage", -540},
    {"AKDT", "Alaska Daylight Time", "America/Anchorage", -480},
    {"PST", "Pacific Standard Time", "America/Los_Angeles", -480},
    {"PDT", "Pacific Daylight Time", "America/Los_Angeles", -420},
    {"MST", "Mountain Standard Time", "America/Denver", -420},
    {"MDT", "Mountain Daylight Time", "America/Denver", -360},
    {"CST", "Central Standard Time", "America/Chicago", -360},
    {"CDT", "Central Daylight Time", "America/Chicago", -300},
    {"EST", "Eastern Standard Time", "America/New_York", -300},
    {"EDT", "Eastern Daylight Time", "America/New_York", -240},
    {"AST", "Atlantic Standard Time", "America/Halifax", -240},
    {"ADT", "Atlantic Daylight Time", "America/Halifax", -180},
    {"BRT", "Brasilia Standard Time", "America/Sao_Paulo", -180},
    {"WET", "Western European Standard Time", "Europe/Lisbon", 0},
    {"WEST", "Western European Summer Time", "Europe/Lisbon", 60},
    {"BST", "British Summer Time", "Europe/London", 60},
    {"CET", "Central European Standard Time", "Europe/Paris", 60},
    {"CEST", "Central European Summer Time", "Europe/Paris", 120},
    {"EET", "Eastern European Standard Time", "Europe/Bucharest", 120},
    {"EEST", "Eastern European Summer Time", "Europe/Bucharest", 180},
    {"SAST", "South Africa Standard Time", "Africa/Johannesburg", 120},
    {"MSK", "Moscow Standard Time", "Europe/Moscow", 180},
    {"PKT", "Pakistan Standard Time", "Asia/Karachi", 300},
    {"SGT", "Singapore Standard Time", "Asia/Singapore", 480},
    {"HKT", "Hong Kong Standard Time", "Asia/Hong_Kong", 480},
    {"AWST", "Australian Western Standard Time", "Australia/Perth", 480},
    {"JST", "Japan Standard Time", "Asia/Tokyo", 540},
    {"KST", "Korean Standard Time", "Asia/Seoul", 540},
    {"AEST", "Australian Eastern Standard Time", "Australia/Sydney", 600},
    {"AEDT", "Australian Eastern Daylight Time", "Australia/Sydney", 660},
    {"NZST", "New Zealand Standard Time", "Pacific/Auckland", 720},
    {"NZDT", "New Zealand Daylight Time", "Pacific/Auckland", 780},
});

}  // namespace

std::optional<NamedZone> TakeZoneName(TextCursor& cursor) {
  const size_t letters = TextCursor(cursor).TakeLetters().size();
  for (const ZoneName& name : kZoneNames) {
    if (cursor.TakeIgnoringCase(name.full) ||
        (letters == name.abbreviation.size() && cursor.TakeIgnoringCase(name.abbreviation))) {
      return NamedZone{.region = name.region, .offset = name.offset_minutes * 60};
    }
  }
  return std::nullopt;
}

std::optional<std::string_view> RegionOfSharedName(std::string_view abbreviation) {
  if (EqualsIgnoreCase(abbreviation, "BST")) return "Pacific/Bougainville";
  if (EqualsIgnoreCase(abbreviation, "IST")) return "Atlantic/Reykjavik";
  if (EqualsIgnoreCase(abbreviation, "SST")) return "Pacific/Pago_Pago";
  return std::nullopt;
}

}  // namespace firesteel::core
