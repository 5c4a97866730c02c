#include "functions/datetime/civil_table.h"

#include <vector>

namespace firesteel::core {

CivilTable::CivilTable() {
  static const std::vector<uint16_t> kDates = [] {
    std::vector<uint16_t> dates(kDays);
    int64_t days = kFirstDay;
    for (uint16_t& packed : dates) {
      const CivilDate date = ToCivil(days++);
      packed = static_cast<uint16_t>(((date.year - kFirstYear) * 512) + (date.month * 32) + date.day);
    }
    return dates;
  }();
  dates_ = kDates.data();
}

}  // namespace firesteel::core
