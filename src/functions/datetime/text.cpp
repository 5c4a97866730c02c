#include <array>

#include "formats/datetime_pattern.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "functions/datetime/common.h"

// Dates and timestamps from and to text.
namespace firesteel::core {
namespace {

using enum TypeId;

constexpr std::string_view kDefaultPattern = "'yyyy-MM-dd HH:mm:ss'";

constexpr RowError kCannotParse{{"CANNOT_PARSE_TIMESTAMP", "22007", ErrorKind::kDateTime},
                                "{0} is not a date or time of the form {1}. try_to_timestamp gives NULL instead."};

DatetimePattern CompileForParsing(std::string_view text) { return {text, DatetimePattern::Use::kParse}; }
DatetimePattern CompileForPrinting(std::string_view text) { return {text, DatetimePattern::Use::kFormat}; }

class Printer {
 public:
  explicit Printer(const TimeZone& zone) : zone_(zone) {}

  /// Valid until the next call.
  std::string_view operator()(int64_t instant, std::string_view pattern) {
    text_.clear();
    patterns_(pattern).Format(instant, zone_, text_);
    return text_;
  }

 private:
  TimeZone zone_;
  LastSeen<DatetimePattern, CompileForPrinting> patterns_;
  std::string text_;
};

RowLogic DateFormat(const TimeZone& zone) { return RowLogic(Printer(zone)).Takes({kTimestamp, kString}); }

RowLogic FromUnixtime(const TimeZone& zone) {
  return RowLogic(
             [print = Printer(zone)](int64_t seconds, std::string_view pattern) mutable -> RowResult<std::string_view> {
               const RowResult<int64_t> instant =
                   FitOrReject<int64_t>(Int128{seconds} * kMicrosPerSecond, kDatetimeOutOfRange);
               return instant.transform([&](int64_t micros) { return print(micros, pattern); });
             })
      .AlwaysNullable();
}

DataType ExpectTextOrDatetime(const BindRequest& request) {
  const std::array<DataType, 4> accepted{kString, kDate, kTimestamp, kTimestampNtz};
  return ExpectType(request, 0, accepted);
}

/// Passes the result of a binding through one more step.
ScalarBinding Then(ScalarBinding binding, const DataType& result_type, CastKernel step) {
  binding.signature.result_type = result_type;
  binding.kernel = [first = std::move(binding.kernel), step = std::move(step)](const KernelInput& input) {
    return step(first(input));
  };
  return binding;
}

/// The first argument as a timestamp of `type`: a string by the pattern, and a date or timestamp as it is.
ScalarBinding BindWithPattern(const BindRequest& request, const DataType& type) {
  const DataType source = ExpectTextOrDatetime(request);
  const Clock clock = ClockFor(type, request.settings);
  if (source.Is(kString)) {
    return RowLogic([clock, patterns = LastSeen<DatetimePattern, CompileForParsing>()](std::string_view text,
                                                                                       std::string_view form) mutable {
             const DatetimePattern& pattern = patterns(form);
             return OrReject(
                 clock.type.Is(kTimestamp) ? pattern.ParseTimestamp(text, clock.zone) : pattern.ParseTimestampNtz(text),
                 kCannotParse);
           })
        .Gives(type)
        .Bind(request);
  }
  ExpectType(request, 1, kString);
  const ErrorMode mode = ErrorModeOf(request);
  // Spark ignores the pattern here, and takes the microseconds of either kind of timestamp as they are.
  return {.signature = {{source, kString}, type, mode != ErrorMode::kAnsi || AnyNullable(request)},
          .kernel = [type, cast = BindCast(source, source.Is(kDate) ? type : source, mode, request.settings)](
                        const KernelInput& input) { return cast(input.arguments[0]).WithType(type); }};
}

template <TypeId kResult>
ScalarBinding BindConversion(const BindRequest& request) {
  const ErrorMode mode = ErrorModeOf(request);
  if (request.arguments.size() == 2) {
    if (kResult != kDate) return BindWithPattern(request, kResult);
    return Then(BindWithPattern(request, kTimestamp), kDate, BindCast(kTimestamp, kDate, mode, request.settings));
  }
  const DataType& written = request.arguments[0].type;
  const DataType source = kResult == kTimestamp && written.IsNumeric() ? written : ExpectTextOrDatetime(request);
  return {.signature = {{source}, kResult, AnyNullable(request) || CastMayGiveNull(source, kResult, ErrorMode::kAnsi)},
          .kernel = [cast = BindCast(source, kResult, mode, request.settings)](
                        const KernelInput& input) { return cast(input.arguments[0]); },
          .propagates_null = true};
}

ScalarBinding BindUnixTimestamp(const BindRequest& request) {
  const Kernel to_seconds = RowLogic([](int64_t micros) { return micros / kMicrosPerSecond; }).MakeKernel(request.mode);
  return Then(BindWithPattern(request, kTimestamp), kLong,
              [to_seconds](const Vector& micros) { return to_seconds({std::span(&micros, 1), micros.size(), {}}); });
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"to_date", "try_to_date"},
                       .summary = "A date read from text, by a pattern if one is given.",
                       .example = "SELECT to_date('29/02/2024', 'dd/MM/yyyy')",
                       .result = "2024-02-29",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = ScalarFunction{.bind = BindConversion<kDate>}});
  functions.push_back({.names = {"to_timestamp", "to_timestamp_ltz", "try_to_timestamp"},
                       .summary = "A timestamp read from text, by a pattern if one is given.",
                       .example = "SELECT to_timestamp('29 Feb 2024 1:45 PM', 'd MMM yyyy h:mm a')",
                       .result = "2024-02-29 13:45:00",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = ScalarFunction{.bind = BindConversion<kTimestamp>}});
  functions.push_back({.names = {"to_timestamp_ntz"},
                       .summary = "A timestamp without a time zone read from text, by a pattern if one is given.",
                       .example = "SELECT to_timestamp_ntz('2024-02-29T13:45:00')",
                       .result = "2024-02-29 13:45:00",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = ScalarFunction{.bind = BindConversion<kTimestampNtz>}});
  functions.push_back({.names = {"unix_timestamp"},
                       .summary = "The seconds since 1970 of a timestamp, of text read by a pattern, or of now.",
                       .example = "SELECT unix_timestamp('1970-01-02 +00:00', 'yyyy-MM-dd XXX')",
                       .result = "86400",
                       .max_arguments = 2,
                       .defaults = {"current_timestamp()", kDefaultPattern},
                       .body = ScalarFunction{.bind = BindUnixTimestamp}});
  functions.push_back({.names = {"to_unix_timestamp"},
                       .summary = "The seconds since 1970 of a timestamp, or of text read by a pattern.",
                       .example = "SELECT to_unix_timestamp(TIMESTAMP '1970-01-01 00:01:00Z')",
                       .result = "60",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {kDefaultPattern},
                       .body = ScalarFunction{.bind = BindUnixTimestamp}});
  functions.push_back({.names = {"date_format"},
                       .summary = "A timestamp printed by a pattern.",
                       .example = "SELECT date_format('2024-02-29', 'EEEE, d MMMM')",
                       .result = "Thursday, 29 February",
                       .min_arguments = 2,
                       .body = ZonedFunction(DateFormat)});
  functions.push_back({.names = {"from_unixtime"},
                       .summary = "Seconds since 1970 printed by a pattern.",
                       .example = "SELECT from_unixtime(1000000000, 'MMMM yyyy')",
                       .result = "September 2001",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {kDefaultPattern},
                       .body = ZonedFunction(FromUnixtime)});
}

const FunctionFamily kText{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
