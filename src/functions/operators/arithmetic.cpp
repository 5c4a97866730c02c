#include "functions/datetime/arithmetic.h"

#include <algorithm>
#include <cmath>

#include "functions/argument_checks.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/datetime/temporal_operations.h"
#include "functions/decimal_vectors.h"
#include "functions/operators/decimal_operators.h"

namespace firesteel::core {
namespace {

constexpr RowError kNoOpposite{kArithmeticOverflow,
                               "The opposite of {0} is too large for its type. Cast it to a wider one."};

bool IsTemporal(const Argument& argument) {
  return argument.type.IsDatetime() || argument.type.Is(TypeId::kTime) || IsInterval(argument.type);
}

std::optional<ScalarBinding> BindTemporal(const BindRequest& request, std::string_view symbol) {
  if (std::ranges::none_of(request.arguments, IsTemporal)) return std::nullopt;
  const ErrorMode mode = ErrorModeOf(request);
  std::optional<ScalarBinding> binding = BindDatetimeArithmetic({symbol, request.arguments, mode, request.settings});
  if (binding && mode == ErrorMode::kTry) binding->signature.nullable = true;
  return binding;
}

/// What an operand becomes before the two are brought together: a string a number, and NULL the other's type.
DataType AsNumber(const DataType& type, const DataType& other, bool ansi) {
  if (type.Is(TypeId::kNull)) return other.Is(TypeId::kString) ? AsNumber(other, type, ansi) : other;
  if (!type.Is(TypeId::kString)) return type;
  if (ansi && other.IsIntegral()) return TypeId::kLong;
  return !ansi || other.IsNumeric() ? TypeId::kDouble : type;
}

/// An integer beside a decimal: a literal gets just the digits that it has, so that the result keeps more of its own.
DataType AsDecimalOperand(const Argument& argument, const DataType& type) {
  if (!argument.is_literal || !argument.type.IsIntegral() || type.Is(TypeId::kByte)) return AsDecimal(type);
  const Value literal = argument.constant();
  if (literal.is_null()) return AsDecimal(type);
  const Int128 magnitude = literal.AsInt128() < 0 ? -literal.AsInt128() : literal.AsInt128();
  int digits = 1;
  while (magnitude >= kPowersOfTen[digits]) ++digits;
  return DataType::Decimal(digits, 0);
}

std::vector<DataType> Both(const DataType& type) { return {type, type}; }

/// Whether Spark brings two operands that are no numbers to one type before it refuses them.
bool BecomeOneType(const DataType& left, const DataType& right, bool ansi) {
  if (left.SameAs(right)) return true;
  return ansi && (left.Is(TypeId::kString) || right.Is(TypeId::kString)) && WiderType(left, right, ansi).has_value();
}

/// Two decimals, or twice one other numeric type.
std::vector<DataType> OperandTypes(const BindRequest& request, Arithmetic operation) {
  const bool ansi = UsesAnsiTypes(request);
  const DataType left = AsNumber(request.arguments[0].type, request.arguments[1].type, ansi);
  const DataType right = AsNumber(request.arguments[1].type, request.arguments[0].type, ansi);
  const bool is_whole = operation == Arithmetic::kWholeDivide;
  if (left.Is(TypeId::kNull)) return Both(is_whole ? TypeId::kLong : TypeId::kDouble);
  if (!left.IsNumeric() || !right.IsNumeric() || (is_whole && (left.IsFloating() || right.IsFloating()))) {
    if (!BecomeOneType(request.arguments[0].type, request.arguments[1].type, ansi)) FailOperandsDiffer(request);
    FailOperandType(request, left.Is(TypeId::kString) ? right : left,
                    is_whole ? "integral or DECIMAL" : "numeric or interval");
  }
  if (left.Is(TypeId::kDecimal) || right.Is(TypeId::kDecimal)) {
    if (left.IsFloating() || right.IsFloating()) return Both(TypeId::kDouble);
    return {AsDecimalOperand(request.arguments[0], left), AsDecimalOperand(request.arguments[1], right)};
  }
  if (is_whole) return Both(TypeId::kLong);
  if (operation == Arithmetic::kDivide) return Both(TypeId::kDouble);
  return Both(WiderType(left, right, ansi).value_or(TypeId::kDouble));
}

ScalarBinding BindOperator(const BindRequest& request, Arithmetic operation) {
  const ErrorMode mode = ErrorModeOf(request);
  const std::vector<DataType> types = OperandTypes(request, operation);
  const bool nullable = AnyNullable(request) || mode == ErrorMode::kTry || operation >= Arithmetic::kDivide;
  if (types[0].Is(TypeId::kDecimal)) {
    const DataType result = DecimalResultType(operation, types[0], types[1], request.settings);
    return {.signature = {types, result, nullable || mode == ErrorMode::kLegacy},
            .kernel = MakeDecimalOperator(operation, types[0], types[1], result, mode),
            .propagates_null = true};
  }
  const auto kernel = [operation, mode](const KernelInput& input) {
    return ComputeNumbers(operation, input.arguments[0], input.arguments[1], mode);
  };
  return {.signature = {types, types[0], nullable}, .kernel = kernel, .propagates_null = true};
}

/// `temporal_symbol` is given for the operators that dates and intervals have too.
ScalarFunction Operator(Arithmetic operation, std::string_view temporal_symbol = {}) {
  return {.bind = [=](const BindRequest& request) {
    std::optional<ScalarBinding> temporal;
    if (!temporal_symbol.empty()) temporal = BindTemporal(request, temporal_symbol);
    return temporal ? *std::move(temporal) : BindOperator(request, operation);
  }};
}

/// Negates every value, or only those below zero.
template <typename T>
RowLogic NegateLogic(bool only_negatives, bool wraps) {
  if constexpr (std::is_floating_point_v<T>) {
    return [only_negatives](T value) { return only_negatives ? std::abs(value) : -value; };
  } else {
    return [only_negatives, wraps](T value) -> RowResult<T> {
      if (only_negatives && value >= 0) return value;
      T opposite = 0;
      if (__builtin_sub_overflow(T{0}, value, &opposite) && !wraps) return Reject(kNoOpposite);
      return opposite;
    };
  }
}

Kernel MakeNegateKernel(const DataType& type, bool only_negatives, ErrorMode mode) {
  const bool wraps = mode == ErrorMode::kLegacy;
  if (type.Is(TypeId::kDecimal)) return MakeDecimalKernel(NegateLogic<Int128>(only_negatives, wraps), type, mode);
  if (type.Is(TypeId::kDouble)) return NegateLogic<double>(only_negatives, wraps).MakeKernel(mode);
  if (type.Is(TypeId::kFloat)) return NegateLogic<float>(only_negatives, wraps).MakeKernel(mode);
  return VisitIntegerType(type.physical(),
                          [&]<typename T> { return NegateLogic<T>(only_negatives, wraps).MakeKernel(mode); });
}

ScalarBinding BindNegativeOrAbs(const BindRequest& request) {
  if (std::optional<ScalarBinding> temporal = BindTemporal(request, request.name)) return *std::move(temporal);
  const DataType type = ExpectNumeric(request, 0);
  return {.signature = {{type}, type, AnyNullable(request)},
          .kernel = MakeNegateKernel(type, request.name == "abs", request.mode),
          .propagates_null = true};
}

ScalarBinding BindPositive(const BindRequest& request) {
  const Argument& argument = request.arguments[0];
  const DataType type = IsInterval(argument.type) ? argument.type : ExpectNumeric(request, 0);
  return {.signature = {{type}, type, argument.nullable},
          .kernel = [](const KernelInput& input) { return input.arguments[0]; },
          .propagates_null = true};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"+", "try_add"},
                       .summary = "The sum. try_add gives NULL if it overflows.",
                       .example = "SELECT 1 + 2",
                       .result = "3",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = Operator(Arithmetic::kAdd, "+")});
  functions.push_back({.names = {"-", "try_subtract"},
                       .summary = "The difference. try_subtract gives NULL if it overflows.",
                       .example = "SELECT 5 - 2",
                       .result = "3",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = Operator(Arithmetic::kSubtract, "-")});
  functions.push_back({.names = {"*", "try_multiply"},
                       .summary = "The product. try_multiply gives NULL if it overflows.",
                       .example = "SELECT 4 * 2",
                       .result = "8",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = Operator(Arithmetic::kMultiply, "*")});
  functions.push_back({.names = {"/", "try_divide"},
                       .summary = "The quotient, with its fraction. try_divide gives NULL for a divisor of zero.",
                       .example = "SELECT 7 / 2",
                       .result = "3.5",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = Operator(Arithmetic::kDivide, "/")});
  functions.push_back(
      {.names = {"%", "mod", "try_mod"},
       .summary = "The remainder, with the sign of the dividend. try_mod gives NULL for a divisor of zero.",
       .example = "SELECT -7 % 3",
       .result = "-1",
       .min_arguments = 2,
       .print = PrintOperator(),
       .body = Operator(Arithmetic::kRemainder)});
  functions.push_back({.names = {"pmod"},
                       .summary = "The remainder, never negative for a positive divisor.",
                       .example = "SELECT pmod(-7, 3)",
                       .result = "2",
                       .min_arguments = 2,
                       .body = Operator(Arithmetic::kPositiveRemainder)});
  functions.push_back({.names = {"div"},
                       .summary = "The quotient without its fraction, as a BIGINT.",
                       .example = "SELECT 7 div 2",
                       .result = "3",
                       .min_arguments = 2,
                       .print = PrintAs("({0} div {1})"),
                       .body = Operator(Arithmetic::kWholeDivide, "div")});
  functions.push_back({.names = {"negative"},
                       .summary = "The number or interval with the opposite sign, also written -x.",
                       .example = "SELECT negative(2)",
                       .result = "-2",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindNegativeOrAbs}});
  functions.push_back({.names = {"positive"},
                       .summary = "The number or interval itself, also written +x.",
                       .example = "SELECT positive(-2)",
                       .result = "-2",
                       .min_arguments = 1,
                       .print = PrintAs("(+ {0})"),
                       .body = ScalarFunction{BindPositive}});
  functions.push_back({.names = {"abs"},
                       .summary = "The number or interval without its sign.",
                       .example = "SELECT abs(-2)",
                       .result = "2",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindNegativeOrAbs}});
}

const FunctionFamily kArithmetic{"Arithmetic", Declare};

}  // namespace
}  // namespace firesteel::core
