#pragma once

#include <cstdint>
#include <span>

namespace firesteel::core {

/// The mean of HyperLogLog's raw estimate for a true count.
struct BiasSample {
  double estimate;
  int32_t count;
};

/// For 2^precision registers, by ascending count. The precision is from 4 to 18.
std::span<const BiasSample> BiasSamples(unsigned precision);

}  // namespace firesteel::core
