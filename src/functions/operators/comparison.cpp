#include <cmath>

#include "column/compare.h"
#include "functions/argument_checks.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/decimal_vectors.h"
#include "functions/operators/operands.h"

namespace firesteel::core {
namespace {

/// Every comparison is one of two tests, perhaps with the operands swapped and the answer negated.
struct Comparison {
  enum class Test : uint8_t { kEqual, kLess };

  Test test;
  bool swaps = false;
  bool negates = false;
};
using enum Comparison::Test;

template <Comparison::Test kTest, typename Left, typename Right>
FIRESTEEL_VECTORISED void CompareSlots(Left left, Right right, size_t rows, bool negates, uint8_t* __restrict results) {
  const auto flip = static_cast<uint8_t>(negates);
  for (size_t row = 0; row < rows; ++row) {
    const bool holds = kTest == kEqual ? SlotsEqual(left[row], right[row]) : SlotLess(left[row], right[row]);
    results[row] = static_cast<uint8_t>(holds) ^ flip;
  }
}

void CompareNested(Comparison comparison, const Operands& operands, uint8_t* results) {
  for (size_t row = 0; row < operands.rows(); ++row) {
    const int order = CompareRows(operands.left, row, operands.right, row);
    results[row] = (comparison.test == kEqual ? order == 0 : order < 0) != comparison.negates ? 1 : 0;
  }
}

/// Long decimals are compared in 64 bits if both sides are held so.
Operands NarrowestOperands(const Vector& left, const Vector& right) {
  if (left.encoding() == Encoding::kNarrow || right.encoding() == Encoding::kNarrow) {
    const std::optional<Vector> first = UnscaledLongs(left);
    const std::optional<Vector> second = UnscaledLongs(right);
    if (first && second) return {*first, *second};
  }
  return {left, right};
}

Vector Compare(Comparison comparison, const KernelInput& input) {
  const size_t first = comparison.swaps ? 1 : 0;
  const Operands operands = NarrowestOperands(input.arguments[first], input.arguments[1 - first]);
  Buffer answers = Buffer::Allocate(input.rows);
  auto* results = answers.mutable_data<uint8_t>();
  if (!ComparesBySlots(operands.left.type())) {
    CompareNested(comparison, operands, results);
  } else {
    VisitScalarType(operands.left.type().physical(), [&]<typename T> {
      operands.Visit<T>([&](auto left, auto right) {
        if (comparison.test == kEqual) {
          CompareSlots<kEqual>(left, right, input.rows, comparison.negates, results);
        } else {
          CompareSlots<kLess>(left, right, input.rows, comparison.negates, results);
        }
      });
    });
  }
  return Vector::Flat(TypeId::kBoolean, input.rows, std::move(answers), operands.Nulls());
}

/// A byte a row that is 1 for NULL, even if there is none.
Buffer NullFlags(const Vector& vector) {
  Buffer nulls = NullsOfAny({&vector, 1}, vector.size());
  return nulls.exists() ? nulls : Buffer::Zeroed(vector.size());
}

Vector EqualOrBothNull(const KernelInput& input) {
  Vector equal = Compare({kEqual}, input);
  if (equal.nulls() == nullptr) return equal;
  const Buffer left_nulls = NullFlags(input.arguments[0]);
  const Buffer right_nulls = NullFlags(input.arguments[1]);
  const auto* left = left_nulls.data<uint8_t>();
  const auto* right = right_nulls.data<uint8_t>();
  const auto* same = equal.values<uint8_t>();
  Buffer answers = Buffer::Allocate(input.rows);
  auto* results = answers.mutable_data<uint8_t>();
  for (size_t row = 0; row < input.rows; ++row) results[row] = (left[row] == right[row]) & (left[row] | same[row]);
  return Vector::Flat(TypeId::kBoolean, input.rows, std::move(answers));
}

Buffer InvertFlags(const uint8_t* flags, size_t rows) {
  Buffer inverted = Buffer::Allocate(rows);
  auto* results = inverted.mutable_data<uint8_t>();
  for (size_t row = 0; row < rows; ++row) results[row] = flags[row] == 0 ? 1 : 0;
  return inverted;
}

std::vector<DataType> ComparedTypes(const BindRequest& request) {
  const std::optional<DataType> type =
      ComparisonType(request.arguments[0], request.arguments[1], UsesAnsiTypes(request));
  if (!type) FailOperandsDiffer(request);
  ExpectOrderable(request, *type);
  return {*type, *type};
}

ScalarFunction ComparisonOperator(Comparison comparison) {
  return {.bind = [comparison](const BindRequest& request) -> ScalarBinding {
    return {.signature = {ComparedTypes(request), TypeId::kBoolean, AnyNullable(request)},
            .kernel = [comparison](const KernelInput& input) { return Compare(comparison, input); },
            .propagates_null = true};
  }};
}

ScalarBinding BindEqualOrBothNull(const BindRequest& request) {
  return {.signature = {ComparedTypes(request), TypeId::kBoolean, false}, .kernel = EqualOrBothNull};
}

ScalarBinding BindNot(const BindRequest& request) {
  const auto kernel = [](const KernelInput& input) {
    const Vector flat = input.arguments[0].Flatten();
    return Vector::Flat(TypeId::kBoolean, input.rows, InvertFlags(flat.values<uint8_t>(), input.rows),
                        flat.null_buffer());
  };
  return {.signature = {{ExpectType(request, 0, TypeId::kBoolean)}, TypeId::kBoolean, AnyNullable(request)},
          .kernel = kernel,
          .propagates_null = true};
}

ScalarBinding BindNullTest(const BindRequest& request) {
  const auto kernel = [negates = request.name == "isnotnull"](const KernelInput& input) {
    if (!input.arguments[0].MayHaveNulls()) return Vector::Constant(Value::Boolean(negates), input.rows);
    const Buffer nulls = NullFlags(input.arguments[0]);
    return Vector::Flat(TypeId::kBoolean, input.rows, negates ? InvertFlags(nulls.data<uint8_t>(), input.rows) : nulls);
  };
  return {.signature = {{}, TypeId::kBoolean, false}, .kernel = kernel};
}

ScalarBinding BindIsNan(const BindRequest& request) {
  const auto kernel = [](const KernelInput& input) {
    const VectorReader<double> values(input.arguments[0]);
    Buffer answers = Buffer::Allocate(input.rows);
    auto* results = answers.mutable_data<uint8_t>();
    for (size_t row = 0; row < input.rows; ++row) results[row] = !values.IsNull(row) && std::isnan(values[row]) ? 1 : 0;
    return Vector::Flat(TypeId::kBoolean, input.rows, std::move(answers));
  };
  return {.signature = {{ExpectType(request, 0, TypeId::kDouble)}, TypeId::kBoolean, false}, .kernel = kernel};
}

void DeclareComparisons(std::vector<Function>& functions) {
  functions.push_back({.names = {"=", "=="},
                       .summary = "Whether both are equal. NaN equals NaN.",
                       .example = "SELECT 1 = 1.0",
                       .result = "true",
                       .min_arguments = 2,
                       .print = PrintAs("({0} = {1})"),
                       .body = ComparisonOperator({kEqual})});
  functions.push_back({.names = {"<=>", "equal_null"},
                       .summary = "Whether both are equal or both are NULL. Never NULL itself.",
                       .example = "SELECT NULL <=> NULL",
                       .result = "true",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ScalarFunction{BindEqualOrBothNull}});
  functions.push_back({.names = {"<"},
                       .summary = "Whether the first is less than the second.",
                       .example = "SELECT 'a' < 'b'",
                       .result = "true",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ComparisonOperator({kLess})});
  functions.push_back({.names = {"<="},
                       .summary = "Whether the first is at most the second.",
                       .example = "SELECT 2 <= 2",
                       .result = "true",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ComparisonOperator({.test = kLess, .swaps = true, .negates = true})});
  functions.push_back({.names = {">"},
                       .summary = "Whether the first is greater than the second. NaN is the greatest number.",
                       .example = "SELECT 1 > 2",
                       .result = "false",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ComparisonOperator({.test = kLess, .swaps = true})});
  functions.push_back({.names = {">="},
                       .summary = "Whether the first is at least the second.",
                       .example = "SELECT 3 >= 2",
                       .result = "true",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ComparisonOperator({.test = kLess, .negates = true})});
}

void DeclareTests(std::vector<Function>& functions) {
  functions.push_back({.names = {"not", "!"},
                       .summary = "The opposite truth value.",
                       .example = "SELECT NOT true",
                       .result = "false",
                       .min_arguments = 1,
                       .print = PrintAs("(NOT {0})"),
                       .body = ScalarFunction{BindNot}});
  functions.push_back({.names = {"isnull"},
                       .summary = "Whether the value is NULL, also written x IS NULL.",
                       .example = "SELECT isnull(1)",
                       .result = "false",
                       .min_arguments = 1,
                       .print = PrintAs("({0} IS NULL)"),
                       .body = ScalarFunction{BindNullTest}});
  functions.push_back({.names = {"isnotnull"},
                       .summary = "Whether the value is not NULL, also written x IS NOT NULL.",
                       .example = "SELECT isnotnull(1)",
                       .result = "true",
                       .min_arguments = 1,
                       .print = PrintAs("({0} IS NOT NULL)"),
                       .body = ScalarFunction{BindNullTest}});
  functions.push_back({.names = {"isnan"},
                       .summary = "Whether the value is NaN. False for NULL.",
                       .example = "SELECT isnan(CAST('NaN' AS DOUBLE))",
                       .result = "true",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindIsNan}});
}

const FunctionFamily kComparisons{"Predicates", DeclareComparisons};
const FunctionFamily kTests{"Predicates", DeclareTests};

}  // namespace
}  // namespace firesteel::core
