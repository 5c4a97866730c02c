// Aggregations with enough groups to be partitioned. A call that depends on the order of rows prevents that, so the
// same query with one is the reference.

#include <gtest/gtest.h>

#include <string_view>

#include "base/memory.h"
#include "unit/exec/digest.h"

namespace firesteel::core {
namespace {

class ManyGroupsTest : public testing::TestWithParam<std::string_view> {
 protected:
  ManyGroupsTest() {
    RunToText(
        session_,
        "CREATE TEMPORARY VIEW t AS SELECT id, id % 2 AS two, id % 50 AS few, "
        "if(id % 1000 = 0, NULL, xxhash64(id % 400000)) AS scattered, concat('a long text ', id % 450000) AS text "
        "FROM range(900000)");
  }

  static Settings TestSettings() {
    Settings settings;
    settings.Set("spark.firesteel.catalog.path", ":memory:");
    settings.Set(kThreads.key(), "3");
    return settings;
  }

  std::string DigestWith(std::string_view test) {
    return Digest(session_, Format("SELECT {0}, sum(id), max(text), count(DISTINCT id * 7919 % 1000003 * 1001), "
                                   "count(*) FILTER (WHERE id % 2 = 0) FROM t GROUP BY {0} HAVING {1}",
                                   GetParam(), test));
  }

  Session session_{TestSettings()};
};

TEST_P(ManyGroupsTest, GiveTheSameRowsInPartitions) { EXPECT_EQ(DigestWith("true"), DigestWith("first(id) >= 0")); }

TEST_P(ManyGroupsTest, SpillFromPartitions) {
  const std::string in_memory = DigestWith("true");
  const size_t limit = MemoryBudget::Limit();
  MemoryBudget::SetLimit(MemoryBudget::Used() + (size_t{200} << 20U));
  EXPECT_EQ(DigestWith("true"), in_memory);
  MemoryBudget::SetLimit(limit);
}

TEST(AscendingGroups, FillSeveralTablesOnOneThread) {
  Settings settings;
  settings.Set("spark.firesteel.catalog.path", ":memory:");
  settings.Set(kThreads.key(), "1");
  Session session(settings);
  for (const std::string_view key : {"id div 3", "id div 2 % 400000"}) {
    const auto by = [&](std::string_view type) {
      return Digest(session, Format("SELECT bigint(k), sum(id), first(id), last(id) "
                                    "FROM (SELECT id, {}({}) AS k FROM range(1700000)) GROUP BY k",
                                    type, key));
    };
    EXPECT_EQ(by("bigint"), by("double")) << key;
  }
}

INSTANTIATE_TEST_SUITE_P(Keys, ManyGroupsTest, testing::Values("scattered", "two, text", "few", "two"));

}  // namespace
}  // namespace firesteel::core
