#include <cmath>
#include <random>
#include <set>

#include "rdd_fixture.h"

namespace firesteel {
namespace {

using std::nullopt;
using std::optional;
using std::pair;
using std::string;
using std::string_view;
using std::vector;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;
using testing::UnorderedElementsAre;

struct Scale {
  int64_t factor = 1;

  auto fields() { return std::tie(factor); }
  int64_t operator()(int64_t number) const { return number * factor; }
};

struct Reading {
  string meter;
  optional<double> watts;

  auto fields() { return std::tie(meter, watts); }
  bool operator==(const Reading&) const = default;
};

TEST_P(RddTest, NarrowStepsKeepOrderAndSparksSlices) {
  const Rdd<int64_t> numbers = sc_.range(0, 10, 1, 4);
  EXPECT_EQ(numbers.glom().collect(), (vector<vector<int64_t>>{{0, 1}, {2, 3, 4}, {5, 6}, {7, 8, 9}}));
  const auto odd = numbers.filter([](int64_t n, int divisor) { return n % divisor == 1; }, 2).map(Scale{10});
  EXPECT_THAT(odd.flatMap([](int64_t n) { return vector<int64_t>(n / 40, n); }).collect(), ElementsAre(50, 70, 90, 90));
  EXPECT_EQ(odd.zipWithIndex().collect().back(), (pair<int64_t, int64_t>(90, 4)));
  EXPECT_THAT(sc_.range(5, -2, -3).collect(), ElementsAre(5, 2, -1));
  EXPECT_EQ(sc_.range(INT64_MIN, INT64_MAX, INT64_MAX).count(), 3);
  EXPECT_EQ(numbers.unionAll(odd).coalesce(3).glom().collect()[1], (vector<int64_t>{5, 6, 7, 8, 9, 10}));
  EXPECT_THAT(numbers.coalesce(1).repartition(2).glom().map([](const auto& all) { return all.size(); }).collect(),
              ElementsAre(5, 5));
}

TEST_P(RddTest, Actions) {
  const Rdd<int> numbers = sc_.parallelize<int>({3, 1, 4, 1, 5}, 7);
  EXPECT_EQ(numbers.sum(), 14);
  EXPECT_EQ(numbers.min(), 1);
  EXPECT_EQ(numbers.max(), 5);
  EXPECT_EQ(numbers.first(), 3);
  EXPECT_THAT(numbers.take(4), ElementsAre(3, 1, 4, 1));
  EXPECT_THAT(numbers.top(2), ElementsAre(5, 4));
  EXPECT_THAT(numbers.countByValue(), ElementsAre(Pair(1, 2), Pair(3, 1), Pair(4, 1), Pair(5, 1)));
  const Rdd<int> none = sc_.parallelize<int>({});
  EXPECT_TRUE(none.isEmpty());
  EXPECT_EQ(none.min(), nullopt);
}

TEST_P(RddTest, ZipCartesianSetsAndSamples) {
  const Rdd<int> left = sc_.parallelize<int>({1, 2, 2, 3}, 2);
  const Rdd<int> right = sc_.parallelize<int>({2, 5}, 2);
  EXPECT_THAT(left.zip(left).take(2), ElementsAre(Pair(1, 1), Pair(2, 2)));
  EXPECT_THAT(ErrorOf([&] { left.zip(right).collect(); }), HasSubstr("equally many elements"));
  EXPECT_THAT(left.cartesian(right).take(4), ElementsAre(Pair(1, 2), Pair(2, 2), Pair(1, 5), Pair(2, 5)));
  EXPECT_THAT(left.distinct().collect(), UnorderedElementsAre(1, 2, 3));
  EXPECT_THAT(left.intersection(right).collect(), ElementsAre(2));
  EXPECT_THAT(left.subtract(right).collect(), UnorderedElementsAre(1, 3));

  const auto tenth = sc_.range(0, 100'000).sample(false, 0.1, 7);
  EXPECT_EQ(tenth.collect(), tenth.collect());
  EXPECT_NEAR(tenth.count(), 10'000, 400);
  EXPECT_NEAR(sc_.range(0, 10'000).sample(true, 2.5, 7).count(), 25'000, 600);
}

TEST_P(RddTest, Joins) {
  const auto left = sc_.parallelize<pair<string, int>>({{"a", 1}, {"b", 2}, {"a", 3}}, 2);
  const auto right = sc_.parallelize<pair<string_view, char>>({{"a", 'x'}, {"c", 'y'}}, 3);
  EXPECT_THAT(left.join(right).collect(), ElementsAre(Pair("a", Pair(1, 'x')), Pair("a", Pair(3, 'x'))));
  EXPECT_THAT(left.fullOuterJoin(right).collect(),
              UnorderedElementsAre(Pair("a", Pair(1, 'x')), Pair("a", Pair(3, 'x')), Pair("b", Pair(2, nullopt)),
                                   Pair("c", Pair(nullopt, 'y'))));
  EXPECT_EQ(left.leftOuterJoin(right).count(), 3);
  EXPECT_THAT(left.rightOuterJoin(right).lookup("c"), ElementsAre(Pair(nullopt, 'y')));
  EXPECT_THAT(left.cogroup(right).lookup("a"), ElementsAre(Pair(ElementsAre(1, 3), ElementsAre('x'))));
  EXPECT_THAT(left.subtractByKey(right).collect(), ElementsAre(Pair("b", 2)));
  EXPECT_THAT(left.foldByKey(0, std::plus<>()).collectAsMap(), ElementsAre(Pair("a", 4), Pair("b", 2)));
}

TEST_P(RddTest, RddsWithOnePartitionerAreJoinedWithoutAShuffle) {
  const Partitioner by_tens = Partitioner::of<int64_t>(3, [](int64_t key, int width) { return key / width; }, 10);
  const Rdd<pair<int64_t, int64_t>> placed = sc_.range(-10, 30).keyBy(Scale{1}).partitionBy(by_tens);
  EXPECT_THAT(placed.keys().glom().collect()[2], testing::IsSupersetOf({-10, 20, 29}));
  const uint64_t shuffled = sc_.shuffledBytes();
  EXPECT_EQ(placed.mapValues(Scale{2}).join(placed.unionAll(placed)).count(), 80);
  EXPECT_EQ(sc_.shuffledBytes(), shuffled);
  EXPECT_EQ(placed.join(sc_.range(0, 50).keyBy(Scale{1})).count(), 30);
  EXPECT_GT(sc_.shuffledBytes(), shuffled);
}

TEST_P(RddTest, ShufflesAgreeWithTheStandardLibrary) {
  using Key = std::tuple<string, optional<int16_t>, double>;
  std::mt19937 random(1);
  vector<pair<Key, int>> rows;
  for (int row = 0; row < 3000; ++row) {
    string text(random() % 4 * 99, 'x');
    for (size_t more = random() % 4; more > 0; --more) text += string("\0\1a\xFF", 4)[random() % 4];
    const optional<int16_t> number = random() % 3 == 0 ? nullopt : optional<int16_t>((random() % 3 * 300) - 300);
    rows.emplace_back(Key(text, number, static_cast<double>(random() % 3) - 1.5), row);
  }
  const auto rdd = sc_.parallelize(rows, 3);

  std::map<Key, vector<int>> groups;
  for (const auto& [key, row] : rows) groups[key].push_back(row);
  EXPECT_TRUE(rdd.groupByKey(4).collectAsMap() == groups);
  const auto append = [](vector<int> all, int row) { return all.push_back(row), all; };
  const auto merge = [](vector<int> all, const vector<int>& more) {
    all.insert(all.end(), more.begin(), more.end());
    return all;
  };
  EXPECT_TRUE(rdd.aggregateByKey(vector<int>(), append, merge).collectAsMap() == groups);

  std::ranges::stable_sort(rows, std::less<>(), &pair<Key, int>::first);
  EXPECT_TRUE(rdd.sortByKey().collect() == rows);
  std::ranges::stable_sort(rows, std::greater<>(), &pair<Key, int>::first);
  EXPECT_TRUE(rdd.sortByKey(false, 5).collect() == rows);
}

TEST_P(RddTest, KeysOfEveryLengthStayApart) {
  vector<string> keys{""};
  for (size_t size = 1; size < 20; ++size) {
    keys.emplace_back(size, '\0');
    for (size_t place = 0; place < size; ++place) keys.emplace_back(size, '\0')[place] = 'x';
  }
  const Rdd<string> once = sc_.parallelize(keys);
  std::ranges::sort(keys);
  EXPECT_EQ(once.unionAll(once).distinct().sortBy(detail::Itself()).collect(), keys);
}

TEST_P(RddTest, ToAndFromDataFrames) {
  const vector<Reading> readings{{"a meter with a long name", 1.5}, {"b", nullopt}};
  const DataFrame frame = sc_.parallelize(readings, 3).toDF({"meter", "watts"});
  EXPECT_THAT(frame.schema(), ElementsAre(StructField{"meter", "string", false}, StructField{"watts", "double", true}));
  EXPECT_EQ(sc_.fromDataFrame<Reading>(frame).getNumPartitions(), 3);
  EXPECT_EQ(sc_.fromDataFrame<Reading>(frame).collect(), readings);
  EXPECT_THAT(ErrorOf([&] { sc_.fromDataFrame<pair<string, double>>(frame).count(); }), HasSubstr("NULL"));
  EXPECT_THAT(ErrorOf([&] { sc_.fromDataFrame<pair<string, int>>(frame); }), HasSubstr("without loss"));

  const DataFrame shuffled = sc_.range(0, 10'000).repartition(3).toDF();
  const DataFrame counts = shuffled.selectExpr("value % 2 AS odd").groupBy("odd").count().orderBy("odd");
  EXPECT_THAT((sc_.fromDataFrame<pair<int64_t, int64_t>>(counts).collect()), ElementsAre(Pair(0, 5000), Pair(1, 5000)));
  const DataFrame both = spark_.sql("SELECT id FROM range(0, 4, 1, 2) UNION ALL SELECT id FROM range(7, 8, 1, 1)");
  EXPECT_EQ(sc_.fromDataFrame<int64_t>(both).glom().collect(), (vector<vector<int64_t>>{{0, 1}, {2, 3}, {7}}));
}

}  // namespace
}  // namespace firesteel
