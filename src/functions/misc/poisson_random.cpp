#include "functions/misc/poisson_random.h"

#include <cmath>

#include "functions/misc/java_random.h"

namespace firesteel::core {
namespace {

constexpr double kLargestPart = 40;

}  // namespace

PoissonRandom::PoissonRandom(double mean, uint64_t seed, uint32_t partition)
    : parts_(static_cast<int>(mean / kLargestPart) + 1), least_product_(std::exp(-mean / parts_)) {
  JavaRandom seeds(seed);
  for (uint32_t earlier = 0; earlier < partition; ++earlier) seeds.NextLong();
  const uint64_t own_seed = seeds.NextLong();
  words_[0] = static_cast<uint32_t>(own_seed >> 32U);
  words_[1] = static_cast<uint32_t>(own_seed);
  for (size_t i = 2; i < kWords; ++i) {
    const auto earlier = static_cast<uint64_t>(int64_t{static_cast<int32_t>(words_[i - 2])});
    words_[i] = static_cast<uint32_t>((1812433253 * (earlier ^ (earlier >> 30U))) + i);
  }
}

/// WELL19937c, of Panneton, L'Ecuyer and Matsumoto.
uint32_t PoissonRandom::NextWord() {
  constexpr uint32_t kTopBit = 0x80000000;
  const auto word = [this](size_t ahead) -> uint32_t& { return words_[(index_ + ahead) % kWords]; };
  const uint32_t z0 = (word(kWords - 1) & kTopBit) ^ (word(kWords - 2) & ~kTopBit);
  const uint32_t z1 = word(0) ^ (word(0) << 25U) ^ word(70) ^ (word(70) >> 27U);
  const uint32_t z2 = (word(179) >> 9U) ^ word(449) ^ (word(449) >> 1U);
  const uint32_t z3 = z1 ^ z2;
  uint32_t z4 = z0 ^ z1 ^ (z1 << 9U) ^ z2 ^ (z2 << 21U) ^ z3 ^ (z3 >> 21U);
  word(0) = z3;
  word(kWords - 1) = z4;
  word(kWords - 2) &= kTopBit;
  index_ = (index_ + kWords - 1) % kWords;
  z4 ^= (z4 << 7U) & 0xE46E1700U;
  return z4 ^ ((z4 << 15U) & 0x9B868000U);
}

double PoissonRandom::NextUniform() {
  const uint64_t high = NextWord() >> 6U;
  return static_cast<double>((high << 26U) | (NextWord() >> 6U)) * 0x1p-52;
}

int32_t PoissonRandom::Next() {
  int32_t count = 0;
  for (int part = 0; part < parts_; ++part) {
    double product = NextUniform();
    for (; product >= least_product_; ++count) product *= NextUniform();
  }
  return count;
}

}  // namespace firesteel::core
