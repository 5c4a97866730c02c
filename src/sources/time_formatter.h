#pragma once

#include <optional>

#include "column/vector.h"
#include "formats/datetime_pattern.h"
#include "sources/option_map.h"

namespace firesteel::core {

/// Writes dates and timestamps as the options dateFormat, timestampFormat, timestampNTZFormat and timeZone say. Without
/// a pattern the text is Spark's ISO 8601, but with microseconds where Spark would drop them. Thread-safe.
class TimeFormatter {
 public:
  TimeFormatter(const OptionMap& options, const Settings& settings);

  /// A vector of STRING.
  Vector Format(const Vector& times) const;

 private:
  std::optional<DatetimePattern> date_pattern_;
  std::optional<DatetimePattern> timestamp_pattern_;
  std::optional<DatetimePattern> timestamp_ntz_pattern_;
  TimeZone zone_;
};

}  // namespace firesteel::core
