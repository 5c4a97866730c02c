#pragma once

#include "functions/operators/number_operators.h"

namespace firesteel::core {

inline constexpr ErrorClass kDecimalOutOfRange{"NUMERIC_VALUE_OUT_OF_RANGE.WITH_SUGGESTION", "22003",
                                               ErrorKind::kArithmetic};

/// For two decimals of any precisions and scales.
DataType DecimalResultType(Arithmetic operation, const DataType& left, const DataType& right, const Settings& settings);
Kernel MakeDecimalOperator(Arithmetic operation, const DataType& left, const DataType& right, const DataType& result,
                           ErrorMode mode);

}  // namespace firesteel::core
