#pragma once

#include <cstddef>
#include <vector>

// What ROLLUP and CUBE of the elements 0 to count - 1 stand for, in Spark's order.
namespace firesteel::core {

std::vector<std::vector<size_t>> RollupSets(size_t count);

/// Throws if there would be too many.
std::vector<std::vector<size_t>> CubeSets(size_t count);

}  // namespace firesteel::core
