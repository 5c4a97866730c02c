#include <array>

#include "formats/datetime_pattern.h"
#include "formats/datetime_settings.h"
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

using Rules = DatetimePattern::Rules;

Rules SessionRules(const Settings& settings) { return DatetimePattern::RulesOf(settings, Rules::kLegacy); }

class Printer {
 public:
  explicit Printer(const Settings& settings) : zone_(SessionTimeZone(settings)), rules_(SessionRules(settings)) {}

  /// Valid until the next call.
  std::string_view operator()(int64_t instant, std::string_view pattern) {
    const auto compile = [this](std::string_view text) {
      return DatetimePattern(text, DatetimePattern::Use::kFormat, rules_);
    };
    text_.clear();
    patterns_.Get(pattern, compile).Format(instant, zone_, text_);
    return text_;
  }

 private:
  TimeZone zone_;
  Rules rules_;
  TextMemo<DatetimePattern> patterns_;
  std::string text_;
};

class Parser {
 public:
  Parser(const DataType& type, const Settings& settings)
      : clock_(ClockFor(type, settings)), rules_(SessionRules(settings)) {}

  RowResult<int64_t> operator()(std::string_view text, std::string_view form) {
    const DatetimePattern& pattern = patterns_.Get(form, [this](std::string_view seen) { return Compile(seen); });
    return OrReject(
        clock_.type.Is(kTimestamp) ? pattern.ParseTimestamp(text, clock_.zone) : pattern.ParseTimestampNtz(text),
        kCannotParse);
  }

 private:
  DatetimePattern Compile(std::string_view form) const {
    if (clock_.type.Is(kTimestamp)) return {form, DatetimePattern::Use::kParse, rules_};
    // TIMESTAMP_NTZ is younger than the legacy rules, and Spark has one error for all its bad patterns.
    try {
      return {form, DatetimePattern::Use::kParse, rules_ == Rules::kLegacy ? Rules::kModern : rules_};
    } catch (const QueryError&) {
      Fail(kInvalidDatetimePattern, "'{}' is not a pattern that can read a TIMESTAMP_NTZ.", form);
    }
  }

  Clock clock_;
  Rules rules_;
  TextMemo<DatetimePattern> patterns_;
};

ScalarBinding BindDateFormat(const BindRequest& request) {
  return RowLogic(Printer(request.settings)).Takes({kTimestamp, kString}).Bind(request);
}

ScalarBinding BindFromUnixtime(const BindRequest& request) {
  return RowLogic([print = Printer(request.settings)](int64_t seconds,
                                                      std::string_view pattern) mutable -> RowResult<std::string_view> {
           const RowResult<int64_t> instant =
               FitOrReject<int64_t>(Int128{seconds} * kMicrosPerSecond, kDatetimeOutOfRange);
           return instant.transform([&](int64_t micros) { return print(micros, pattern); });
         })
      .AlwaysNullable()
      .Bind(Strictly(request));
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
  if (source.Is(kString)) return RowLogic(Parser(type, request.settings)).Gives(type).Bind(request);
  ExpectType(request, 1, kString);
  const ErrorMode mode = ErrorModeOf(request);
  // Spark ignores the pattern here, and takes the microseconds of either kind of timestamp as they are.
  return {.signature = {{source, kString}, type, mode != ErrorMode::kAnsi || AnyNullable(request)},
          .kernel = [type, cast = BindCast(source, source.Is(kDate) ? type : source, mode, request.settings)](
                        const KernelInput& input) { return cast(input.arguments[0]).WithType(type); }};
}

/// The value of a literal such as 'today'.
std::optional<Value> SpecialValue(const Argument& argument, TypeId type, const Settings& settings) {
  if (!argument.is_literal || !argument.type.Is(kString)) return std::nullopt;
  const Value text = argument.constant();
  return text.is_null() ? std::nullopt : ParseSpecialDatetime(text.AsString(), type, settings);
}

ScalarBinding BindConversion(const BindRequest& request, TypeId result) {
  const ErrorMode mode = ErrorModeOf(request);
  if (request.arguments.size() == 2) {
    if (result != kDate) return BindWithPattern(request, result);
    return Then(BindWithPattern(request, kTimestamp), kDate, BindCast(kTimestamp, kDate, mode, request.settings));
  }
  const DataType& written = request.arguments[0].type;
  const DataType source = result == kTimestamp && written.IsNumeric() ? written : ExpectTextOrDatetime(request);
  CastKernel cast = BindCast(source, result, mode, request.settings);
  if (const std::optional<Value> special = SpecialValue(request.arguments[0], result, request.settings)) {
    cast = [value = *special](const Vector& input) { return Vector::Constant(value, input.size()); };
  }
  return {.signature = {{source}, result, AnyNullable(request) || CastMayGiveNull(source, result, ErrorMode::kAnsi)},
          .kernel = [cast = std::move(cast)](const KernelInput& input) { return cast(input.arguments[0]); },
          .propagates_null = true};
}

ScalarBinding BindToDate(const BindRequest& request) { return BindConversion(request, kDate); }
ScalarBinding BindToTimestampNtz(const BindRequest& request) { return BindConversion(request, kTimestampNtz); }

ScalarBinding BindToTimestamp(const BindRequest& request) {
  return BindConversion(request, request.name.ends_with("_ltz") ? kTimestamp : DefaultTimestampType(request.settings));
}

ScalarBinding BindUnixTimestamp(const BindRequest& request) {
  const DataType& source = request.arguments[0].type;
  if (!source.Is(kString) && !source.IsDatetime() && !source.Is(kNull))
    FailArgumentType(request, 0, "STRING, DATE or TIMESTAMP");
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
                       .body = ScalarFunction{.bind = BindToDate}});
  functions.push_back({.names = {"to_timestamp", "to_timestamp_ltz", "try_to_timestamp"},
                       .summary = "A timestamp read from text, by a pattern if one is given.",
                       .example = "SELECT to_timestamp('29 Feb 2024 1:45 PM', 'd MMM yyyy h:mm a')",
                       .result = "2024-02-29 13:45:00",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = ScalarFunction{.bind = BindToTimestamp}});
  functions.push_back({.names = {"to_timestamp_ntz"},
                       .summary = "A timestamp without a time zone read from text, by a pattern if one is given.",
                       .example = "SELECT to_timestamp_ntz('2024-02-29T13:45:00')",
                       .result = "2024-02-29 13:45:00",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = ScalarFunction{.bind = BindToTimestampNtz}});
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
                       .body = ScalarFunction{.bind = BindDateFormat}});
  functions.push_back({.names = {"from_unixtime"},
                       .summary = "Seconds since 1970 printed by a pattern.",
                       .example = "SELECT from_unixtime(1000000000, 'MMMM yyyy')",
                       .result = "September 2001",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .defaults = {kDefaultPattern},
                       .body = ScalarFunction{.bind = BindFromUnixtime}});
}

const FunctionFamily kText{kDatetimeFamily, Declare};

}  // namespace
}  // namespace firesteel::core
