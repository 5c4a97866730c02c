#pragma once

#include <string>
#include <vector>

#include "plan/data_source.h"
#include "sql/cursor.h"

// ROW FORMAT and STORED AS, which are ways to write the options of the format `hive`.
namespace firesteel::core {

/// What follows ROW FORMAT DELIMITED, under the names of Hive's properties.
std::vector<Option> ParseDelimiters(Cursor& sql);

/// What follows SERDE.
std::vector<Option> ParseSerde(Cursor& sql);

/// Adds to `options` what either clause says.
bool AcceptHiveStorage(Cursor& sql, std::vector<Option>& options);

/// Makes `format` that of `hive_options`, if there are any, and adds them to `options`. Throws if they contradict a
/// USING clause or each other.
void UseHiveStorage(const Origin& origin, const std::vector<Option>& hive_options, std::string& format,
                    std::vector<Option>& options);

}  // namespace firesteel::core
