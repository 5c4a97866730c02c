#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "column/data_type.h"

namespace firesteel::core {

/// What an arithmetic operator means for dates, times, timestamps and intervals.
enum class TemporalOperation : uint8_t {
  kIntervalSum,       ///< interval + interval
  kShift,             ///< timestamp + interval
  kShiftByWholeDays,  ///< date + INTERVAL DAY
  kShiftTime,         ///< time + interval
  kAddDays,           ///< date + number
  kDifference,        ///< timestamp - timestamp
  kTimeDifference,    ///< time - time
  kScale,             ///< interval * number
  kQuotient,          ///< interval div interval
};

struct TemporalCall {
  TemporalOperation operation;
  bool swapped = false;  ///< Whether the operands are written in the other order than above.
};

/// Chooses as Spark does, for "+", "-", "*", "/" and "div": one operand may decide, and the other then be refused.
std::optional<TemporalCall> ResolveTemporalCall(std::string_view symbol, const DataType& left, const DataType& right,
                                                bool ansi);

inline bool IsInterval(const DataType& type) { return type.IsAnsiInterval() || type.Is(TypeId::kCalendarInterval); }

}  // namespace firesteel::core
