#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "base/memory.h"
#include "logic/result_text.h"
#include "session/session.h"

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

  /// The number of rows, and a hash of them that ignores their order.
  std::string Digest(std::string_view sql) {
    const auto rows = RunToText(session_, Format("SELECT concat(count(*), ' ', sum(hash(*))) FROM ({})", sql)).rows;
    return rows.at(0).at(0).value_or("no rows");
  }

  void ExpectSameWhenForced(std::string_view sql) {
    session_.Set(kAlwaysSpill, "false");
    const std::string in_memory = Digest(sql);
    session_.Set(kAlwaysSpill, "true");
    EXPECT_EQ(Digest(sql), in_memory) << sql;
  }

  void ExpectSameInLittleMemory(std::string_view sql) {
    const std::string in_memory = Digest(sql);
    MemoryBudget::SetLimit(MemoryBudget::Used() + (24 * kMebibyte));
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
       }) {
    ExpectSameInLittleMemory(sql);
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
