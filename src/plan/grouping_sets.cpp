#include "plan/grouping_sets.h"

#include <numeric>

#include "base/error.h"

namespace firesteel::core {

std::vector<std::vector<size_t>> RollupSets(size_t count) {
  std::vector<std::vector<size_t>> sets;
  for (size_t dropped = 0; dropped <= count; ++dropped) {
    std::vector<size_t>& set = sets.emplace_back(count - dropped);
    std::iota(set.begin(), set.end(), size_t{0});
  }
  return sets;
}

std::vector<std::vector<size_t>> CubeSets(size_t count) {
  constexpr size_t kMostElements = 12;
  if (count > kMostElements) Fail(kUnsupportedFeature, "A cube has at most {} columns, not {}.", kMostElements, count);
  std::vector<std::vector<size_t>> sets(size_t{1} << count);
  for (size_t omitted = 0; omitted < sets.size(); ++omitted) {
    for (size_t element = 0; element < count; ++element) {
      if ((omitted >> (count - 1 - element)) % 2 == 0) sets[omitted].push_back(element);
    }
  }
  return sets;
}

}  // namespace firesteel::core
