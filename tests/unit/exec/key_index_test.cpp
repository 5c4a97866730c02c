#include "exec/keys/key_index.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "column/key_encoder.h"
#include "unit/random_vectors.h"

namespace firesteel::core {
namespace {

constexpr uint64_t kSeeds = 150;
constexpr size_t kRows = 3000;

Batch RandomKeys(Random& random) {
  std::vector<Vector> columns(1 + (random() % 3));
  for (Vector& column : columns) column = RandomColumn(random, kRows);
  return {std::move(columns), kRows};
}

/// Keys numbered in the order of their first rows.
std::vector<uint32_t> ExpectedIds(const Batch& keys) {
  const EncodedKeys encoded(keys.columns(), keys.size());
  std::map<std::string_view, uint32_t> numbers;
  std::vector<uint32_t> ids(keys.size());
  for (size_t row = 0; row < keys.size(); ++row) ids[row] = numbers.emplace(encoded[row], numbers.size()).first->second;
  return ids;
}

TEST(KeyIndex, NumbersKeysByTheirFirstRowsHoweverTheyArrive) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Batch keys = RandomKeys(random);
    std::vector<DataType> types;
    for (const Vector& column : keys.columns()) types.push_back(column.type());

    // Batches grow from one row, so that the index changes its table on the way.
    KeyIndex index(types);
    std::vector<uint32_t> ids(kRows);
    for (size_t first = 0, count = 1; first < kRows; first += count, count = std::min(2 * count, kRows - first)) {
      index.Insert(keys.Slice(first, count).columns(), count, ids.data() + first);
    }
    ASSERT_EQ(ids, ExpectedIds(keys)) << "seed " << seed;
    ASSERT_EQ(index.Keys().size(), std::ranges::max(ids) + 1) << "seed " << seed;
  }
}

TEST(KeyIndex, AFrozenIndexFindsOnlyItsOwnKeys) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Batch keys = RandomKeys(random);
    const size_t held = 1 + (random() % (kRows / 2));
    std::vector<uint32_t> ids(kRows);
    const KeyIndex index = KeyIndex::Frozen(keys.Slice(0, held), ids.data(), 2, QueryContext(Settings()));

    const std::vector<uint32_t> by_first_row = ExpectedIds(keys);
    std::vector<uint32_t> renumbered(kRows, kNoId);
    for (size_t row = 0; row < held; ++row) renumbered[by_first_row[row]] = index.size() == held ? row : ids[row];
    ASSERT_EQ(std::set(ids.begin(), ids.begin() + held).size(), index.size()) << "seed " << seed;
    ASSERT_EQ(std::ranges::count(renumbered, kNoId), kRows - index.size()) << "seed " << seed;
    index.Find(keys.columns(), kRows, ids.data());
    for (size_t row = 0; row < kRows; ++row) ASSERT_EQ(ids[row], renumbered[by_first_row[row]]) << "seed " << seed;
  }
}

}  // namespace
}  // namespace firesteel::core
