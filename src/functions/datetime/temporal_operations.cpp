#include "functions/datetime/temporal_operations.h"

namespace firesteel::core {
namespace {

using enum TypeId;
using enum TemporalOperation;

bool AreIntervalsOfOneKind(const DataType& left, const DataType& right) {
  if (left.Is(kNull) || right.Is(kNull)) return left.IsAnsiInterval() || right.IsAnsiInterval();
  return IsInterval(left) && left.id() == right.id();
}

/// What sums and differences have in common.
std::optional<TemporalOperation> ResolveMove(const DataType& start, const DataType& amount) {
  if (AreIntervalsOfOneKind(start, amount)) return kIntervalSum;
  if (amount.Is(kDayTimeInterval)) {
    if (start.Is(kDate) && amount.end_field() == IntervalField::kDay) return kShiftByWholeDays;
    return start.Is(kTime) ? kShiftTime : kShift;
  }
  if (amount.Is(kCalendarInterval) || (amount.Is(kYearMonthInterval) && start.IsDatetime())) return kShift;
  return std::nullopt;
}

std::optional<TemporalOperation> ResolveSum(const DataType& start, const DataType& amount) {
  if (amount.Is(kNull) && start.IsDatetime()) return kShift;
  if (amount.Is(kNull) && start.Is(kTime)) return kShiftTime;
  if (const std::optional<TemporalOperation> move = ResolveMove(start, amount)) return move;
  return start.Is(kDate) ? std::optional(kAddDays) : std::nullopt;
}

std::optional<TemporalOperation> ResolveDifference(const DataType& left, const DataType& right, bool ansi) {
  if (const std::optional<TemporalOperation> move = ResolveMove(left, right)) return move;
  if (left.Is(kDate) && !right.IsDatetime() && !right.Is(kString) && !right.Is(kNull)) return kAddDays;
  if (left.IsDatetime() || right.IsDatetime()) return kDifference;
  const auto reads_as_time = [ansi](const DataType& type) {
    return type.Is(kTime) || type.Is(kNull) || (ansi && type.Is(kString));
  };
  if ((left.Is(kTime) || right.Is(kTime)) && reads_as_time(left) && reads_as_time(right)) return kTimeDifference;
  return std::nullopt;
}

}  // namespace

std::optional<TemporalCall> ResolveTemporalCall(std::string_view symbol, const DataType& left, const DataType& right,
                                                bool ansi) {
  const auto as_written = [](TemporalOperation operation) { return TemporalCall{operation}; };
  const auto swapped = [](TemporalOperation operation) { return TemporalCall{operation, /*swapped=*/true}; };
  if (symbol == "-") return ResolveDifference(left, right, ansi).transform(as_written);
  if (symbol == "+") {
    const std::optional<TemporalOperation> sum = ResolveSum(left, right);
    return sum ? as_written(*sum) : ResolveSum(right, left).transform(swapped);
  }
  if (symbol == "div") {
    if (AreIntervalsOfOneKind(left, right) && !left.Is(kCalendarInterval)) return as_written(kQuotient);
    return std::nullopt;
  }
  if (IsInterval(left)) return as_written(kScale);
  if (symbol == "*" && IsInterval(right)) return swapped(kScale);
  return std::nullopt;
}

}  // namespace firesteel::core
