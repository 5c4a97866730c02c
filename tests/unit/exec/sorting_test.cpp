#include "exec/sorting.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "column/compare.h"
#include "column/vector_builder.h"
#include "unit/random_vectors.h"

namespace firesteel::core {
namespace {

bool ComesBefore(std::span<const Vector> keys, std::span<const SortDirection> directions, uint32_t left,
                 uint32_t right) {
  for (size_t index = 0; index < keys.size(); ++index) {
    const Vector& key = keys[index];
    if (key.IsNull(left) != key.IsNull(right)) return key.IsNull(left) == directions[index].nulls_first;
    const int order = CompareRows(key, left, key, right);
    if (order != 0) return (order < 0) == directions[index].ascending;
  }
  return left < right;
}

void ExpectStableOrder(uint64_t seed, size_t max_rows) {
  Random random(seed);
  const size_t rows = max_rows - (random() % ((max_rows / 2) + 1));
  std::vector<Vector> keys(random() % 5);
  std::vector<SortDirection> directions;
  for (Vector& key : keys) {
    key = RandomColumn(random, rows);
    directions.push_back({.ascending = random() % 2 == 0, .nulls_first = random() % 2 == 0});
  }

  const QueryContext context{Settings()};
  if (seed % 3 == 0 && !keys.empty()) {
    keys.back() = keys.back().Select(SortRows({&keys.back(), 1}, {&directions.back(), 1}, rows, 1, context));
  }

  const Selection order = SortRows(keys, directions, rows, 1 + (seed % 4), context);

  // The order is strict, so no row can appear twice.
  ASSERT_EQ(order.size(), rows);
  for (size_t place = 0; place < rows; ++place) {
    ASSERT_LT(order[place], rows) << "seed " << seed;
    ASSERT_TRUE(place == 0 || ComesBefore(keys, directions, order[place - 1], order[place])) << "seed " << seed;
  }
}

TEST(SortRows, AgreesWithCompareRowsOnFewRows) {
  for (uint64_t seed = 0; seed < 1000; ++seed) ExpectStableOrder(seed, seed % 400);
}

TEST(SortRows, ShortTextKeepsItsOrder) {
  using std::string_view_literals::operator""sv;
  VectorBuilder texts(TypeId::kString);
  for (const std::string_view text : {"a\0"sv, "\xFF"sv, "abcdefg"sv, ""sv, "a"sv, "\0"sv}) texts.AppendString(text);
  const Selection order =
      SortRows(std::array{texts.Finish()}, std::array{SortDirection()}, texts.size(), 1, QueryContext(Settings()));
  EXPECT_EQ(std::vector(order.begin(), order.end()), (std::vector<uint32_t>{3, 5, 4, 0, 2, 1}));
}

TEST(SortRows, AgreesWithCompareRowsWhenThreadsShareTheWork) {
  for (uint64_t seed = 0; seed < 24; ++seed) ExpectStableOrder(seed, 200'000);
}

}  // namespace
}  // namespace firesteel::core
