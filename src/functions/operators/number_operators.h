#pragma once

#include <cstdint>
#include <optional>

#include "functions/row_error.h"

namespace firesteel::core {

enum class Arithmetic : uint8_t { kAdd, kSubtract, kMultiply, kDivide, kRemainder, kPositiveRemainder, kWholeDivide };

inline constexpr ErrorClass kArithmeticOverflow{"ARITHMETIC_OVERFLOW", "22003", ErrorKind::kArithmetic};

inline constexpr RowError kDivisionByZero{{"DIVIDE_BY_ZERO", "22012", ErrorKind::kArithmetic},
                                          "{0} cannot be divided by zero. try_divide gives NULL instead."};
inline constexpr RowError kRemainderByZero{{"REMAINDER_BY_ZERO", "22012", ErrorKind::kArithmetic},
                                           "{0} has no remainder by zero. try_mod gives NULL instead."};

/// For two integral or floating vectors of one type, which the result has too. kDivide takes only DOUBLE, and
/// kWholeDivide only BIGINT.
Vector ComputeNumbers(Arithmetic operation, const Vector& left, const Vector& right, ErrorMode mode);

/// kAdd, kSubtract or kMultiply of two BIGINT vectors, or nothing if a row overflows.
std::optional<Vector> ComputeLongsExactly(Arithmetic operation, const Vector& left, const Vector& right);

}  // namespace firesteel::core
