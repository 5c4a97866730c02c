// The spans of time that a row belongs to. The analyzer lets these generators stand anywhere in SELECT and GROUP BY.
#include "column/nested.h"
#include "formats/intervals.h"
#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/datetime/common.h"
#include "functions/nested_rows.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotAnInterval{"CANNOT_PARSE_INTERVAL", "22006", ErrorKind::kAnalysis};
constexpr ErrorClass kDurationsConflict{"DATATYPE_MISMATCH.PARAMETER_CONSTRAINT_VIOLATION", "42K09",
                                        ErrorKind::kAnalysis};

/// Collects the windows of a batch.
class Spans {
 public:
  void Add(size_t row, Int128 start, Int128 end) {
    if (start != static_cast<int64_t>(start) || end != static_cast<int64_t>(end)) {
      Fail(kArithmeticOverflow, "A time window reaches beyond the range of timestamps.");
    }
    rows_.push_back(static_cast<uint32_t>(row));
    starts_.push_back(static_cast<int64_t>(start));
    ends_.push_back(static_cast<int64_t>(end));
  }

  GeneratedRows Finish(const DataType& window) && {
    const size_t count = rows_.size();
    const DataType& time = window.fields().front().type;
    std::vector fields{Vector::Flat(time, count, Buffer::Adopt(std::move(starts_))),
                       Vector::Flat(time, count, Buffer::Adopt(std::move(ends_)))};
    return {Selection(std::move(rows_)), {Vector::Struct(window, count, {}, std::move(fields))}};
  }

 private:
  BudgetVector<uint32_t> rows_;
  BudgetVector<int64_t> starts_;
  BudgetVector<int64_t> ends_;
};

DataType WindowType(const DataType& time) { return DataType::Struct({{"start", time}, {"end", time}}); }

bool IsWindowType(const DataType& type) {
  return type.SameAs(WindowType(TypeId::kTimestamp)) || type.SameAs(WindowType(TypeId::kTimestampNtz));
}

/// The first argument: a timestamp, or a window, which stands for its last microsecond.
struct TimeArgument {
  explicit TimeArgument(const BindRequest& request) : type(request.arguments[0].type), is_window(IsWindowType(type)) {
    if (!is_window && !type.Is(TypeId::kTimestampNtz)) type = ExpectType(request, 0, TypeId::kTimestamp);
    window = WindowType(is_window ? type.fields().front().type : type);
  }

  /// Calls `visit(row, time)` for each row whose time is not NULL.
  template <typename Visit>
  void ForEach(const KernelInput& input, const Visit& visit) const {
    const VectorReader<int64_t> times(is_window ? StructField(input.arguments[0], 1) : input.arguments[0]);
    for (size_t row = 0; row < input.rows; ++row) {
      if (!times.IsNull(row)) visit(row, times[row] - (is_window && times[row] > INT64_MIN ? 1 : 0));
    }
  }

  DataType type;
  bool is_window;
  DataType window;
};

/// In microseconds. It is written as their number, or as text such as '10 minutes'.
int64_t ExpectDuration(const BindRequest& request, size_t index) {
  const DataType& type = request.arguments[index].type;
  if (!type.IsIntegral() && !type.Is(TypeId::kString)) FailArgumentType(request, index, "STRING or BIGINT");
  const Value written = ExpectConstant(request, index, type);
  if (written.is_null()) Fail(kNotAnInterval, "The duration of a window cannot be NULL.");
  if (type.IsIntegral()) return written.AsInt64();
  const std::optional<MultiUnitInterval> parsed = ParseMultiUnitInterval(written.AsString());
  if (!parsed) Fail(kNotAnInterval, "'{}' is not a duration such as '10 minutes'.", written.AsString());
  const Int128 micros = (Int128{parsed->value.days} * kMicrosPerDay) + parsed->value.microseconds;
  if (parsed->value.months != 0 || micros != static_cast<int64_t>(micros)) {
    Fail(kArgumentOutOfRange, "A window cannot last '{}'. For months and years, group by date_trunc().",
         written.AsString());
  }
  return static_cast<int64_t>(micros);
}

GeneratorBinding BindWindow(const BindRequest& request) {
  const TimeArgument time(request);
  const int64_t length = ExpectDuration(request, 1);
  const int64_t slide = request.arguments.size() > 2 ? ExpectDuration(request, 2) : length;
  const int64_t offset = request.arguments.size() > 3 ? ExpectDuration(request, 3) : 0;
  if (length <= 0 || slide <= 0) Fail(kArgumentOutOfRange, "A window must last, and slide by, more than no time.");
  if (slide > length) Fail(kDurationsConflict, "A window cannot slide by more than it lasts.");
  if (offset >= slide || offset <= -slide) Fail(kDurationsConflict, "A window's offset must be less than its slide.");

  const Field column{"window", time.window, slide != length, R"({"spark.timeWindow":true})"};
  Signature signature{.result_type = DataType::Struct({column}), .nullable = false};
  for (const Argument& argument : request.arguments) signature.argument_types.push_back(argument.type);
  signature.argument_types.front() = time.type;
  const auto kernel = [=](const KernelInput& input) {
    CheckElementCount(static_cast<uint64_t>(std::min<int64_t>(length / slide, UINT32_MAX)) * input.rows);
    Spans spans;
    time.ForEach(input, [&](size_t row, int64_t instant) {
      Int128 since_start = (Int128{instant % slide} - offset) % slide;
      if (since_start < 0) since_start += slide;
      for (; since_start < length; since_start += slide) {
        spans.Add(row, instant - since_start, instant - since_start + length);
      }
    });
    return std::move(spans).Finish(time.window);
  };
  return {.signature = std::move(signature), .kernel = kernel};
}

/// Gives each row a session of its own. In GROUP BY, the analyzer then merges those that touch.
GeneratorBinding BindSessionWindow(const BindRequest& request) {
  const TimeArgument time(request);
  const DataType& gap = request.arguments[1].type;
  if (!gap.Is(TypeId::kString) && !gap.Is(TypeId::kCalendarInterval)) FailArgumentType(request, 1, "STRING");
  const TimeZone zone = ClockFor(time.window.fields().front().type, request.settings).zone;
  const auto kernel = [time, zone](const KernelInput& input) {
    const VectorReader<Int128> gaps(input.arguments[1]);
    Spans spans;
    time.ForEach(input, [&](size_t row, int64_t instant) {
      if (gaps.IsNull(row)) return;
      const std::optional<int64_t> end = AddToTimestamp(instant, CalendarInterval::Unpack(gaps[row]), zone);
      if (!end) FailRow(kDatetimeOutOfRange, input.arguments, row);
      if (*end > instant) spans.Add(row, instant, *end);
    });
    return std::move(spans).Finish(time.window);
  };
  const Field column{"session_window", time.window, false, R"({"spark.sessionWindow":true})"};
  return {.signature = {{time.type, TypeId::kCalendarInterval}, DataType::Struct({column}), false}, .kernel = kernel};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"window"},
       .summary =
           "window(time, duration[, slide[, offset]]): a row for each span, as (start, end), that holds the time.",
       .example = "SELECT window(TIMESTAMP_NTZ '2024-02-29 13:07:00', '10 minutes').end",
       .result = "2024-02-29 13:10:00",
       .min_arguments = 2,
       .max_arguments = 4,
       .body = GeneratorFunction{BindWindow}});
  functions.push_back(
      {.names = {"session_window"},
       .summary = "session_window(time, gap): in GROUP BY, the span of a run of rows that are at most the gap apart.",
       .example = "SELECT session_window(TIMESTAMP_NTZ '2024-02-29 13:07:00', '5 minutes').end",
       .result = "2024-02-29 13:12:00",
       .min_arguments = 2,
       .body = GeneratorFunction{BindSessionWindow}});
  functions.push_back({.names = {"window_time"},
                       .summary = "The last microsecond of a window.",
                       .example = "SELECT window_time(window(TIMESTAMP_NTZ '2024-02-29 13:07:00', '1 hour'))",
                       .result = "2024-02-29 13:59:59.999999",
                       .min_arguments = 1,
                       .body = MacroFunction{"_1.`end` - INTERVAL 1 MICROSECOND"}});
}

const FunctionFamily kTimeWindows{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
