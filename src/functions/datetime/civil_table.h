#pragma once

#include <cstdint>

#include "formats/calendar.h"

namespace firesteel::core {

/// ToCivil, with the 128 years that hold nearly all data looked up instead of computed. Cheap to copy.
class CivilTable {
 public:
  CivilTable();

  CivilDate operator()(int32_t days) const {
    const auto index = static_cast<uint64_t>(days - kFirstDay);
    if (index >= kDays) [[unlikely]] {
      return ToCivil(days);
    }
    const int32_t packed = dates_[index];
    return {.year = kFirstYear + (packed / 512), .month = packed / 32 % 16, .day = packed % 32};
  }

 private:
  static constexpr int32_t kFirstYear = 1940;
  static constexpr int64_t kFirstDay = ToDays({kFirstYear});
  static constexpr uint64_t kDays = ToDays({kFirstYear + 128}) - kFirstDay;

  const uint16_t* dates_;
};

}  // namespace firesteel::core
