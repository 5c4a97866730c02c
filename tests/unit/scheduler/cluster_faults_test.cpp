// Numbers pass through a seeded graph of shuffles and caches, some of which place them differently each time, while
// tasks fail and executors die, freeze and join. Every job must give each number once, and count it once.

#include <algorithm>
#include <atomic>
#include <numeric>
#include <random>
#include <thread>

#include "base/hash.h"
#include "unit/scheduler/cluster_fixture.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInjected{"TEST_INJECTED", "22000"};

constexpr int64_t kNumbers = 200;
constexpr int kMostLosses = 5;

class FaultyRun {
 public:
  explicit FaultyRun(uint64_t seed) : seed_(seed), random_(seed) {}

  void Check() {
    StagePtr rows = Source();
    for (uint32_t depth = 1 + Choose(4); depth > 0; --depth) {
      rows = Choose(4) == 0 ? Cached(rows) : Shuffled(rows);
      if (Choose(3) == 0) test_.Complete(rows);
    }
    // Two jobs at once share the graph.
    const StagePtr first = Delivered(rows, counts_[0]);
    const StagePtr second = Delivered(Shuffled(rows), counts_[1]);
    TestCluster::Numbers results[2];
    {
      const std::jthread other([&] { EXPECT_NO_THROW(results[0] = test_.Collect(first)); });
      results[1] = test_.Collect(second);
    }
    TestCluster::Numbers expected(kNumbers);
    std::ranges::iota(expected, 0);
    for (TestCluster::Numbers& result : results) {
      std::ranges::sort(result);
      EXPECT_EQ(result, expected);
    }
    EXPECT_EQ(produced_, kNumbers);
    EXPECT_EQ(counts_[0], kNumbers);
    EXPECT_EQ(counts_[1], kNumbers);
  }

 private:
  uint32_t Choose(uint32_t count) { return random_() % count; }

  /// `is_erratic` makes it depend on the attempt.
  static uint32_t Place(const StageTask& task, int64_t number, uint32_t partitions, bool is_erratic) {
    return (CombineHashes(is_erratic ? task.identity().attempt_id : 0, number) >> 32U) % partitions;
  }

  void Disturb(const StageTask& task, int step) {
    const uint64_t dice = CombineHashes(CombineHashes(seed_, task.identity().attempt_id), step) >> 32U;
    if (dice % 20 == 0 && task.identity().attempt == 0) Fail(kInjected, "A task fails.");
    if (dice % 20 == 1) std::this_thread::sleep_for(std::chrono::milliseconds(3));
    if (dice % 20 != 2 || ++losses_ > kMostLosses) return;
    const ExecutorId joined = test_.machines().Add(1 + (dice / 20 % 2));
    const auto victim = static_cast<ExecutorId>(dice / 40 % joined);
    dice / 1000 % 16 == 0 ? test_.machines().Freeze(victim) : test_.machines().Kill(victim);
  }

  StageSpec Spec(uint32_t tasks, uint32_t partitions, std::vector<StageInput> inputs, const TestCluster::Body& body) {
    return test_.Spec(tasks, partitions, std::move(inputs), [this, body](StageTask& task) {
      Disturb(task, 0);
      body(task);
      Disturb(task, 1);
    });
  }

  StagePtr Source() {
    const uint32_t tasks = 1 + Choose(6);
    const uint32_t partitions = 1 + Choose(6);
    StageSpec spec = Spec(tasks, partitions, {}, [=, is_erratic = Choose(2) == 0](StageTask& task) {
      for (int64_t number = task.identity().partition; number < kNumbers; number += tasks) {
        TestCluster::Write(task, Place(task, number, partitions, is_erratic), number);
        task.Update(0, "");
      }
    });
    spec.on_update = [this](uint32_t, int64_t, const std::string&) { ++produced_; };
    return test_.cluster().NewStage(std::move(spec));
  }

  StagePtr Shuffled(const StagePtr& input) {
    const uint32_t partitions = 1 + Choose(6);
    const bool is_erratic = Choose(2) == 0;
    StageSpec spec = Spec(input->spec().partitions, partitions, {{input}}, [=](StageTask& task) {
      for (const int64_t number : TestCluster::Read(task)) {
        TestCluster::Write(task, Place(task, number, partitions, is_erratic), number);
      }
    });
    return test_.cluster().NewStage(std::move(spec));
  }

  /// Copies each task's output.
  StagePtr Cached(const StagePtr& input) {
    StageSpec spec = Spec(input->task_count(), input->spec().partitions, {{input, true}}, [](StageTask& task) {
      task.Read(0, IndexRange::Only(task.identity().partition), {}, [&](const OutputBlock& block) {
        task.Write(block.partition, block.bytes, 1);
        return Flow::kMore;
      });
    });
    for (uint32_t task = 0; task < input->task_count(); ++task) spec.tasks[task].reads = {{0, task}};
    return test_.cluster().NewStage(std::move(spec));
  }

  StagePtr Delivered(const StagePtr& input, int64_t& count) {
    StageSpec spec = Spec(input->spec().partitions, 0, {{input}}, [](StageTask& task) {
      for (const int64_t number : TestCluster::Read(task)) {
        TestCluster::Write(task, 0, number);
        task.Update(0, "");
      }
    });
    spec.on_update = [&count](uint32_t, int64_t, const std::string&) { ++count; };
    return test_.cluster().NewStage(std::move(spec));
  }

  const uint64_t seed_;
  std::mt19937_64 random_;
  std::atomic<int> losses_ = 0;
  int64_t produced_ = 0;
  int64_t counts_[2] = {};
  TestCluster test_{3,
                    {{"spark.task.maxFailures", "20"},
                     {"spark.stage.maxConsecutiveAttempts", "20"},
                     {"spark.locality.wait", "1ms"},
                     {"spark.shuffle.io.maxRetries", "0"},
                     {"spark.speculation", "true"},
                     {"spark.speculation.quantile", "0.3"},
                     {"spark.speculation.minTaskRuntime", "1ms"},
                     {"spark.executor.heartbeatInterval", "5ms"},
                     {"spark.network.timeout", "250ms"}}};
};

TEST(ClusterFaults, EachRowComesOnceAndCountsOnce) {
  for (int seed = 0; seed < 100 && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    FaultyRun(seed).Check();
  }
}

}  // namespace
}  // namespace firesteel::core
