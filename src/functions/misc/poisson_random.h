#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace firesteel::core {

/// Counts from a Poisson distribution. With a mean below 40 they are those that Spark's sampler draws.
class PoissonRandom {
 public:
  PoissonRandom(double mean, uint64_t seed, uint32_t partition);

  int32_t Next();

 private:
  static constexpr size_t kWords = 624;

  uint32_t NextWord();
  double NextUniform();

  /// The sum of this many counts is the result, so that `least_product_` cannot underflow.
  int parts_;
  double least_product_;
  std::array<uint32_t, kWords> words_{};
  size_t index_ = 0;
};

}  // namespace firesteel::core
