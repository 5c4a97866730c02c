#include <gtest/gtest.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <latch>
#include <stdexcept>
#include <vector>

#include "base/cgroups.h"
#include "base/memory.h"
#include "base/serial_time.h"
#include "base/threads.h"

namespace firesteel::core {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20U;

TEST(MemoryBudget, RefusesPastTheLimitAndTakesBackWhatIsFreed) {
  const size_t limit = MemoryBudget::Limit();
  MemoryBudget::SetLimit(MemoryBudget::Used() + (100 * kMebibyte));
  Buffer held = Buffer::Allocate(60 * kMebibyte);
  EXPECT_THROW(Buffer::Allocate(60 * kMebibyte), QueryError);
  held = {};
  EXPECT_NO_THROW(Buffer::Allocate(60 * kMebibyte));
  MemoryBudget::SetLimit(limit);
}

TEST(CgroupMemoryLimit, IsTheLowestOnTheWayUp) {
  const std::filesystem::path root = testing::TempDir() + Format("firesteel-cgroups-{}", getpid());
  const auto write = [&root](const char* path, const char* text) {
    std::filesystem::create_directories((root / path).parent_path());
    std::ofstream(root / path) << text << '\n';
  };
  const auto limit_of = [&](const char* membership) {
    write("membership", membership);
    return CgroupMemoryLimit(root / "membership", root);
  };
  write("jobs/memory.max", "3000");
  write("jobs/one/memory.max", "max");
  write("jobs/two/memory.max", "2000");
  write("memory/memory.limit_in_bytes", "5000");

  EXPECT_EQ(limit_of("0::/"), SIZE_MAX);
  EXPECT_EQ(limit_of("0::/jobs/one"), 3000);
  EXPECT_EQ(limit_of("0::/jobs/two"), 2000);
  EXPECT_EQ(limit_of("5:cpu:/jobs/two\n4:memory:/seen/only/by/the/host\n0::/"), 5000);
  std::filesystem::remove_all(root);
}

TEST(SerialTimer, StandsStillWhileTwoThreadsWork) {
  SerialTimer timer;
  RunOnDeepStack([] {});
  const SerialTimer::Reading alone = timer.Read();
  EXPECT_EQ(alone.serial, alone.elapsed);

  std::latch both_have_read(2);
  RunInParallel(2, [&](size_t /*worker*/) {
    const SerialTimer::Reading first = timer.Read();
    EXPECT_EQ(timer.Read().serial, first.serial);
    both_have_read.arrive_and_wait();
  });
  const SerialTimer::Reading after = timer.Read();
  EXPECT_LT(after.serial, after.elapsed);
}

TEST(ParallelFor, RunsEachIndexOnceEvenWhenNested) {
  constexpr size_t kSide = 20;
  std::vector<std::atomic<int>> runs(kSide * kSide);
  ParallelFor(4, kSide,
              [&](size_t outer) { ParallelFor(4, kSide, [&](size_t inner) { ++runs[(outer * kSide) + inner]; }); });
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count, 1);
}

TEST(ParallelFor, PassesAFailureToTheCaller) {
  const auto fail_once = [](size_t index) {
    if (index == 7) throw std::runtime_error("seven");
  };
  EXPECT_THROW(ParallelFor(4, 100, fail_once), std::runtime_error);
}

}  // namespace
}  // namespace firesteel::core
