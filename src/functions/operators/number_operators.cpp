#include "functions/operators/number_operators.h"

#include <array>
#include <cmath>
#include <limits>
#include <type_traits>

#include "functions/operators/operands.h"

// An operator is computed for every slot without a branch, NULL or not, noting only whether any failed. The rare batch
// in which one did is then gone through row by row.
namespace firesteel::core {
namespace {

constexpr RowError kOverflow{kArithmeticOverflow,
                             "The result for {0} and {1} is too large for their type. Cast one to a wider type, or use "
                             "try_add, try_subtract or try_multiply to get NULL."};
constexpr RowError kSmallOverflow{{"BINARY_ARITHMETIC_OVERFLOW", "22003", ErrorKind::kArithmetic}, kOverflow.message};

template <typename T>
struct Checked {
  T value;  ///< Wrapped around, after an overflow.
  bool overflows = false;
  bool divides_by_zero = false;
};

/// Unsigned and as wide as T, so that it wraps around and shares T's SIMD lanes.
template <typename T>
using Word = std::make_unsigned_t<std::conditional_t<std::is_integral_v<T>, T, int64_t>>;

struct Add {
  template <typename T>
  static Checked<T> Apply(T left, T right) {
    if constexpr (std::is_floating_point_v<T>) {
      return {left + right};
    } else {
      const auto sum = static_cast<T>(static_cast<Word<T>>(left) + static_cast<Word<T>>(right));
      return {sum, ((left ^ sum) & (right ^ sum)) < 0};
    }
  }
};

struct Subtract {
  template <typename T>
  static Checked<T> Apply(T left, T right) {
    if constexpr (std::is_floating_point_v<T>) {
      return {left - right};
    } else {
      const auto difference = static_cast<T>(static_cast<Word<T>>(left) - static_cast<Word<T>>(right));
      return {difference, ((left ^ right) & (left ^ difference)) < 0};
    }
  }
};

struct Multiply {
  template <typename T>
  static Checked<T> Apply(T left, T right) {
    if constexpr (std::is_floating_point_v<T>) {
      return {left * right};
    } else {
      T product = 0;
      const bool overflows = __builtin_mul_overflow(left, right, &product);
      return {product, overflows};
    }
  }
};

struct Divide {
  static Checked<double> Apply(double left, double right) { return {left / right, false, right == 0}; }

  static Checked<int64_t> Apply(int64_t left, int64_t right) {
    const bool overflows = left == std::numeric_limits<int64_t>::min() && right == -1;
    return {left / (overflows || right == 0 ? 1 : right), overflows, right == 0};
  }
};

struct Remainder {
  template <typename T>
  static Checked<T> Apply(T left, T right) {
    if constexpr (std::is_floating_point_v<T>) {
      return {std::fmod(left, right), false, right == 0};
    } else {
      // The processor traps on the smallest integer by -1, though the remainder is plainly 0.
      return {static_cast<T>(left % (right == 0 || right == -1 ? 1 : right)), false, right == 0};
    }
  }
};

struct PositiveRemainder {
  template <typename T>
  static Checked<T> Apply(T left, T right) {
    const Checked<T> remainder = Remainder::Apply(left, right);
    if (remainder.value >= 0) return remainder;
    // As in Java, a sum of bytes or shorts is an int.
    using Sum = decltype(left + right);
    const Checked<Sum> shifted = Remainder::Apply<Sum>(Add::Apply<Sum>(remainder.value, right).value, right);
    return {static_cast<T>(shifted.value), false, shifted.divides_by_zero};
  }
};

/// Returns whether any slot failed.
template <typename Operator, typename T, typename Left, typename Right>
FIRESTEEL_VECTORISED bool ApplyToSlots(Left left, Right right, size_t rows, T* __restrict results) {
  Word<T> failures = 0;
  for (size_t row = 0; row < rows; ++row) {
    const Checked<T> result = Operator::Apply(left[row], right[row]);
    results[row] = result.value;
    failures |= static_cast<Word<T>>(result.overflows) | static_cast<Word<T>>(result.divides_by_zero);
  }
  return failures != 0;
}

struct Attempt {
  Vector results;
  bool failed;
};

template <typename Operator, typename T>
Attempt ApplyToBatch(const Operands& operands) {
  const size_t rows = operands.rows();
  Buffer results = Buffer::Allocate<T>(rows);
  const bool failed = operands.Visit<T>(
      [&](auto left, auto right) { return ApplyToSlots<Operator>(left, right, rows, results.mutable_data<T>()); });
  return {Vector::Flat(operands.left.type(), rows, std::move(results), operands.Nulls()), failed};
}

template <typename Operator, typename T>
const RowError* FindError(T left, T right, ErrorMode mode) {
  const Checked<T> result = Operator::Apply(left, right);
  if (result.divides_by_zero) return std::is_same_v<Operator, Divide> ? &kDivisionByZero : &kRemainderByZero;
  if (!result.overflows || mode == ErrorMode::kLegacy) return nullptr;
  return sizeof(T) < sizeof(int32_t) ? &kSmallOverflow : &kOverflow;
}

template <typename Operator, typename T>
Vector Compute(const Operands& operands, ErrorMode mode) {
  auto [results, failed] = ApplyToBatch<Operator, T>(operands);
  if (!failed) return results;

  const VectorReader<T> left(operands.left);
  const VectorReader<T> right(operands.right);
  const uint8_t* nulls = results.nulls();
  Buffer rejected = Buffer::Zeroed(operands.rows());
  for (size_t row = 0; row < operands.rows(); ++row) {
    const RowError* error = FindError<Operator>(left[row], right[row], mode);
    if (error == nullptr || (nulls != nullptr && nulls[row] != 0)) continue;
    if (mode == ErrorMode::kAnsi) FailRow(*error, std::array{operands.left, operands.right}, row);
    rejected.mutable_data()[row] = 1;
  }
  return mode == ErrorMode::kAnsi ? results : results.WithMoreNulls(rejected);
}

template <typename Operator>
Vector ComputeAnyType(const Operands& operands, ErrorMode mode) {
  const PhysicalType type = operands.left.type().physical();
  if (type == PhysicalType::kDouble) return Compute<Operator, double>(operands, mode);
  if (type == PhysicalType::kFloat) return Compute<Operator, float>(operands, mode);
  return VisitIntegerType(type, [&]<typename T> { return Compute<Operator, T>(operands, mode); });
}

Attempt ApplyToLongs(Arithmetic operation, const Operands& operands) {
  if (operation == Arithmetic::kAdd) return ApplyToBatch<Add, int64_t>(operands);
  if (operation == Arithmetic::kSubtract) return ApplyToBatch<Subtract, int64_t>(operands);
  return ApplyToBatch<Multiply, int64_t>(operands);
}

}  // namespace

Vector ComputeNumbers(Arithmetic operation, const Vector& left, const Vector& right, ErrorMode mode) {
  const Operands operands(left, right);
  switch (operation) {
    case Arithmetic::kAdd:
      return ComputeAnyType<Add>(operands, mode);
    case Arithmetic::kSubtract:
      return ComputeAnyType<Subtract>(operands, mode);
    case Arithmetic::kMultiply:
      return ComputeAnyType<Multiply>(operands, mode);
    case Arithmetic::kDivide:
      return Compute<Divide, double>(operands, mode);
    case Arithmetic::kWholeDivide:
      return Compute<Divide, int64_t>(operands, mode);
    case Arithmetic::kRemainder:
      return ComputeAnyType<Remainder>(operands, mode);
    case Arithmetic::kPositiveRemainder:
      return ComputeAnyType<PositiveRemainder>(operands, mode);
  }
  FailInternally("every operation has a kernel");
}

std::optional<Vector> ComputeLongsExactly(Arithmetic operation, const Vector& left, const Vector& right) {
  if (left.is_constant() && right.is_constant()) {
    const std::optional<Vector> one = ComputeLongsExactly(operation, left.base(), right.base());
    return one ? std::optional(one->Repeat(0, left.size())) : std::nullopt;
  }
  auto [results, failed] = ApplyToLongs(operation, Operands(left, right));
  return failed ? std::nullopt : std::optional(std::move(results));
}

}  // namespace firesteel::core
