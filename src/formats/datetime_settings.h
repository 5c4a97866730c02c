#pragma once

#include <cstdint>

#include "base/settings.h"
#include "column/data_type.h"

// The settings that change what dates, timestamps and intervals mean. The session's zone is in time_zone.h.
namespace firesteel::core {

/// Whether interval literals and differences of dates and timestamps are calendar intervals, as before Spark 3.2.
inline const Setting<bool> kLegacyIntervals{"spark.sql.legacy.interval.enabled", "false"};

/// What the word TIMESTAMP stands for: spark.sql.timestampType.
TypeId DefaultTimestampType(const Settings& settings);

enum class TimeParserPolicy : uint8_t { kCorrected, kException, kLegacy };

/// spark.sql.legacy.timeParserPolicy.
TimeParserPolicy TimeParserPolicyOf(const Settings& settings);

/// Throws unless spark.sql.timeType.enabled is true.
void ExpectTimeTypeEnabled(const Settings& settings);

}  // namespace firesteel::core
