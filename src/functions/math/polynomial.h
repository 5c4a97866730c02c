#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

// What the functions that follow Java's StrictMath share.
namespace firesteel::core {

template <size_t kTerms>
double Polynomial(const std::array<double, kTerms>& coefficients, double x) {
  double sum = coefficients.back();
  for (size_t term = kTerms - 1; term > 0; --term) sum = coefficients[term - 1] + (x * sum);
  return sum;
}

/// The exponent and the first 20 bits of the fraction.
inline uint32_t HighBits(double x) { return static_cast<uint32_t>(std::bit_cast<uint64_t>(std::abs(x)) >> 32U); }

inline double FromHighBits(uint32_t bits) { return std::bit_cast<double>(uint64_t{bits} << 32U); }

/// With so few bits that a product of two is exact.
inline double Shortened(double x) { return std::bit_cast<double>(std::bit_cast<uint64_t>(x) >> 32U << 32U); }

/// A number with more precision than a double has.
struct SplitDouble {
  double high;
  double low;
};

}  // namespace firesteel::core
