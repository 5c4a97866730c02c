#include <algorithm>
#include <limits>

#include "formats/calendar.h"
#include "formats/time_zone.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"
#include "functions/row_error.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kWrongTypes{"DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidStep{"INVALID_PARAMETER_VALUE.STEP", "22023", ErrorKind::kIllegalArgument};
constexpr RowError kNeverArrives{kInvalidStep, "A sequence never gets from {0} to {1} in steps of {2}."};
constexpr RowError kStepWithinDay{kInvalidStep, "A sequence of dates needs a step of at least a day, not {2}."};

/// How many steps fit between the ends. Throws if they go the wrong way or are too many.
int64_t CountSteps(Int128 start, Int128 stop, Int128 step, const KernelInput& input, size_t row) {
  if (start == stop) return 0;
  if (step == 0 || (step > 0) != (stop > start)) FailRow(kNeverArrives, input.arguments, row);
  const Int128 steps = std::min<Int128>((stop - start) / step, std::numeric_limits<int64_t>::max());
  CheckElementCount(static_cast<uint64_t>(steps) + 1);
  return static_cast<int64_t>(steps);
}

template <typename T>
Vector IntegerSequences(const KernelInput& input, const DataType& type) {
  const VectorReader<T> starts(input.arguments[0]);
  const VectorReader<T> stops(input.arguments[1]);
  const VectorReader<T> steps(input.arguments.back());
  return BuildRows(input, type, [&](size_t row, VectorBuilder& lists) {
    const int unit_step = starts[row] <= stops[row] ? 1 : -1;
    const Int128 step = input.arguments.size() > 2 ? steps[row] : unit_step;
    const int64_t count = CountSteps(starts[row], stops[row], step, input, row);
    for (int64_t index = 0; index <= count; ++index) lists.child().Append(static_cast<T>(starts[row] + (step * index)));
    lists.CloseNested();
  });
}

CalendarInterval AsCalendarInterval(const Value& step) {
  if (step.type().Is(TypeId::kCalendarInterval)) return CalendarInterval::Unpack(step.AsInt128());
  if (step.type().Is(TypeId::kYearMonthInterval)) return {.months = static_cast<int32_t>(step.AsInt64())};
  return {.days = static_cast<int32_t>(step.AsInt64() / kMicrosPerDay), .microseconds = step.AsInt64() % kMicrosPerDay};
}

/// Months and days move the wall clock; the rest is elapsed time. Nothing beyond the range of TIMESTAMP.
std::optional<Int128> AddSteps(int64_t start, const CalendarInterval& step, int64_t count, const TimeZone& zone) {
  std::optional<int64_t> instant = start;
  if (count != 0 && (step.months != 0 || step.days != 0)) {
    const int64_t months = step.months * count;
    if (months != static_cast<int32_t>(months)) return std::nullopt;
    const int64_t local = zone.ToLocal(start);
    const int64_t day = AddMonths(DayOf(local), static_cast<int32_t>(months)) + (step.days * count);
    instant = ToMicros(day, TimeOfDay(local)).and_then([&](int64_t moved) { return zone.ToInstant(moved); });
  }
  return instant.transform([&](int64_t moved) { return moved + (Int128{step.microseconds} * count); });
}

void AppendTimes(const KernelInput& input, size_t row, const TimeZone& zone, VectorBuilder& elements) {
  constexpr int64_t kDaysInShortestMonth = 28;
  const bool is_date = elements.type().Is(TypeId::kDate);
  const Int128 start = input.arguments[0].GetValue(row).AsInt128() * (is_date ? kMicrosPerDay : 1);
  const Int128 stop = input.arguments[1].GetValue(row).AsInt128() * (is_date ? kMicrosPerDay : 1);
  if (!FitsInt64(start) || !FitsInt64(stop))
    Fail(kInvalidStep, "A sequence of dates must lie in the range of TIMESTAMP.");
  CalendarInterval step{.days = start <= stop ? 1 : -1};
  if (input.arguments.size() > 2) step = AsCalendarInterval(input.arguments[2].GetValue(row));
  if (is_date && step.months == 0 && step.days == 0) FailRow(kStepWithinDay, input.arguments, row);

  // A day may be an hour short, which over the whole sequence gains at most one step.
  const Int128 shortest_step =
      (Int128{(step.months * kDaysInShortestMonth) + step.days} * kMicrosPerDay) + step.microseconds;
  const int64_t most_steps = start == stop ? 0 : CountSteps(start, stop, shortest_step, input, row) + 1;
  for (int64_t count = 0; count <= most_steps; ++count) {
    const std::optional<Int128> time = AddSteps(static_cast<int64_t>(start), step, count, zone);
    if (!time || (start < stop ? *time > stop : *time < stop)) return;
    if (is_date) {
      elements.Append(DayOf(static_cast<int64_t>(*time)));
    } else {
      elements.Append(static_cast<int64_t>(*time));
    }
  }
}

Kernel MakeKernel(const DataType& type, const Settings& settings) {
  if (type.element().IsIntegral()) {
    return [type](const KernelInput& input) {
      return VisitIntegerType(type.element().physical(), [&]<typename T> { return IntegerSequences<T>(input, type); });
    };
  }
  const TimeZone zone = type.element().Is(TypeId::kTimestamp) ? SessionTimeZone(settings) : TimeZone();
  return [type, zone](const KernelInput& input) {
    return BuildRows(input, type, [&](size_t row, VectorBuilder& lists) {
      AppendTimes(input, row, zone, lists.child());
      lists.CloseNested();
    });
  };
}

ScalarBinding BindSequence(const BindRequest& request) {
  const DataType& last = request.arguments.back().type;
  const bool steps_by_interval =
      request.arguments.size() > 2 && (last.IsAnsiInterval() || last.Is(TypeId::kCalendarInterval));
  std::vector<DataType> types;
  for (const Argument& argument : request.arguments.first(steps_by_interval ? 2 : request.arguments.size())) {
    types.push_back(argument.type);
  }
  const DataType element = WiderType(types, UsesAnsiTypes(request)).value_or(TypeId::kNull);
  if (!(element.IsIntegral() && !steps_by_interval) && !(element.IsDatetime() && types.size() == 2)) {
    Fail(kWrongTypes, "sequence takes integers with an integer step, or dates or timestamps with an interval step.");
  }
  types.assign(types.size(), element);
  if (steps_by_interval) types.push_back(last);
  const DataType type = DataType::Array(element, false);
  return {.signature = {std::move(types), type, AnyNullable(request)},
          .kernel = MakeKernel(type, request.settings),
          .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"sequence"},
       .summary = "sequence(start, stop[, step]): the integers, dates or timestamps from start through stop.",
       .example = "SELECT sequence(1, 7, 3)",
       .result = "[1, 4, 7]",
       .min_arguments = 2,
       .max_arguments = 3,
       .body = ScalarFunction{BindSequence}});
}

const FunctionFamily kSequence{"Collections", Declare};

}  // namespace
}  // namespace firesteel::core
