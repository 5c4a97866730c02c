#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/text_cursor.h"

namespace firesteel::core {

/// What a name such as "PDT" or "Pacific Daylight Time" stands for.
struct NamedZone {
  std::string_view region;
  int32_t offset = 0;  ///< Seconds ahead of UTC.
};

/// Takes the English name of a widely used zone, in any case.
std::optional<NamedZone> TakeZoneName(TextCursor& cursor);

/// Of the regions that share an abbreviation such as IST, the one that java.time picks.
std::optional<std::string_view> RegionOfSharedName(std::string_view abbreviation);

}  // namespace firesteel::core
