#include <functional>
#include <type_traits>

#include "functions/argument_checks.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/row_adapter.h"

namespace firesteel::core {
namespace {

/// An untyped NULL counts as an INT.
DataType IntegralOrNull(const DataType& type) { return type.Is(TypeId::kNull) ? TypeId::kInt : type; }

DataType CommonIntegralType(const BindRequest& request) {
  const DataType& left = request.arguments[0].type;
  const DataType& right = request.arguments[1].type;
  const DataType type = IntegralOrNull(WiderType(left, right, UsesAnsiTypes(request)).value_or(TypeId::kString));
  if (type.IsIntegral()) return type;
  if (!left.SameAs(right)) FailOperandsDiffer(request);
  FailOperandType(request, left, "integral");
}

template <typename Operator>
ScalarBinding BindBitwise(const BindRequest& request) {
  return VisitIntegerType(CommonIntegralType(request).physical(), [&]<typename T> {
    return RowLogic([](T left, T right) { return static_cast<T>(Operator()(left, right)); }).Bind(request);
  });
}

ScalarBinding BindComplement(const BindRequest& request) {
  const DataType type = IntegralOrNull(request.arguments[0].type);
  if (!type.IsIntegral()) FailArgumentType(request, 0, "INTEGRAL");
  return VisitIntegerType(type.physical(), [&]<typename T> {
    return RowLogic([](T value) { return static_cast<T>(~value); }).Bind(request);
  });
}

/// As in Java, only the low five or six bits of the distance count.
template <typename T>
uint32_t ShiftDistance(int32_t distance) {
  return static_cast<uint32_t>(distance) % (sizeof(T) * 8);
}

template <typename T>
constexpr auto kShiftLeft = [](T value, int32_t distance) -> T { return value << ShiftDistance<T>(distance); };

template <typename T>
constexpr auto kShiftRight = [](T value, int32_t distance) -> T { return value >> ShiftDistance<T>(distance); };

template <typename T>
constexpr auto kShiftRightUnsigned = [](T value, int32_t distance) {
  return static_cast<T>(static_cast<std::make_unsigned_t<T>>(value) >> ShiftDistance<T>(distance));
};

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"&"},
                       .summary = "The bits that both have.",
                       .example = "SELECT 6 & 3",
                       .result = "2",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ScalarFunction{BindBitwise<std::bit_and<>>}});
  functions.push_back({.names = {"|"},
                       .summary = "The bits that either has.",
                       .example = "SELECT 6 | 3",
                       .result = "7",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ScalarFunction{BindBitwise<std::bit_or<>>}});
  functions.push_back({.names = {"^"},
                       .summary = "The bits that only one has.",
                       .example = "SELECT 6 ^ 3",
                       .result = "5",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = ScalarFunction{BindBitwise<std::bit_xor<>>}});
  functions.push_back({.names = {"~"},
                       .summary = "Every bit flipped.",
                       .example = "SELECT ~0",
                       .result = "-1",
                       .min_arguments = 1,
                       .print = PrintAs("~{0}"),
                       .body = ScalarFunction{BindComplement}});
  functions.push_back({.names = {"shiftleft", "<<"},
                       .summary = "The bits moved left.",
                       .example = "SELECT shiftleft(3, 2)",
                       .result = "12",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = OverloadedRowFunction({kShiftLeft<int32_t>, kShiftLeft<int64_t>})});
  functions.push_back({.names = {"shiftright", ">>"},
                       .summary = "The bits moved right, keeping the sign.",
                       .example = "SELECT shiftright(-8, 2)",
                       .result = "-2",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = OverloadedRowFunction({kShiftRight<int32_t>, kShiftRight<int64_t>})});
  functions.push_back({.names = {"shiftrightunsigned", ">>>"},
                       .summary = "The bits moved right, with zeros coming in.",
                       .example = "SELECT shiftrightunsigned(-1, 28)",
                       .result = "15",
                       .min_arguments = 2,
                       .print = PrintOperator(),
                       .body = OverloadedRowFunction({kShiftRightUnsigned<int32_t>, kShiftRightUnsigned<int64_t>})});
}

const FunctionFamily kBitwise{"Bitwise", Declare};

}  // namespace
}  // namespace firesteel::core
