#pragma once

#include <cstddef>

#include "column/vector.h"

/// For a loop that the compiler vectorises. The baseline of x86-64 cannot even compare 64-bit integers, so a second
/// copy is made for AVX2 and chosen as the library loads, which is too early for the sanitizers. It must not throw.
#if defined(__x86_64__) && !defined(FIRESTEEL_SANITIZED) && !defined(__clang__)
#define FIRESTEEL_VECTORISED [[gnu::target_clones("avx2", "default")]]
#else
#define FIRESTEEL_VECTORISED
#endif

// The loops of binary operators are written once over two indexable operands, and compiled for a constant on either
// side.
namespace firesteel::core {

template <typename T>
struct ConstantOperand {
  T value;

  const T& operator[](size_t /*row*/) const { return value; }
};

/// Two vectors of one length, each flat or constant, and at least one flat.
struct Operands {
  Operands(const Vector& first, const Vector& second)
      : left(first.is_constant() && !second.is_constant() ? first : first.Flatten()),
        right(second.is_constant() ? second : second.Flatten()) {}

  size_t rows() const { return left.size(); }

  /// A byte a row that is 1 where either is NULL.
  Buffer Nulls() const;

  /// Calls `loop(left, right)` with a `const T*` or a ConstantOperand<T> for each.
  template <typename T, typename Loop>
  auto Visit(const Loop& loop) const {
    if (left.is_constant()) return loop(ConstantOperand<T>{*left.base().values<T>()}, right.values<T>());
    if (right.is_constant()) return loop(left.values<T>(), ConstantOperand<T>{*right.base().values<T>()});
    return loop(left.values<T>(), right.values<T>());
  }

  Vector left;
  Vector right;
};

}  // namespace firesteel::core
