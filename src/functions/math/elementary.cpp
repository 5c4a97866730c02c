#include <cmath>
#include <numbers>

#include "functions/call_printers.h"
#include "functions/math/strict_math.h"
#include "functions/row_adapter.h"

namespace firesteel::core {
namespace {

/// Spark calls every function of one DOUBLE nullable.
ScalarFunction Unary(RowLogic logic) { return RowFunction(logic.AlwaysNullable()); }

double Sign(double x) { return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x); }

ScalarBinding BindSign(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (!type.IsAnsiInterval()) return RowLogic(Logic<Sign>()).AlwaysNullable().Bind(request);
  return VisitIntegerType(type.physical(), [&]<typename T> {
    return RowLogic([](T span) { return Sign(static_cast<double>(span)); })
        .Takes({type})
        .AlwaysNullable()
        .Bind(request);
  });
}

constexpr auto kNaturalLog = [](double x) { return x <= 0 ? std::nullopt : std::optional(StrictLog(x)); };

constexpr auto kLogToBase = [](double base, double x) {
  return base <= 0 || x <= 0 ? std::nullopt : std::optional(StrictLog(x) / StrictLog(base));
};

std::string PrintPower(std::string_view name, std::span<const std::string> arguments) {
  return PrintAs(name == "pow" ? "pow({*})" : "POWER({*})")(name, arguments);
}

std::string PrintLog(std::string_view name, std::span<const std::string> arguments) {
  return PrintAs(arguments.size() == 1 ? "LOG(E(), {0})" : "LOG({*})")(name, arguments);
}

void DeclarePowers(std::vector<Function>& functions) {
  functions.push_back({.names = {"sqrt"},
                       .summary = "The square root.",
                       .example = "SELECT sqrt(9)",
                       .result = "3.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return std::sqrt(x); })});
  functions.push_back({.names = {"cbrt"},
                       .summary = "The cube root.",
                       .example = "SELECT cbrt(27)",
                       .result = "3.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary(Logic<StrictCbrt>())});
  functions.push_back({.names = {"exp"},
                       .summary = "e to the power of x.",
                       .example = "SELECT exp(0)",
                       .result = "1.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary(Logic<StrictExp>())});
  functions.push_back({.names = {"expm1"},
                       .summary = "exp(x) - 1, accurate for small x.",
                       .example = "SELECT expm1(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return std::expm1(x); })});
  functions.push_back({.names = {"pow", "power"},
                       .summary = "The first to the power of the second.",
                       .example = "SELECT pow(2, 10)",
                       .result = "1024.0",
                       .min_arguments = 2,
                       .print = PrintPower,
                       .body = RowFunction(Logic<StrictPow>())});
  functions.push_back({.names = {"hypot"},
                       .summary = "The square root of the sum of two squares, without overflow on the way.",
                       .example = "SELECT hypot(3, 4)",
                       .result = "5.0",
                       .min_arguments = 2,
                       .print = PrintUpperCase(),
                       .body = RowFunction(Logic<StrictHypot>())});
  functions.push_back({.names = {"ln"},
                       .summary = "The natural logarithm, or NULL unless x is positive.",
                       .example = "SELECT ln(1)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .body = RowFunction(kNaturalLog)});
  functions.push_back(
      {.names = {"log"},
       .summary = "log([base, ]x): the logarithm, natural by default, or NULL unless both are positive.",
       .example = "SELECT log(2, 8)",
       .result = "3.0",
       .min_arguments = 1,
       .max_arguments = 2,
       .print = PrintLog,
       .body = OverloadedRowFunction({kNaturalLog, kLogToBase})});
  functions.push_back({.names = {"log2"},
                       .summary = "The logarithm to base 2, or NULL unless x is positive.",
                       .example = "SELECT log2(8)",
                       .result = "3.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return kLogToBase(2, x); })});
  functions.push_back({.names = {"log10"},
                       .summary = "The logarithm to base 10, or NULL unless x is positive.",
                       .example = "SELECT log10(1000)",
                       .result = "3.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return x <= 0 ? std::nullopt : std::optional(StrictLog10(x)); })});
  functions.push_back({.names = {"log1p"},
                       .summary = "ln(1 + x), accurate for small x.",
                       .example = "SELECT log1p(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return x <= -1 ? std::nullopt : std::optional(std::log1p(x)); })});
  functions.push_back({.names = {"e"},
                       .summary = "The base of the natural logarithm.",
                       .example = "SELECT e()",
                       .result = "2.718281828459045",
                       .print = PrintUpperCase(),
                       .body = RowFunction([] { return std::numbers::e; })});
  functions.push_back({.names = {"sign"},
                       .summary = "-1.0, 0.0 or 1.0, as x is negative, zero or positive.",
                       .example = "SELECT sign(-7)",
                       .result = "-1.0",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindSign}});
  functions.push_back({.names = {"signum"},
                       .summary = "The same as sign.",
                       .example = "SELECT signum(7)",
                       .result = "1.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = ScalarFunction{BindSign}});
}

void DeclareTrigonometry(std::vector<Function>& functions) {
  functions.push_back({.names = {"pi"},
                       .summary = "The ratio of a circle's circumference to its diameter.",
                       .example = "SELECT pi()",
                       .result = "3.141592653589793",
                       .print = PrintUpperCase(),
                       .body = RowFunction([] { return std::numbers::pi; })});
  functions.push_back({.names = {"degrees"},
                       .summary = "Radians as degrees.",
                       .example = "SELECT degrees(pi())",
                       .result = "180.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return x * (180 / std::numbers::pi); })});
  functions.push_back({.names = {"radians"},
                       .summary = "Degrees as radians.",
                       .example = "SELECT radians(180)",
                       .result = "3.141592653589793",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return x * (std::numbers::pi / 180); })});
  functions.push_back({.names = {"sin"},
                       .summary = "The sine of an angle in radians.",
                       .example = "SELECT sin(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return std::sin(x); })});
  functions.push_back({.names = {"cos"},
                       .summary = "The cosine of an angle in radians.",
                       .example = "SELECT cos(0)",
                       .result = "1.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return std::cos(x); })});
  functions.push_back({.names = {"tan"},
                       .summary = "The tangent of an angle in radians.",
                       .example = "SELECT tan(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return std::tan(x); })});
  functions.push_back({.names = {"cot"},
                       .summary = "1 / tan(x).",
                       .example = "SELECT cot(0)",
                       .result = "Infinity",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return 1 / std::tan(x); })});
  functions.push_back({.names = {"sec"},
                       .summary = "1 / cos(x).",
                       .example = "SELECT sec(0)",
                       .result = "1.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return 1 / std::cos(x); })});
  functions.push_back({.names = {"csc"},
                       .summary = "1 / sin(x).",
                       .example = "SELECT csc(pi() / 2)",
                       .result = "1.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return 1 / std::sin(x); })});
  functions.push_back({.names = {"asin"},
                       .summary = "The inverse sine, in radians.",
                       .example = "SELECT asin(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary(Logic<StrictAsin>())});
  functions.push_back({.names = {"acos"},
                       .summary = "The inverse cosine, in radians.",
                       .example = "SELECT acos(1)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary(Logic<StrictAcos>())});
  functions.push_back({.names = {"atan"},
                       .summary = "The inverse tangent, in radians.",
                       .example = "SELECT atan(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary(Logic<StrictAtan>())});
  functions.push_back({.names = {"atan2"},
                       .summary = "atan2(y, x): the angle of the point (x, y), in radians.",
                       .example = "SELECT atan2(0, -1)",
                       .result = "3.141592653589793",
                       .min_arguments = 2,
                       .print = PrintUpperCase(),
                       .body = RowFunction([](double y, double x) { return StrictAtan2(y + 0.0, x + 0.0); })});
  functions.push_back({.names = {"sinh"},
                       .summary = "The hyperbolic sine.",
                       .example = "SELECT sinh(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary(Logic<StrictSinh>())});
  functions.push_back({.names = {"cosh"},
                       .summary = "The hyperbolic cosine.",
                       .example = "SELECT cosh(0)",
                       .result = "1.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary(Logic<StrictCosh>())});
  functions.push_back({.names = {"tanh"},
                       .summary = "The hyperbolic tangent.",
                       .example = "SELECT tanh(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return std::tanh(x); })});
  functions.push_back(
      {.names = {"asinh"},
       .summary = "The inverse hyperbolic sine.",
       .example = "SELECT asinh(0)",
       .result = "0.0",
       .min_arguments = 1,
       .print = PrintUpperCase(),
       .body = Unary([](double x) { return std::isinf(x) ? x : StrictLog(x + std::sqrt((x * x) + 1)); })});
  functions.push_back({.names = {"acosh"},
                       .summary = "The inverse hyperbolic cosine.",
                       .example = "SELECT acosh(1)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return StrictLog(x + std::sqrt((x * x) - 1)); })});
  functions.push_back({.names = {"atanh"},
                       .summary = "The inverse hyperbolic tangent.",
                       .example = "SELECT atanh(0)",
                       .result = "0.0",
                       .min_arguments = 1,
                       .print = PrintUpperCase(),
                       .body = Unary([](double x) { return 0.5 * (std::log1p(x) - std::log1p(-x)); })});
}

const FunctionFamily kPowers{"Math", DeclarePowers};
const FunctionFamily kTrigonometry{"Trigonometry", DeclareTrigonometry};

}  // namespace
}  // namespace firesteel::core
