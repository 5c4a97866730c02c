#pragma once

#include <optional>

#include "column/vector.h"
#include "formats/datetime_pattern.h"
#include "formats/option_map.h"

namespace firesteel::core {

/// Writes dates and timestamps as the options dateFormat, timestampFormat, timestampNTZFormat and timeZone say. Without
/// a pattern the text is Spark's ISO 8601. Thread-safe.
class TimeFormatter {
 public:
  enum class Fraction : uint8_t {
    kExact,   ///< Microseconds, where there are any.
    kMillis,  ///< As Spark writes it.
  };

  TimeFormatter(const OptionMap& options, const Settings& settings, Fraction fraction = Fraction::kExact);

  /// A vector of STRING.
  Vector Format(const Vector& times) const;

 private:
  std::optional<DatetimePattern> date_pattern_;
  std::optional<DatetimePattern> timestamp_pattern_;
  std::optional<DatetimePattern> timestamp_ntz_pattern_;
  TimeZone zone_;
  Fraction fraction_;
};

}  // namespace firesteel::core
