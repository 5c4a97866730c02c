#pragma once

#include <string>

#include "column/value.h"
#include "formats/time_zone.h"

namespace firesteel::core {

/// A literal as SQL that reads back with its type: 'it\'s', 5L, 1.5BD, DATE '2020-01-31', CAST(NULL AS INT).
/// Timestamps read as in `zone`.
std::string LiteralSql(const Value& value, const TimeZone& zone = {});

/// A literal as Spark shows it in a generated column name: it's, 5, 1.5, DATE '2020-01-31', NULL.
std::string LiteralName(const Value& value, const TimeZone& zone = {});

}  // namespace firesteel::core
