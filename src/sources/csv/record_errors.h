#pragma once

#include <cstddef>
#include <string_view>

#include "sources/csv/records.h"

// Each error names the file, the line, the cause and a remedy.
namespace firesteel::core::csv {

[[noreturn]] void FailMisshapen(const Records& records, const Misshapen& record);
[[noreturn]] void FailMisfit(const Records& records, size_t row, const Field& column, std::string_view value);

}  // namespace firesteel::core::csv
