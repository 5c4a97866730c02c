#include "column/vector.h"

#include <gtest/gtest.h>

#include <array>
#include <compare>

#include "column/compare.h"
#include "column/key_encoder.h"
#include "column/vector_builder.h"
#include "unit/random_vectors.h"

namespace firesteel::core {
namespace {

constexpr uint64_t kSeeds = 200;
constexpr size_t kRows = 70;

TEST(Vector, SelectingSlicingAndFlatteningKeepTheValues) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Vector column = RandomColumn(random, kRows);
    BudgetVector<uint32_t> rows(kRows);
    for (uint32_t& row : rows) row = random() % kRows;
    const size_t offset = random() % kRows;

    const Vector picked = column.Select(Selection(rows)).Slice(offset, kRows - offset).Flatten();
    ASSERT_EQ(picked.size(), kRows - offset);
    for (size_t row = 0; row < picked.size(); ++row) {
      ASSERT_EQ(picked.GetValue(row), column.GetValue(rows[offset + row])) << "seed " << seed;
    }
  }
}

TEST(Vector, ConcatenatingKeepsTheValues) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Vector column = RandomColumn(random, kRows);
    const size_t cut = random() % kRows;
    const Vector whole = Concatenate(column.type(), std::array{column.Slice(0, cut), column.Slice(cut, kRows - cut)});
    for (size_t row = 0; row < kRows; ++row) ASSERT_EQ(whole.GetValue(row), column.GetValue(row)) << "seed " << seed;
  }
}

TEST(EncodedKeys, BytesCompareAsTheRowsDo) {
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    const Vector column = RandomColumn(random, kRows);
    const std::array directions{SortDirection{}};
    const EncodedKeys keys({&column, 1}, kRows, directions);
    for (size_t row = 1; row < kRows; ++row) {
      ASSERT_EQ(keys[row - 1] <=> keys[row], CompareRows(column, row - 1, column, row) <=> 0) << "seed " << seed;
    }
  }
}

}  // namespace
}  // namespace firesteel::core
