#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <vector>

#include "base/memory.h"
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
