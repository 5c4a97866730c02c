#include <gmock/gmock.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <set>
#include <thread>

#include "unit/scheduler/cluster_fixture.h"

namespace firesteel::core {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr ErrorClass kBroken{"TEST_BROKEN", "22000", ErrorKind::kArithmetic};

uint32_t IndexOf(const StageTask& task) { return task.identity().partition; }

void WaitUntilGivenUp(StageTask& task) {
  while (true) {
    task.context().ThrowIfCancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Task m gives 10m + p to partition p.
StagePtr Grid(TestCluster& test, uint32_t tasks, uint32_t partitions, std::atomic<int>& runs) {
  return test.NewStage(tasks, partitions, {}, [&runs, partitions](StageTask& task) {
    ++runs;
    for (uint32_t partition = partitions; partition-- > 0;) {
      TestCluster::Write(task, partition, (10 * IndexOf(task)) + partition);
    }
  });
}

TEST(Cluster, ReadsRangesOfAShuffleInTheOrderOfItsTasks) {
  std::atomic<int> runs = 0;
  TestCluster test(3);
  const StagePtr maps = Grid(test, 5, 4, runs);
  const StagePtr reader = test.NewStage(1, 0, {{maps}}, [](StageTask& task) {
    for (const int64_t number : TestCluster::Read(task, 0, {1, 4}, {1, 3})) TestCluster::Write(task, 0, number);
  });
  EXPECT_THAT(test.Collect(reader), ElementsAre(11, 12, 21, 22, 31, 32));
  EXPECT_THAT(test.Collect(reader), ElementsAre(11, 12, 21, 22, 31, 32));
  EXPECT_EQ(runs, 5);
  EXPECT_EQ(maps->Sizes().rows, 20);
  EXPECT_THAT(maps->Sizes().partition_bytes, ElementsAre(40, 40, 40, 40));
  EXPECT_EQ(test.cluster().board().Jobs().back().stages.front().state, RunState::kSkipped);
}

TEST(Cluster, MovesLargeOutputsInPagesFromDisk) {
  constexpr size_t kBlocks = 150;
  const auto block = [](uint32_t task, size_t index) {
    return Format("{} {}", task, index) + std::string(index * 300, static_cast<char>(index));
  };
  TestCluster test(2, {{"spark.reducer.maxSizeInFlight", "1k"}});
  for (const bool compresses : {false, true}) {
    StageSpec spec = test.Spec(4, 1, {}, [&](StageTask& task) {
      for (size_t index = 0; index < kBlocks; ++index) task.Write(0, CopyToBuffer(block(IndexOf(task), index)), 1);
    });
    spec.compresses = compresses;
    spec.level = kDiskOnly;
    const StagePtr reader = test.NewStage(1, 0, {{test.cluster().NewStage(std::move(spec))}}, [](StageTask& task) {
      task.Read(0, {}, {}, [&](const OutputBlock& read) {
        task.Write(0, read.bytes, 1);
        return Flow::kMore;
      });
    });
    size_t seen = 0;
    QueryContext context(test.settings());
    test.cluster().Collect(reader, context, [&](uint32_t /*task*/, const Buffer& bytes) {
      EXPECT_EQ(std::string(bytes.data(), bytes.size()), block(seen / kBlocks, seen % kBlocks));
      ++seen;
      return Flow::kMore;
    });
    EXPECT_EQ(seen, 4 * kBlocks);
  }
}

TEST(Cluster, TriesATaskFourTimesAndThenThrowsItsError) {
  std::atomic<int> runs = 0;
  TestCluster test(2);
  const StagePtr stage = test.NewStage(1, 0, {}, [&](StageTask& task) {
    ++runs;
    Fail(kBroken, "Attempt {}.", task.identity().attempt);
  });
  try {
    test.Collect(stage);
    FAIL();
  } catch (const QueryError& error) {
    EXPECT_STREQ(error.what(), QueryError(kBroken, "Attempt 3.").what());
    EXPECT_EQ(error.error_class().kind, ErrorKind::kArithmetic);
  }
  EXPECT_EQ(runs, 4);
  EXPECT_EQ(test.cluster().board().Jobs().back().state, RunState::kFailed);
}

TEST(Cluster, ComputesOnlyLostOutputsAgain) {
  std::atomic<int> runs = 0;
  TestCluster test(2);
  const StagePtr maps = Grid(test, 2, 2, runs);
  test.Complete(maps);
  test.machines().Kill(0);
  EXPECT_EQ(maps->AvailableOutputs(), 1);
  EXPECT_THAT(test.Collect(test.NewStage(2, 0, {{maps}}, TestCluster::Forward)), ElementsAre(0, 10, 1, 11));
  EXPECT_EQ(runs, 3);
}

TEST(Cluster, DismissesAFrozenExecutor) {
  std::atomic<int> runs = 0;
  TestCluster test(2, {{"spark.executor.heartbeatInterval", "10ms"}, {"spark.network.timeout", "500ms"}});
  const StagePtr maps = Grid(test, 2, 2, runs);
  test.Complete(maps);
  test.machines().Freeze(0);
  EXPECT_THAT(test.Collect(test.NewStage(2, 0, {{maps}}, TestCluster::Forward)), ElementsAre(0, 10, 1, 11));
  EXPECT_EQ(test.cluster().TotalCores(), 1);
}

TEST(Cluster, StartsASecondAttemptBesideAStraggler) {
  TestCluster test(2, {{"spark.speculation", "true"}, {"spark.speculation.quantile", "0.5"}});
  const StagePtr stage = test.NewStage(4, 0, {}, [](StageTask& task) {
    TestCluster::Write(task, 0, IndexOf(task));
    if (IndexOf(task) == 1 && task.identity().attempt == 0) WaitUntilGivenUp(task);
  });
  EXPECT_THAT(test.Collect(stage), ElementsAre(0, 1, 2, 3));
}

TEST(Cluster, ComputesOnlyWhatIsReadOfANarrowInputAndGoesToIt) {
  std::mutex mutex;
  std::map<uint32_t, std::set<std::string>> folders;
  const auto note = [&](StageTask& task, uint32_t part) {
    const std::scoped_lock lock(mutex);
    folders[part].insert(*task.context().settings().Find(kExecutorFolderKey));
    TestCluster::Write(task, 0, part);
  };
  TestCluster test(3, {{"spark.locality.wait", "1h"}});
  const StagePtr cache = test.NewStage(7, 1, {}, [&](StageTask& task) { note(task, IndexOf(task)); });
  const auto read = [&](const std::vector<uint32_t>& parts) {
    StageSpec spec = test.Spec(parts.size(), 0, {{cache, /*is_narrow=*/true}},
                               [=](StageTask& task) { note(task, parts[IndexOf(task)]); });
    for (size_t task = 0; task < parts.size(); ++task) spec.tasks[task].reads = {{0, parts[task]}};
    return test.Collect(test.cluster().NewStage(std::move(spec)));
  };
  EXPECT_THAT(read({5, 2}), ElementsAre(5, 2));
  EXPECT_EQ(cache->AvailableOutputs(), 2);
  EXPECT_THAT(read({6, 5, 4, 3, 2, 1, 0}), ElementsAre(6, 5, 4, 3, 2, 1, 0));
  for (const auto& [task, used] : folders) EXPECT_EQ(used.size(), 1);
}

TEST(Cluster, ComputesWhatATaskReadsWithoutHavingSaidSo) {
  std::atomic<int> runs = 0;
  TestCluster test(2);
  const StagePtr reader = test.NewStage(1, 0, {{Grid(test, 3, 1, runs), /*is_narrow=*/true}}, TestCluster::Forward);
  EXPECT_THAT(test.Collect(reader), ElementsAre(0, 10, 20));
}

TEST(Cluster, DoesNotMixResultsOfAnInputThatChanged) {
  TestCluster test(1);
  const StagePtr maps = test.NewStage(1, 3, {}, [](StageTask& task) {
    for (uint32_t part = 0; part < 3; ++part) TestCluster::Write(task, part, task.identity().attempt_id);
  });
  std::once_flag replaced;
  const TestCluster::Numbers attempts = test.Collect(test.NewStage(3, 0, {{maps}}, [&](StageTask& task) {
    if (IndexOf(task) == 2) std::call_once(replaced, [&] { test.machines().Kill(test.machines().Add(1) - 1); });
    TestCluster::Forward(task);
  }));
  ASSERT_EQ(attempts.size(), 3);
  EXPECT_GT(attempts.back(), 0);
  EXPECT_THAT(attempts, testing::Each(attempts.back()));
}

/// Like a join that builds its table once on each executor.
class RemembersItsInput final : public StageProgram {
 public:
  static inline std::function<void(StageTask&)> before_each;

  explicit RemembersItsInput(StageTask& first) : number_(TestCluster::Read(first, 0, {}, {}).front()) {}

  void Run(StageTask& task) override {
    before_each(task);
    TestCluster::Write(task, 0, number_);
  }

 private:
  const int64_t number_;
};

const StageKind kRemembers("remembers", [](const std::string&, StageTask& first) -> std::unique_ptr<StageProgram> {
  return std::make_unique<RemembersItsInput>(first);
});

TEST(Cluster, LoadsAProgramAnewWhenItsInputHasChanged) {
  std::atomic<int64_t> runs = 0;
  TestCluster test(1);
  const StagePtr input = test.NewStage(1, 1, {}, [&](StageTask& task) { TestCluster::Write(task, 0, ++runs); });
  RemembersItsInput::before_each = [&](StageTask& task) {
    if (IndexOf(task) == 1 && runs == 1) input->FreeOutputs();
  };
  StageSpec spec = test.Spec(3, 0, {{input}}, nullptr);
  spec.kind = "remembers";
  EXPECT_THAT(test.Collect(test.cluster().NewStage(std::move(spec))), ElementsAre(2, 2, 2));
}

TEST(Cluster, StreamsResultsUntilThereAreEnough) {
  TestCluster test(2);
  const StagePtr stage = test.NewStage(5, 0, {}, [](StageTask& task) {
    if (IndexOf(task) > 0) WaitUntilGivenUp(task);
    TestCluster::Write(task, 0, 0);
  });
  QueryContext context(test.settings());
  test.cluster().Collect(stage, context, [](uint32_t /*task*/, const Buffer& /*block*/) { return Flow::kEnough; });
  EXPECT_EQ(test.cluster().board().Jobs().back().state, RunState::kSucceeded);
}

TEST(Cluster, CancellingAJobFreesItsSlots) {
  TestCluster test(1);
  QueryContext context(test.settings());
  const StagePtr stage = test.NewStage(3, 1, {}, [&](StageTask& task) {
    context.Cancel();
    WaitUntilGivenUp(task);
  });
  EXPECT_THAT([&] { test.cluster().Complete({&stage, 1}, context); }, ThrowsMessage<QueryError>(HasSubstr("CANCELED")));
  EXPECT_THAT(test.Collect(test.NewStage(1, 0, {}, [](StageTask& task) { TestCluster::Write(task, 0, 7); })),
              ElementsAre(7));
}

TEST(Cluster, FailsJobsThatFindNoExecutor) {
  std::atomic<int> runs = 0;
  TestCluster test(0, {{"spark.firesteel.cluster.executorWait", "30ms"}});
  const StagePtr stage = Grid(test, 1, 1, runs);
  EXPECT_THAT([&] { test.Complete(stage); }, ThrowsMessage<QueryError>(HasSubstr("No executor came")));
  test.machines().Add(1);
  test.Complete(stage);
  test.cluster().Stop();
  EXPECT_THAT([&] { test.Complete(stage); }, ThrowsMessage<QueryError>(HasSubstr("has been stopped")));
}

TEST(Cluster, ShipsBlobsAndFiles) {
  const std::filesystem::path folder = std::filesystem::path(testing::TempDir()) / Format("shipped-{}", getpid());
  std::filesystem::create_directories(folder / "inner");
  const ShippedFiles shipped("test", folder);
  TestCluster test(1);
  const std::string large(size_t{9} << 20U, 'x');
  BlobPtr blob = test.cluster().NewBlob(CopyToBuffer(large + "end"));
  const StagePtr stage = test.NewStage(1, 0, {}, [&, id = blob->id()](StageTask& task) {
    const Buffer bytes = task.ReadBlob(id);
    EXPECT_TRUE(std::string_view(bytes.data(), bytes.size()) == large + "end");
    int64_t number = -1;
    std::ifstream(*ShippedFiles::FindCopy("test", task.context().settings()) / "inner/number") >> number;
    TestCluster::Write(task, 0, number);
  });
  for (const int64_t number : {1, 22}) {
    std::ofstream(folder / "inner/number") << number;
    EXPECT_THAT(test.Collect(stage), ElementsAre(number));
  }
  std::filesystem::remove_all(folder);
  EXPECT_THAT(test.Collect(stage), ElementsAre(-1));
  blob = nullptr;
  EXPECT_THAT([&] { test.Collect(stage); }, ThrowsMessage<QueryError>(HasSubstr("destroyed")));
}

}  // namespace
}  // namespace firesteel::core
