#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "base/memory.h"
#include "unit/exec/digest.h"

namespace firesteel::core {
namespace {

constexpr size_t kMebibyte = size_t{1} << 20U;
constexpr std::string_view kAlwaysSpill = "spark.firesteel.test.alwaysSpill";

Settings TestSettings() {
  Settings settings;
  settings.Set("spark.firesteel.catalog.path", ":memory:");
  settings.Set(kThreads.key(), "2");
  return settings;
}

class SpillingTest : public testing::Test {
 protected:
  ~SpillingTest() override { MemoryBudget::SetLimit(old_limit_); }

  std::string Digest(std::string_view sql) { return core::Digest(session_, sql); }

  void ExpectSameWhenForced(std::string_view sql) {
    session_.Set(kAlwaysSpill, "false");
    const std::string in_memory = Digest(sql);
    session_.Set(kAlwaysSpill, "true");
    EXPECT_EQ(Digest(sql), in_memory) << sql;
  }

  void ExpectSameInLittleMemory(std::string_view sql) {
    const std::string in_memory = Digest(sql);
    MemoryBudget::SetLimit(MemoryBudget::Used() + (32 * kMebibyte));
    EXPECT_EQ(Digest(sql), in_memory) << sql;
    MemoryBudget::SetLimit(old_limit_);
  }

  size_t old_limit_ = MemoryBudget::Limit();
  Session session_{TestSettings()};
};

TEST_F(SpillingTest, LargerThanTheBudget) {
  // About 60 MB. Half of the rows have the same `skewed`.
  RunToText(session_,
            "CREATE TEMPORARY VIEW large AS SELECT id, xxhash64(id) AS scattered, if(id % 2 = 0, 0, id) AS skewed, "
            "repeat(string(id), 10) AS text FROM range(500000)");
  for (const std::string_view sql : {
           "SELECT *, monotonically_increasing_id() FROM (SELECT * FROM large ORDER BY skewed DESC)",
           "SELECT text, max(scattered), count(*) FROM large GROUP BY text",
           "SELECT id % 2, count(DISTINCT text), sum(DISTINCT skewed), first(text) FROM large GROUP BY 1",
           "SELECT *, rank() OVER (PARTITION BY id % 1000 ORDER BY text) FROM large",
           "SELECT a.text, b.text FROM large a JOIN large b ON a.id = b.skewed",
           "SELECT *, monotonically_increasing_id() FROM (SELECT /*+ REPARTITION(7, id) */ * FROM large SORT BY text)",
           "SELECT DISTINCT text, skewed FROM large",
           "SELECT *, monotonically_increasing_id() FROM (SELECT * FROM large ORDER BY skewed, id % 3 LIMIT 400000)",
           ("SELECT *, rank() OVER w, lag(text) OVER w, sum(id) OVER w FROM large WINDOW w AS (ORDER BY scattered % "
            "9999)"),
           "SELECT *, max(text) OVER (PARTITION BY skewed ORDER BY id RANGE 200000 PRECEDING) FROM large",
       }) {
    ExpectSameInLittleMemory(sql);
  }
}

TEST_F(SpillingTest, MoreThreadsThanTheBudgetCanFeed) {
  session_.Set(kThreads.key(), "64");
  ExpectSameInLittleMemory(
      "SELECT text, rank() OVER (ORDER BY text) FROM "
      "(SELECT DISTINCT repeat(string(id), 10) AS text FROM range(0, 400000, 1, 64))");
}

TEST_F(SpillingTest, WideRowsInOneCornerOfTheOrder) {
  ExpectSameInLittleMemory(
      "SELECT *, monotonically_increasing_id() FROM "
      "(SELECT id, repeat(string(id), if(id % 20 = 0, 500, 0)) FROM range(400000) ORDER BY id % 20, id)");
}

TEST_F(SpillingTest, MorePartitionsThanOnePassCanDeal) {
  ExpectSameWhenForced(
      "SELECT *, spark_partition_id(), monotonically_increasing_id() FROM "
      "(SELECT /*+ REPARTITION(300, id) */ id, string(id) FROM range(50000))");
}

TEST_F(SpillingTest, AJoinSendsItsKeysToTheScan) {
  session_.Set(kAlwaysSpill, "true");
  const auto plan = RunToText(session_, "EXPLAIN ANALYZE SELECT * FROM range(100000) JOIN range(7) USING (id)").rows;
  EXPECT_THAT(plan.at(0).at(0).value_or(""), testing::Not(testing::HasSubstr("rows=100000")));
}

TEST_F(SpillingTest, EveryKindOfWindowInSlices) {
  // One partition has most of the rows. `tie` has short and very long runs, and NULLs.
  RunToText(
      session_,
      "CREATE TEMPORARY VIEW skewed AS SELECT id, if(id % 10 < 9, 7, id % 30) AS part, "
      "nullif(if(id % 3 = 0, id % 2 * 9000, id % 20011), 5) AS tie, if(id % 7 < 2 OR id > 50000, NULL, id) AS gappy, "
      "id / 7d AS fraction FROM range(70000)");
  constexpr std::string_view kOrder = "PARTITION BY part ORDER BY tie DESC";
  ExpectSameWhenForced(Format(
      "SELECT id, row_number() OVER w, rank() OVER w, dense_rank() OVER w, percent_rank() OVER w, cume_dist() OVER w, "
      "ntile(11) OVER w, lag(string(id), 9000, string(tie)) OVER w, lead(gappy, 3) IGNORE NULLS OVER w, "
      "sum(fraction) OVER w, median(id) OVER (PARTITION BY part), sum(fraction) OVER (PARTITION BY part), "
      "collect_list(gappy) OVER ({0} ROWS 2 PRECEDING) FROM skewed WINDOW w AS ({0})",
      kOrder));
  for (const std::string_view frame : {
           "ROWS BETWEEN UNBOUNDED PRECEDING AND 9000 PRECEDING",
           "ROWS BETWEEN 3 PRECEDING AND 2 FOLLOWING",
           "ROWS BETWEEN 20000 FOLLOWING AND 20004 FOLLOWING",
           "ROWS BETWEEN 45000 PRECEDING AND 1 PRECEDING",
           "RANGE BETWEEN UNBOUNDED PRECEDING AND 2 FOLLOWING",
           "RANGE BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING",
           "RANGE BETWEEN 15000 PRECEDING AND 3 PRECEDING",
       }) {
    ExpectSameWhenForced(
        Format("SELECT id, sum(gappy) FILTER (WHERE id % 5 > 0) OVER w, last(string(gappy)) IGNORE NULLS OVER w, "
               "nth_value(gappy, 3) IGNORE NULLS OVER w FROM skewed WINDOW w AS ({} {})",
               kOrder, frame));
  }
}

TEST_F(SpillingTest, EveryKindOfJoinWithKeysThatOutgrowAPiece) {
  // Key 0 and NULL have thousands of rows on one side, and a few on the other.
  constexpr std::string_view kMany = "(SELECT id, nullif(if(id % 5 < 4, id % 2, id % 90), 1) AS k FROM range(30000))";
  constexpr std::string_view kFew = "(SELECT id * 311 AS id, nullif(id % 50 * 3, 3) AS k FROM range(150))";
  // Without the optimizer the right side is the one that is held. With it, the smaller is.
  for (const std::string_view optimized : {"false", "true"}) {
    session_.Set("spark.firesteel.optimizer.enabled", optimized);
    for (const std::string_view kind : {"INNER", "LEFT", "RIGHT", "FULL", "SEMI", "ANTI"}) {
      for (const std::string_view condition :
           {"a.k = b.k", "a.k <=> b.k AND a.id < b.id", "a.id BETWEEN b.id AND b.id + 1"}) {
        ExpectSameWhenForced(Format("SELECT * FROM {} a {} JOIN {} b ON {}", kFew, kind, kMany, condition));
      }
    }
  }
}

TEST_F(SpillingTest, OrderReachesAggregatesAndTies) {
  ExpectSameWhenForced("SELECT id % 5000, collect_list(id), first(id), last(id) FROM range(100000) GROUP BY 1");
  ExpectSameWhenForced("SELECT id, row_number() OVER (PARTITION BY id % 7 ORDER BY id % 3) FROM range(100000)");
  ExpectSameWhenForced("SELECT collect_list(id) FROM (SELECT id FROM range(100000) SORT BY id % 3)");
}

TEST_F(SpillingTest, AFolderThatCannotBeWrittenIsNamed) {
  session_.Set(kAlwaysSpill, "true");
  session_.Set("spark.local.dir", "/dev/null/scratch");
  EXPECT_THAT([&] { Digest("SELECT DISTINCT id FROM range(10)"); },
              testing::ThrowsMessage<QueryError>(testing::HasSubstr("/dev/null/scratch")));
}

}  // namespace
}  // namespace firesteel::core
