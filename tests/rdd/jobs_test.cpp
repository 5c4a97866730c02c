#include <csignal>
#include <future>
#include <numeric>
#include <thread>

#include "rdd_fixture.h"

namespace firesteel {
namespace {

using std::pair;
using std::string;
using testing::ElementsAre;
using testing::HasSubstr;
using Counter = Accumulator<int64_t>;

constexpr size_t kSmallBudget = size_t{32} << 20U;

const auto kCounted = [](int64_t number, const Counter& calls) {
  calls.add(1);
  return number;
};

const auto kFailsAtFirst = [](int64_t number, int attempts) {
  if (number % 10 == 9 && TaskContext::attemptNumber() < attempts) throw std::runtime_error("not yet");
  return number;
};

/// Five times the small budget.
auto LargePairs(const SparkContext& sc, int64_t keys) {
  constexpr size_t kValueBytes = 1000;
  const auto pad = [](int64_t number, int64_t count) { return pair(number * 7919 % count, string(kValueBytes, 'v')); };
  return sc.range(0, 5 * kSmallBudget / kValueBytes, 1, 2).map(pad, keys);
}

TEST_P(RddTest, TakeReadsOnlyWhatItNeeds) {
  const Counter calls = sc_.accumulator<int64_t>();
  EXPECT_THAT(sc_.range(0, INT64_MAX, 1, 8).map(kCounted, calls).take(3), ElementsAre(0, 1, 2));
  EXPECT_EQ(calls.value(), 3);
  const Rdd<int64_t> endless = sc_.range(0, INT64_MAX);
  EXPECT_EQ(endless.first(), 0);
}

TEST_P(RddTest, ShufflesCachesAndCheckpointsAreComputedOnce) {
  const Counter calls = sc_.accumulator<int64_t>();
  const Rdd<int64_t> counted = sc_.range(0, 100).map(kCounted, calls);
  sc_.setCheckpointDir(folder_);
  const Rdd<int64_t> shuffled = counted.repartition(3);
  EXPECT_EQ(calls.value(), 0);
  EXPECT_EQ(shuffled.count() + shuffled.count(), 200);
  EXPECT_EQ(calls.value(), 100);
  EXPECT_EQ(counted.cache().count() + counted.count(), 200);
  EXPECT_EQ(calls.value(), 200);
  counted.unpersist();
  EXPECT_EQ(counted.checkpoint().sum() + counted.localCheckpoint().sum(), 9900);
  EXPECT_EQ(calls.value(), 300);
}

TEST_P(RddTest, RetriedTasksCountOnce) {
  const SparkContext sc(NewSession("local[2,3]"));
  const Counter calls = sc.accumulator<int64_t>();
  const auto counted = sc.range(0, 20, 1, 2).map(kCounted, calls);
  EXPECT_EQ(counted.map(kFailsAtFirst, 2).repartition(2).map(kFailsAtFirst, 2).sum(), 190);
  EXPECT_EQ(calls.value(), 20);
  EXPECT_EQ(counted.cache().map(kFailsAtFirst, 2).toDF().count(), 20);
  EXPECT_EQ(calls.value(), 40);
  EXPECT_THAT(ErrorOf([&] { counted.map(kFailsAtFirst, 3).sum(); }), HasSubstr("not yet"));
  EXPECT_EQ(calls.value(), 40);
}

TEST_P(RddTest, ADataFrameBetweenTwoRddsIsPartOfTheirTasks) {
  const SparkContext sc(NewSession("local[2,3]"));
  const Counter calls = sc.accumulator<int64_t>();
  const DataFrame frame = sc.range(0, 20, 1, 2).repartition(3).map(kCounted, calls).toDF();
  EXPECT_EQ(sc.fromDataFrame<int64_t>(frame.unionAll(frame)).map(kFailsAtFirst, 2).sum(), 380);
  EXPECT_EQ(calls.value(), 40);
  if (GetParam() == Place::kCluster) return;  // There, a partition of a DataFrame is computed whole.
  EXPECT_EQ(sc.fromDataFrame<int64_t>(sc.range(0, INT64_MAX).toDF()).first(), 0);
}

TEST_P(RddTest, AKilledExecutorChangesNothing) {
  const auto dies_once = [](int64_t number, bool is_executor) {
    if (is_executor && number == 50'000 && TaskContext::attemptNumber() == 0) std::raise(SIGKILL);
    return number;
  };
  const Counter calls = sc_.accumulator<int64_t>();
  const Rdd<int64_t> counted = sc_.range(0, 60'000).map(kCounted, calls);
  EXPECT_EQ(counted.map(dies_once, GetParam() != Place::kOneProcess).repartition(3).count(), 60'000);
  EXPECT_EQ(calls.value(), 60'000);
}

TEST_P(RddTest, AnEvictedPartitionIsComputedAgainAndCountsOnce) {
  core::MemoryBudget::SetLimit(kSmallBudget);
  const Counter calls = sc_.accumulator<int64_t>();
  const auto pad = [](int64_t number) { return pair(number, string(10'000, 'v')); };
  const auto cached = sc_.range(0, 6000, 1, 12).map(kCounted, calls).map(pad).cache();
  EXPECT_EQ(cached.keys().sum() + cached.keys().sum(), 6000 * 5999);
  EXPECT_EQ(calls.value(), 6000);
}

TEST_P(RddTest, ShufflesOfFiveTimesTheBudgetFinish) {
  core::MemoryBudget::SetLimit(kSmallBudget);
  const int64_t rows = LargePairs(sc_, 1).count();
  const auto size = [](const auto& values) { return static_cast<int64_t>(values.size()); };
  EXPECT_EQ(LargePairs(sc_, 100).groupByKey().mapValues(size).values().sum(), rows);
  const auto longer = [](const string& left, const string& right) { return std::max(left, right); };
  EXPECT_EQ(LargePairs(sc_, rows).reduceByKey(longer).count(), rows);
  std::vector<int64_t> descending(rows);
  std::iota(descending.rbegin(), descending.rend(), 0);
  EXPECT_TRUE(LargePairs(sc_, rows).sortByKey(false).keys().collect() == descending);
}

TEST_P(RddTest, AShuffleIsFreedWithItsRdd) {
  const size_t before = core::MemoryBudget::Used();
  {
    const auto shuffled = LargePairs(sc_, 10).repartition(2);
    EXPECT_FALSE(shuffled.isEmpty());
    EXPECT_GT(core::MemoryBudget::Used(), before + (4 * kSmallBudget));
  }
  const auto is_freed = [&] { return core::MemoryBudget::Used() < before + kSmallBudget; };
  for (int tries = 0; tries < 1000 && GetParam() == Place::kCluster && !is_freed(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_TRUE(is_freed());
}

TEST_P(RddTest, SharedVariablesAreUsedOneWay) {
  const auto names = sc_.broadcast(std::map<int64_t, string>{{0, "zero"}, {1, "one"}});
  const auto named = sc_.range(0, 2).map([](int64_t key, const auto& table) { return table.value().at(key); }, names);
  EXPECT_THAT(named.collect(), ElementsAre("zero", "one"));
  names.destroy();
  EXPECT_THAT(ErrorOf([&] { named.collect(); }), HasSubstr("destroyed"));

  const auto read = [](int64_t /*number*/, const Counter& counter) { counter.value(); };
  EXPECT_THAT(ErrorOf([&] { sc_.range(0, 2).foreach (read, sc_.accumulator<int64_t>()); }), HasSubstr("cannot read"));
  const auto nest = [](int64_t /*number*/) { SparkContext().range(0, 1).count(); };
  EXPECT_THAT(ErrorOf([&] { sc_.range(0, 2).foreach (nest); }), HasSubstr("inside a task"));
}

TEST_P(RddTest, AGroupOfJobsIsCancelled) {
  auto endless = std::async(std::launch::async, [&] {
    sc_.setJobGroup("slow");
    return ErrorOf([&] { sc_.range(0, INT64_MAX, 1, 1).sample(false, 0.5, 1).count(); });
  });
  while (endless.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
    sc_.cancelJobGroup("slow");
    EXPECT_EQ(sc_.range(0, 5).count(), 5);
  }
  EXPECT_THAT(endless.get(), HasSubstr("OPERATION_CANCELED"));
}

}  // namespace
}  // namespace firesteel
