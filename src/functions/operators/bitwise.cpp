#include <bit>
#include <functional>
#include <type_traits>

#include "functions/always_raising.h"
#include "functions/argument_checks.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/row_adapter.h"

namespace firesteel::core {
namespace {

constexpr RowError kNoSuchBit{{"INVALID_PARAMETER_VALUE.BIT_POSITION_RANGE", "22023", ErrorKind::kIllegalArgument},
                              "The type of {0} has no bit {1}. The lowest bit is 0."};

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

/// Spark widens the value first, so any -1 has 64 ones.
ScalarBinding BindBitCount(const BindRequest& request) {
  const DataType type = IntegralOrNull(request.arguments[0].type);
  if (!type.IsIntegral() && !type.Is(TypeId::kBoolean)) FailArgumentType(request, 0, "INTEGRAL or BOOLEAN");
  return VisitIntegerType(type.physical(), [&]<typename T> {
    const auto count = [](T value) -> int32_t { return std::popcount(static_cast<uint64_t>(value)); };
    return RowLogic(count).Takes({type}).Bind(request);
  });
}

ScalarBinding BindBitGet(const BindRequest& request) {
  const DataType type = IntegralOrNull(request.arguments[0].type);
  if (!type.IsIntegral()) FailArgumentType(request, 0, "INTEGRAL");
  return VisitIntegerType(type.physical(), [&]<typename T> {
    const auto get = [](T value, int32_t position) -> RowResult<int8_t> {
      if (static_cast<uint32_t>(position) >= sizeof(T) * 8) return Reject(kNoSuchBit);
      return static_cast<int8_t>((value >> position) & 1);
    };
    return RowLogic(get).Bind(AlwaysRaising(request));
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
  functions.push_back({.names = {"bit_count"},
                       .summary = "The number of ones among the 64 bits of an integer.",
                       .example = "SELECT bit_count(14)",
                       .result = "3",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindBitCount}});
  functions.push_back({.names = {"bit_get", "getbit"},
                       .summary = "bit_get(n, position): that bit, counted from 0 for the lowest.",
                       .example = "SELECT bit_get(4, 2)",
                       .result = "1",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindBitGet}});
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
