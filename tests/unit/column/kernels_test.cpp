// SIMD kernels against plain loops, with each instruction set.

#include <algorithm>
#include <numeric>
#include <set>

#include "column/bit_lookup.h"
#include "column/key_set.h"
#include "column/vector_builder.h"
#include "exec/aggregate/clustering.h"
#include "functions/strings/characters.h"
#include "unit/each_processor.h"

namespace firesteel::core {
namespace {

class KernelsTest : public OnEachProcessor {
 protected:
  static constexpr int kRounds = 200;

  size_t UpToPowerOfTwo(size_t bits) { return (random_() % (size_t{2} << (random_() % bits))) + 1; }

  /// Below `limit`: scattered, or rising in small steps.
  Selection Indices(size_t limit) {
    const size_t step = UpToPowerOfTwo(3);
    const bool rise = random_() % 2 == 0;
    BudgetVector<uint32_t> indices(UpToPowerOfTwo(9) - 1);
    size_t last = 0;
    for (uint32_t& index : indices) index = last = (rise ? last + (random_() % step) : random_()) % limit;
    return Selection(std::move(indices));
  }

  Vector Integers(size_t count, uint64_t spread) {
    const DataType type = Pick<TypeId>(random_, {TypeId::kInt, TypeId::kLong});
    VectorBuilder builder(type);
    for (size_t row = 0; row < count; ++row) {
      const auto number = static_cast<int64_t>(random_() % spread) - static_cast<int64_t>(spread / 2);
      builder.AppendValue(random_() % 9 == 0 ? Value::Null(type) : Value::FromInteger(type, number));
    }
    return builder.Finish();
  }

  static std::set<int64_t> ValuesOf(const Vector& column) {
    std::set<int64_t> values;
    for (size_t row = 0; row < column.size(); ++row) {
      if (!column.IsNull(row)) values.insert(column.GetValue(row).AsInt64());
    }
    return values;
  }

  Random random_{1};
};

TEST_P(KernelsTest, GathersNearAndFarRows) {
  for (int round = 0; round < kRounds; ++round) {
    const Vector values = Integers(UpToPowerOfTwo(9), 1000);
    const Selection rows = Indices(values.size());
    const Vector gathered = values.Select(rows).Flatten();
    for (size_t row = 0; row < rows.size(); ++row) ASSERT_EQ(gathered.GetValue(row), values.GetValue(rows[row]));
  }
}

TEST_P(KernelsTest, LooksUpBitmapsOfEverySize) {
  for (int round = 0; round < kRounds; ++round) {
    BudgetVector<uint32_t> words(UpToPowerOfTwo(9));
    std::ranges::generate(words, std::ref(random_));
    const Selection indices = Indices(32 * words.size());
    std::vector<uint32_t> expected;
    for (uint32_t row = 0; row < indices.size(); ++row) {
      if ((words[indices[row] / 32] >> (indices[row] % 32)) % 2 == 1) expected.push_back(row);
    }
    ASSERT_TRUE(std::ranges::equal(RowsWithBitSet(words, indices), expected));
  }
}

TEST_P(KernelsTest, KeySetsPassEveryKeyAndBitmapsNothingElse) {
  for (int round = 0; round < kRounds; ++round) {
    const uint64_t spread = UpToPowerOfTwo(31);
    const Vector keys = Integers(UpToPowerOfTwo(9) + 8, spread);
    const std::set<int64_t> expected = ValuesOf(keys);
    const KeySet set = KeySet::Of({&keys, 1}).value_or(KeySet());
    ASSERT_EQ(set.min, *expected.begin());
    ASSERT_EQ(set.max, *expected.rbegin());
    for (const Vector& values : {keys, Integers(300, spread)}) {
      BudgetVector<uint8_t> passes(values.size());
      set.Test(values, passes.data());
      for (size_t row = 0; row < values.size(); ++row) {
        const bool is_key = !values.IsNull(row) && expected.contains(values.GetValue(row).AsInt64());
        ASSERT_TRUE(passes[row] == 1 ? is_key || !set.is_exact : !is_key);
      }
    }
  }
}

TEST_P(KernelsTest, ClustersRowsStably) {
  for (uint32_t group_count = 2; group_count < 9; ++group_count) {
    BudgetVector<uint32_t> groups(1000 + group_count);
    for (uint32_t& group : groups) group = random_() % group_count;
    std::vector<uint32_t> expected(groups.size());
    std::ranges::iota(expected, 0U);
    std::ranges::stable_sort(expected, {}, [&](uint32_t row) { return groups[row]; });
    ASSERT_TRUE(std::ranges::equal(ClusterRows(Selection(groups), group_count, 8).value_or(Selection()), expected));
  }
}

TEST_P(KernelsTest, FindsBytesAsTheStandardDoes) {
  for (int round = 0; round < 20 * kRounds; ++round) {
    const std::string text = RandomText(random_, {"a", "b", "é", std::string(1, '\0')}, 150);
    const std::string part = RandomText(random_, {"a", "b", "é", std::string(1, '\0')}, 5);
    const size_t from = random_() % (text.size() + 2);
    ASSERT_EQ(FindBytes(text, part, from), text.find(part, from));
  }
}

INSTANTIATE_TEST_SUITE_P(Targets, KernelsTest, testing::ValuesIn(SimdTargets()));

}  // namespace
}  // namespace firesteel::core
