#include "functions/call_printers.h"
#include "functions/datetime/common.h"
#include "functions/query_clock.h"

// The current time, and conversions between time zones.
namespace firesteel::core {
namespace {

using enum TypeId;

ScalarFunction ConstantForQuery(Value (*compute)(const Settings& settings)) {
  return {.bind = [compute](const BindRequest& request) {
    const Value value = compute(request.settings);
    return ScalarBinding{.signature = {.result_type = value.type(), .nullable = false},
                         .kernel = [value](const KernelInput& input) { return Vector::Constant(value, input.rows); }};
  }};
}

int64_t WallClock(const Settings& settings) {
  return SessionTimeZone(settings).ToLocal(settings.Get(kQueryStartMicros));
}

Value Now(const Settings& settings) { return Value::FromInteger(kTimestamp, settings.Get(kQueryStartMicros)); }
Value LocalNow(const Settings& settings) { return Value::FromInteger(kTimestampNtz, WallClock(settings)); }
Value Today(const Settings& settings) { return Value::FromInteger(kDate, DayOf(WallClock(settings))); }
Value ZoneId(const Settings& settings) { return Value::String(SessionTimeZone(settings).id()); }

RowLogic FromUtc() {
  return RowLogic(
             [zones = LastZone()](int64_t instant, std::string_view id) mutable { return zones(id).ToLocal(instant); })
      .Takes({kTimestamp, kString})
      .Gives(kTimestamp);
}

ScalarBinding BindToUtc(const BindRequest& request) {
  return RowLogic([zones = LastZone()](int64_t local, std::string_view id) mutable {
           return OrReject(zones(id).ToInstant(local), kDatetimeOutOfRange);
         })
      .Takes({kTimestamp, kString})
      .Gives(kTimestamp)
      .Bind(Strictly(request));
}

RowResult<int64_t> MoveWallClock(int64_t local, const TimeZone& from, const TimeZone& to) {
  const std::optional<int64_t> instant = from.ToInstant(local);
  if (!instant) return Reject(kDatetimeOutOfRange);
  return to.ToLocal(*instant);
}

ScalarBinding BindConvertTimezone(const BindRequest& request) {
  if (request.arguments.size() == 2) {
    return RowLogic([from = SessionTimeZone(request.settings), targets = LastZone()](
                        std::string_view to, int64_t local) mutable { return MoveWallClock(local, from, targets(to)); })
        .Takes({kString, kTimestampNtz})
        .Gives(kTimestampNtz)
        .Bind(Strictly(request));
  }
  return RowLogic([sources = LastZone(), targets = LastZone()](std::string_view from, std::string_view to,
                                                               int64_t local) mutable {
           return MoveWallClock(local, sources(from), targets(to));
         })
      .Takes({kString, kString, kTimestampNtz})
      .Gives(kTimestampNtz)
      .Bind(Strictly(request));
}

std::string PrintConvertTimezone(std::string_view name, std::span<const std::string> arguments) {
  return Format("{}({}{})", name, arguments.size() == 2 ? "current_timezone(), " : "", JoinText(arguments, ", "));
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"current_timestamp", "now"},
                       .summary = "When the query began.",
                       .example = "SELECT current_timestamp() = now()",
                       .result = "true",
                       .body = ConstantForQuery(Now)});
  functions.push_back({.names = {"localtimestamp"},
                       .summary = "When the query began, on the wall clock of the session's time zone.",
                       .example = "SELECT localtimestamp() = CAST(now() AS TIMESTAMP_NTZ)",
                       .result = "true",
                       .body = ConstantForQuery(LocalNow)});
  functions.push_back({.names = {"current_date", "curdate"},
                       .summary = "The day on which the query began.",
                       .example = "SELECT current_date() = CAST(now() AS DATE)",
                       .result = "true",
                       .print = PrintAs("current_date()"),
                       .body = ConstantForQuery(Today)});
  functions.push_back({.names = {"current_timezone"},
                       .summary = "The session's time zone.",
                       .example = "SELECT current_timezone()",
                       .result = "UTC",
                       .body = ConstantForQuery(ZoneId)});
  functions.push_back({.names = {"from_utc_timestamp"},
                       .summary = "What the clocks of a time zone show at a time given in UTC.",
                       .example = "SELECT from_utc_timestamp('2024-07-01 12:00:00', 'Europe/Paris')",
                       .result = "2024-07-01 14:00:00",
                       .min_arguments = 2,
                       .body = RowFunction(FromUtc())});
  functions.push_back({.names = {"to_utc_timestamp"},
                       .summary = "The time in UTC at which the clocks of a time zone show a given time.",
                       .example = "SELECT to_utc_timestamp('2024-07-01 12:00:00', 'Europe/Paris')",
                       .result = "2024-07-01 10:00:00",
                       .min_arguments = 2,
                       .body = ScalarFunction{.bind = BindToUtc}});
  functions.push_back({.names = {"convert_timezone"},
                       .summary = "A wall clock moved from one time zone, by default the session's, to another.",
                       .example = "SELECT convert_timezone('Europe/Paris', 'Asia/Tokyo', '2024-07-01 12:00:00')",
                       .result = "2024-07-01 19:00:00",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintConvertTimezone,
                       .body = ScalarFunction{.bind = BindConvertTimezone}});
}

const FunctionFamily kClock{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
