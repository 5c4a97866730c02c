// Decimals from and to text, by a format.
#include "functions/always_raising.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/decimal_vectors.h"
#include "functions/strings/number_pattern.h"

namespace firesteel::core {
namespace {

using enum TypeId;

constexpr RowError kDoesNotMatch{{"INVALID_FORMAT.MISMATCH_INPUT", "42601", ErrorKind::kIllegalArgument},
                                 "{0} is not a number of the form {1}. try_to_number gives NULL instead."};

/// Any pattern if the format is NULL, since no row then reaches it.
NumberPattern ExpectPattern(const BindRequest& request) {
  const Value format = ExpectConstant(request, 1, kString);
  return NumberPattern(format.is_null() ? "9999999999" : format.AsString());
}

ScalarBinding BindToNumber(const BindRequest& request) {
  ExpectType(request, 0, kString);
  const NumberPattern pattern = ExpectPattern(request);
  const DataType type = DataType::Decimal(static_cast<int>(pattern.precision()), static_cast<int>(pattern.scale()));
  const auto parse = [pattern](std::string_view text, std::string_view /*format*/) -> RowResult<Int128> {
    if (const std::optional<Int128> unscaled = pattern.Parse(text)) return *unscaled;
    return Reject(kDoesNotMatch);
  };
  const ErrorMode mode = ErrorModeOf(AlwaysRaising(request));
  return {.signature = {{kString, kString}, type, mode == ErrorMode::kTry || AnyNullable(request)},
          .kernel = MakeDecimalKernel(parse, type, mode),
          .propagates_null = true};
}

/// The analyzer calls other functions for dates, times and binary values.
ScalarBinding BindToChar(const BindRequest& request) {
  const DataType type = ExpectDecimal(request, 0);
  const auto write = [pattern = ExpectPattern(request), scale = type.scale()](
                         Int128 unscaled, std::string_view /*format*/, StringWriter& out) {
    pattern.Write(unscaled, scale, out);
    return out.view();
  };
  return {.signature = {{type, kString}, kString, AnyNullable(request)},
          .kernel = MakeDecimalKernel(write, kString, request.mode),
          .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back(
      {.names = {"to_number", "try_to_number"},
       .summary = "to_number(text, format): a decimal, by a format of 0, 9, comma or G, point or D, $, S, MI and PR.",
       .example = "SELECT to_number('$1,250.5-', '$9,999.99MI')",
       .result = "-1250.50",
       .min_arguments = 2,
       .body = ScalarFunction{BindToNumber}});
  functions.push_back({.names = {"to_char", "to_varchar"},
                       .summary = "to_char(x, format): a number by a format of to_number, a date or time by a pattern "
                                  "of date_format, or bytes as 'base64', 'hex' or 'utf-8'.",
                       .example = "SELECT to_char(-1250.5, '9,999.00PR')",
                       .result = "<1,250.50>",
                       .min_arguments = 2,
                       .print = PrintAs("to_char({*})"),
                       .body = ScalarFunction{BindToChar}});
}

const FunctionFamily kNumberText{"Strings", Declare};

}  // namespace
}  // namespace firesteel::core
