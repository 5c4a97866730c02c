#pragma once

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <cstdint>
#include <random>
#include <string>
#include <vector>

// For property tests of SIMD code that reads or writes text.
namespace firesteel::core {

/// Each instruction set of this processor that there is code for, the baseline included.
inline std::vector<int64_t> SimdTargets() {
  std::vector<int64_t> targets = {HWY_STATIC_TARGET};
  for (const int64_t target : {HWY_AVX2, HWY_AVX3_DL}) {
    if ((hwy::SupportedTargets() & target) != 0) targets.push_back(target);
  }
  return targets;
}

class OnEachProcessor : public testing::TestWithParam<int64_t> {
 protected:
  void SetUp() override { hwy::SetSupportedTargetsForTest(GetParam()); }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }
};

using Random = std::mt19937_64;

template <typename T>
T Pick(Random& random, const std::vector<T>& choices) {
  return choices[random() % choices.size()];
}

inline std::string RandomText(Random& random, const std::vector<std::string>& pieces, size_t most_pieces) {
  std::string text;
  for (size_t left = random() % (most_pieces + 1); left > 0; --left) text += Pick(random, pieces);
  return text;
}

}  // namespace firesteel::core
