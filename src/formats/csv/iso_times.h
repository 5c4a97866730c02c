#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/csv/field_column.h"

// SIMD parsers for the usual spelling of dates and times. They fill and decline as those of short_numbers.h do.
namespace firesteel::core::csv {

inline constexpr size_t kIsoSecondsSize = 19;

/// yyyy-MM-dd.
void ParseIsoDates(const FieldColumn& fields, int32_t* days, RowList& declined);

struct TimeSpelling {
  bool is_plain = false;    ///< Allows neither a T nor a fraction.
  std::string_view suffix;  ///< Up to eight bytes that must end each field.
};

/// Wall clocks, as yyyy-MM-dd HH:mm:ss[.SSSSSS] with a space or a T.
void ParseIsoTimes(const FieldColumn& fields, const TimeSpelling& spelling, int64_t* micros, RowList& declined);

}  // namespace firesteel::core::csv
