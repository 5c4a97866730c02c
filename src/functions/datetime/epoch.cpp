#include <cmath>

#include "functions/casts/conversion.h"
#include "functions/coercion.h"
#include "functions/datetime/common.h"

// Dates and timestamps from and to counts since 1970.
namespace firesteel::core {
namespace {

using enum TypeId;

constexpr RowError kFinerThanMicros{kArithmeticOverflow,
                                    "{0} seconds is not a whole number of microseconds. Round it first."};

/// These functions take no implicit casts.
void ExpectExactly(const BindRequest& request, bool accepted, std::string_view expected) {
  if (!accepted && !request.arguments[0].type.Is(kNull)) FailArgumentType(request, 0, expected);
}

template <int64_t kUnit>
ScalarBinding BindFromCount(const BindRequest& request) {
  ExpectExactly(request, request.arguments[0].type.IsIntegral(), "INTEGRAL");
  return RowLogic([](int64_t count) { return FitOrReject<int64_t>(Int128{count} * kUnit, kDatetimeOutOfRange); })
      .Gives(kTimestamp)
      .Bind(Strictly(request));
}

RowLogic FromDecimalSeconds(int scale) {
  const int shift = 6 - scale;
  return RowLogic([shift](Int128 unscaled) -> RowResult<int64_t> {
           if (shift >= 0) {
             if (!FitsInt64(unscaled)) return Reject(kDatetimeOutOfRange);
             return FitOrReject<int64_t>(unscaled * kPowersOfTen[shift], kDatetimeOutOfRange);
           }
           if (unscaled % kPowersOfTen[-shift] != 0) return Reject(kFinerThanMicros);
           return FitOrReject<int64_t>(unscaled / kPowersOfTen[-shift], kDatetimeOutOfRange);
         })
      .Takes({DataType::Decimal(DataType::kMaxPrecision, scale)});
}

RowLogic FromDoubleSeconds() {
  return [range = RangeOf(kLong)](double seconds) -> std::optional<int64_t> {
    if (!std::isfinite(seconds)) return std::nullopt;
    return TruncateSaturating(seconds * kMicrosPerSecond, range);
  };
}

ScalarBinding BindFromSeconds(const BindRequest& request) {
  const DataType type = ExpectNumeric(request, 0);
  if (type.IsIntegral()) return BindFromCount<kMicrosPerSecond>(request);
  RowLogic logic = type.IsFloating() ? FromDoubleSeconds() : FromDecimalSeconds(type.scale());
  return logic.Gives(kTimestamp).Bind(Strictly(request));
}

template <int64_t kUnit>
ScalarBinding BindToCount(const BindRequest& request) {
  ExpectExactly(request, request.arguments[0].type.Is(kTimestamp), "TIMESTAMP");
  return RowLogic([](int64_t micros) { return FloorDivide(micros, kUnit); }).Takes({kTimestamp}).Bind(request);
}

RowLogic SameDays() {
  return [](int32_t days) { return days; };
}

ScalarBinding BindUnixDate(const BindRequest& request) {
  ExpectExactly(request, request.arguments[0].type.Is(kDate), "DATE");
  return SameDays().Takes({kDate}).Bind(request);
}

void Declare(std::vector<Function>& functions) {
  const auto add = [&](std::string_view name, std::string_view summary, std::string_view example,
                       std::string_view result, ScalarFunction body) {
    functions.push_back({.names = {name},
                         .summary = summary,
                         .example = example,
                         .result = result,
                         .min_arguments = 1,
                         .body = std::move(body)});
  };
  add("timestamp_seconds", "The timestamp a number of seconds after 1970 began in UTC.",
      "SELECT timestamp_seconds(90.5)", "1970-01-01 00:01:30.5", {BindFromSeconds});
  add("timestamp_millis", "The timestamp a number of milliseconds after 1970 began in UTC.",
      "SELECT timestamp_millis(1500)", "1970-01-01 00:00:01.5", {BindFromCount<kMicrosPerMilli>});
  add("timestamp_micros", "The timestamp a number of microseconds after 1970 began in UTC.",
      "SELECT timestamp_micros(15)", "1970-01-01 00:00:00.000015", {BindFromCount<1>});
  add("unix_seconds", "The whole seconds since 1970 began in UTC.",
      "SELECT unix_seconds(TIMESTAMP '1970-01-01 00:01:30.5Z')", "90", {BindToCount<kMicrosPerSecond>});
  add("unix_millis", "The whole milliseconds since 1970 began in UTC.",
      "SELECT unix_millis(TIMESTAMP '1970-01-01 00:00:01.5Z')", "1500", {BindToCount<kMicrosPerMilli>});
  add("unix_micros", "The microseconds since 1970 began in UTC.",
      "SELECT unix_micros(TIMESTAMP '1970-01-01 00:00:01Z')", "1000000", {BindToCount<1>});
  add("unix_date", "The days since 1970-01-01.", "SELECT unix_date(DATE '1970-02-01')", "31", {BindUnixDate});
  add("date_from_unix_date", "The date a number of days after 1970-01-01.", "SELECT date_from_unix_date(31)",
      "1970-02-01", RowFunction(SameDays().Gives(kDate)));
}

const FunctionFamily kEpoch{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
