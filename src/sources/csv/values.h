#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "base/int128.h"
#include "column/data_type.h"
#include "sources/csv/options.h"

// One field as a value, by the rules of Spark's CSV reader, which are not those of a cast.
namespace firesteel::core::csv {

std::optional<bool> ReadBoolean(std::string_view text);
std::optional<double> ReadDouble(std::string_view text, const ReadOptions& options);
std::optional<float> ReadFloat(std::string_view text, const ReadOptions& options);
std::optional<Int128> ReadDecimal(std::string_view text, const DataType& type, const ReadOptions& options);
std::optional<int32_t> ReadDate(std::string_view text, const ReadOptions& options);
std::optional<int64_t> ReadTimestamp(std::string_view text, const ReadOptions& options);
std::optional<int64_t> ReadTimestampNtz(std::string_view text, const ReadOptions& options);

}  // namespace firesteel::core::csv
