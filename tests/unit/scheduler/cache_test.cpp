#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>

#include "base/threads.h"
#include "logic/result_text.h"
#include "plan/memory_table.h"
#include "plan/unresolved_plans.h"
#include "scheduler/resident_table.h"
#include "session/caching.h"
#include "session/temporary_views.h"

namespace firesteel::core {
namespace {

Settings WithCatalogInMemory() {
  Settings settings;
  settings.Set("spark.firesteel.catalog.path", ":memory:");
  return settings;
}

using testing::HasSubstr;
using testing::Not;

constexpr size_t kMebibyte = size_t{1} << 20U;

/// range(), counting how often it is scanned.
class CountedRange final : public ResidentTable {
 public:
  explicit CountedRange(int64_t rows) : CountedRange(MakeRangeTable(0, rows, 1, 3)) {}

  std::string Describe() const override { return "counted"; }
  TableSize Size() const override { return range_->Size(); }
  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override {
    ++scans_;
    return range_->Open(ordinals, context);
  }

  int scans() const { return scans_; }

 private:
  explicit CountedRange(const TablePtr& range) : ResidentTable(range->schema()), range_(range) {}

  TablePtr range_;
  mutable std::atomic<int> scans_ = 0;
};

size_t CountScratchFiles() {
  size_t count = 0;
  for (const auto& descriptor : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed_meanwhile;
    count += std::filesystem::read_symlink(descriptor, closed_meanwhile).string().contains("firesteel-blocks") ? 1 : 0;
  }
  return count;
}

class CacheTest : public testing::Test {
 protected:
  CacheTest() { session_.Set(kThreads.key(), "4"); }
  ~CacheTest() override { MemoryBudget::SetLimit(old_limit_); }

  std::shared_ptr<CountedRange> AddSource(int64_t rows) {
    auto table = std::make_shared<CountedRange>(rows);
    PutTemporaryView(session_, {.name = "source", .query = MakePlan(UnresolvedTable{table})}, false, false,
                     *session_.NewQuery());
    return table;
  }

  AnalyzedPlan Frame(std::string_view sql) { return session_.Sql(sql, *session_.NewQuery()); }
  void Run(std::string_view sql) { RunToText(session_, sql); }
  std::string Cell(std::string_view sql) { return RunToText(session_, sql).rows.at(0).at(0).value(); }
  static void LeaveRoomFor(size_t mebibytes) { MemoryBudget::SetLimit(MemoryBudget::Used() + (mebibytes * kMebibyte)); }

  Session session_{WithCatalogInMemory()};
  size_t old_limit_ = MemoryBudget::Limit();
};

/// Eight bytes a row that no encoding shrinks.
constexpr std::string_view kNoise = "SELECT id * id * 1000 + hash(id) AS n FROM source";

TEST_F(CacheTest, ComputesOnceAndOnlyWhenAsked) {
  const auto source = AddSource(1000);
  const AnalyzedPlan evens = Frame("SELECT id * 2 AS even FROM source WHERE id < 10");
  Persist(evens, {}, session_);
  const std::string later = "SELECT sum(e) FROM (SELECT id * 2 AS e FROM source WHERE id < 10) WHERE e > 4";
  EXPECT_THAT(Cell("EXPLAIN " + later), HasSubstr("InMemoryRelation"));
  EXPECT_EQ(source->scans(), 0);
  EXPECT_EQ(Cell(later), "84");
  EXPECT_EQ(Cell(later), "84");
  EXPECT_EQ(source->scans(), 1);
  EXPECT_EQ(Cell("SELECT count(*) FROM source WHERE id < 11"), "11");
  EXPECT_EQ(source->scans(), 2);

  EXPECT_EQ(StorageLevelOf(evens), StorageLevel());
  Unpersist(evens);
  EXPECT_EQ(StorageLevelOf(evens), kNotStored);
  EXPECT_THAT(Cell("EXPLAIN " + later), Not(HasSubstr("InMemoryRelation")));
}

TEST_F(CacheTest, SubqueriesReadTheCacheAndMayBeCached) {
  const auto source = AddSource(10);
  Run("CACHE TABLE odd AS SELECT id FROM source WHERE id % 2 = 1");
  EXPECT_EQ(Cell("SELECT count(*) FROM odd WHERE id > (SELECT avg(id) FROM odd)"), "2");
  Run("CACHE TABLE ranks AS SELECT (SELECT count(*) FROM odd b WHERE b.id < a.id) AS rank FROM odd a");
  EXPECT_EQ(Cell("SELECT sum(rank) FROM ranks"), "10");
  EXPECT_EQ(source->scans(), 1);
}

TEST_F(CacheTest, QueriesAtTheSameTimeShareOneComputation) {
  const auto source = AddSource(300'000);
  Run("CACHE LAZY TABLE source");
  RunInParallel(8, [&](size_t /*worker*/) { EXPECT_EQ(Cell("SELECT sum(id) FROM source"), "44999850000"); });
  EXPECT_EQ(source->scans(), 1);
}

TEST_F(CacheTest, UncachingDisturbsNoRunningQuery) {
  AddSource(100'000);
  RunInParallel(4, [&](size_t worker) {
    for (int round = 0; round < 20; ++round) {
      Run(worker % 2 == 0 ? "CACHE LAZY TABLE source" : "UNCACHE TABLE source");
      EXPECT_EQ(Cell("SELECT sum(id) FROM source"), "4999950000");
    }
  });
}

TEST_F(CacheTest, AFailedComputationIsTriedAgain) {
  AddSource(10);
  Run("CACHE LAZY TABLE source");
  const auto cancelled = session_.NewQuery();
  const PlanPtr plan = Frame("SELECT * FROM source").plan;
  cancelled->Cancel();
  EXPECT_THROW(Session::Collect(plan, *cancelled), QueryError);
  EXPECT_EQ(Cell("SELECT count(*) FROM source"), "10");
}

TEST_F(CacheTest, MoreThanTheBudgetGoesToAFileThatUncachingRemoves) {
  const auto source = AddSource(6'000'000);
  const std::string expected = Cell(Format("SELECT bit_xor(n) FROM ({})", kNoise));
  LeaveRoomFor(24);
  Run(Format("CACHE TABLE noise AS {}", kNoise));
  EXPECT_EQ(CountScratchFiles(), 1);
  EXPECT_EQ(Cell("SELECT bit_xor(n) FROM noise"), expected);
  EXPECT_EQ(source->scans(), 2);
  Run("UNCACHE TABLE noise");
  EXPECT_EQ(CountScratchFiles(), 0);
}

TEST_F(CacheTest, GivesWayToWhoeverNeedsTheMemory) {
  const auto source = AddSource(3'000'000);
  LeaveRoomFor(48);
  Run(Format("CACHE TABLE noise AS {}", kNoise));
  const std::string expected = Cell("SELECT bit_xor(n) FROM noise");
  EXPECT_THAT(Cell("EXPLAIN SELECT * FROM noise"), HasSubstr(", 0 on disk"));
  const Buffer large = Buffer::Allocate(32 * kMebibyte);
  EXPECT_THAT(Cell("EXPLAIN SELECT * FROM noise"), Not(HasSubstr(", 0 on disk")));
  EXPECT_EQ(Cell("SELECT bit_xor(n) FROM noise"), expected);
  EXPECT_EQ(source->scans(), 1);
  EXPECT_THROW(Buffer::Allocate(32 * kMebibyte), QueryError);
}

TEST_F(CacheTest, MemoryOnlyRowsAreDroppedAndComputedAgain) {
  const auto source = AddSource(3'000'000);
  LeaveRoomFor(48);
  Run(Format("CACHE TABLE noise OPTIONS (storageLevel 'MEMORY_ONLY') AS {}", kNoise));
  const std::string expected = Cell("SELECT bit_xor(n) FROM noise");
  Buffer::Allocate(32 * kMebibyte);
  EXPECT_EQ(CountScratchFiles(), 0);
  EXPECT_EQ(Cell("SELECT bit_xor(n) FROM noise"), expected);
  EXPECT_EQ(source->scans(), 2);
}

TEST_F(CacheTest, ATableLargerThanTheBudgetLosesNothing) {
  AddSource(2'000'000);
  LeaveRoomFor(24);
  Run(Format("CREATE TABLE big AS {}", kNoise));
  for (int round = 0; round < 2; ++round) Run(Format("INSERT INTO big {}", kNoise));
  EXPECT_EQ(CountScratchFiles(), 1);
  EXPECT_EQ(Cell("SELECT bit_xor(n) FROM big"), Cell(Format("SELECT bit_xor(n) FROM ({})", kNoise)));
  Run("DROP TABLE big");
  EXPECT_EQ(CountScratchFiles(), 0);
}

TEST_F(CacheTest, AnUnusableScratchFolderIsAClearError) {
  session_.Set("spark.local.dir", "/dev/null/folder");
  EXPECT_THAT([&] { Run("CACHE TABLE t OPTIONS (storageLevel 'DISK_ONLY') AS SELECT 1"); },
              testing::ThrowsMessage<QueryError>(HasSubstr("spark.local.dir")));
}

TEST_F(CacheTest, EntriesGoWithTheirViewOrTheirSession) {
  const AnalyzedPlan frame = Frame("SELECT id + 1 FROM range(7)");
  Run("CACHE TABLE v AS SELECT id + 1 FROM range(7)");
  EXPECT_TRUE(StorageLevelOf(frame).stores());
  Run("CREATE OR REPLACE TEMPORARY VIEW v AS SELECT 1");
  EXPECT_FALSE(StorageLevelOf(frame).stores());
  {
    const Session other;
    Persist(frame, {}, other);
    EXPECT_TRUE(StorageLevelOf(frame).stores());
  }
  EXPECT_FALSE(StorageLevelOf(frame).stores());
}

TEST_F(CacheTest, DroppingAnAliasLeavesWhatItNames) {
  Run("CREATE TABLE t AS SELECT 1 AS n");
  Run("CACHE TABLE t");
  Run("CREATE TEMPORARY VIEW alias AS SELECT * FROM t");
  Run("DROP VIEW alias");
  EXPECT_TRUE(StorageLevelOf(Frame("TABLE t")).stores());
}

TEST_F(CacheTest, AnotherTimeZoneComputesItsOwnRows) {
  Run("SET TIME ZONE 'UTC'");
  const std::string query = "SELECT hour(timestamp_seconds(id)) FROM range(1)";
  Persist(Frame(query), {}, session_);
  EXPECT_EQ(Cell(query), "0");
  Run("SET TIME ZONE '+03:00'");
  EXPECT_EQ(Cell(query), "3");
}

TEST_F(CacheTest, ACheckpointLetsGoOfItsHistory) {
  auto source = std::make_shared<CountedRange>(10);
  const std::weak_ptr<CountedRange> history = source;
  const auto context = session_.NewQuery();
  const AnalyzedPlan checkpoint = [&] {
    const PlanPtr scan = MakePlan(UnresolvedTable{std::move(source)});
    return Checkpoint(session_.Analyze(scan, *context), /*eager=*/true, kDiskOnly, *context);
  }();
  EXPECT_TRUE(history.expired());
  PutTemporaryView(session_, {.name = "kept", .query = AsLeaf(checkpoint)}, false, false, *context);
  EXPECT_EQ(Cell("SELECT sum(a.id * b.id) FROM kept a JOIN kept b USING (id)"), "285");
}

TEST(SharedCatalogTest, SessionsShareTablesButNotTheCurrentDatabase) {
  const auto shared = NewSharedCatalog(WithCatalogInMemory());
  Session first({}, shared);
  Session second({}, shared);
  for (const char* sql : {"CREATE DATABASE d", "USE d", "CREATE TABLE t (n BIGINT)"}) RunToText(first, sql);
  EXPECT_THROW(RunToText(second, "TABLE t"), QueryError);
  RunInParallel(8, [&](size_t worker) {
    for (int round = 0; round < 10; ++round) {
      RunToText(worker % 2 == 0 ? first : second, "INSERT INTO d.t SELECT * FROM range(100)");
      EXPECT_EQ(RunToText(second, "SELECT count(*) % 100 FROM d.t").rows.at(0).at(0), "0");
    }
  });
  EXPECT_EQ(RunToText(second, "SELECT count(*) FROM d.t").rows.at(0).at(0), "8000");
  Session stranger;
  EXPECT_THROW(RunToText(stranger, "TABLE d.t"), QueryError);
}

}  // namespace
}  // namespace firesteel::core
