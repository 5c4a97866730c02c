// Queries with enough rows to keep 64 threads busy, which is what ThreadSanitizer needs to see.

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <string>
#include <string_view>

#include "base/threads.h"
#include "unit/exec/digest.h"

namespace firesteel::core {
namespace {

Settings TestSettings() {
  Settings settings;
  settings.Set("spark.firesteel.catalog.path", ":memory:");
  settings.Set("spark.firesteel.optimizer.leastRowsToSample", "0");
  settings.Set(kThreads.key(), "64");
  return settings;
}

constexpr std::string_view kOperators[] = {
    "SELECT few, sum(id), max(text), collect_list(id), count(DISTINCT many) FROM t GROUP BY few",
    "SELECT text, count(*), first(id) FROM t GROUP BY text",
    "SELECT id, sum(many) FROM t GROUP BY id",
    "SELECT a.text, b.id FROM t a FULL JOIN t b ON a.id = b.many",
    "SELECT id FROM t WHERE many IN (SELECT id FROM t WHERE text RLIKE '7.*1')",
    "SELECT *, monotonically_increasing_id() FROM (SELECT * FROM t ORDER BY few, text DESC)",
    "SELECT * FROM t ORDER BY many, id LIMIT 3000",
    "SELECT id, rank() OVER (PARTITION BY few ORDER BY many) FROM t",
    "SELECT id, dense_rank() OVER w, lag(text) OVER w, sum(id) OVER w FROM t WINDOW w AS (ORDER BY many)",
    "SELECT id, spark_partition_id() FROM (SELECT /*+ REPARTITION(100, many) */ * FROM t) LIMIT 200000",
};

class ManyThreadsTest : public testing::Test {
 protected:
  ManyThreadsTest() {
    Run("CREATE TEMPORARY VIEW t AS SELECT id, id % 97 AS few, pmod(hash(id), 100000) AS many, "
        "concat('a long text ', id % 150000) AS text FROM range(0, 270000, 1, 96)");
  }

  void Run(std::string_view sql) { RunToText(session_, sql); }

  void ExpectSameAsOnOneThread(std::string_view sql, std::string_view always_spill) {
    Run("SET spark.firesteel.threads=1");
    Run("SET spark.firesteel.test.alwaysSpill=false");
    const std::string expected = Digest(session_, sql);
    Run("SET spark.firesteel.threads=64");
    Run(Format("SET spark.firesteel.test.alwaysSpill={}", always_spill));
    EXPECT_EQ(Digest(session_, sql), expected) << sql;
  }

  Session session_{TestSettings()};
};

TEST_F(ManyThreadsTest, Operators) {
  for (const std::string_view sql : kOperators) ExpectSameAsOnOneThread(sql, "false");
}

TEST_F(ManyThreadsTest, OperatorsThatSpill) {
  for (const std::string_view sql : kOperators) ExpectSameAsOnOneThread(sql, "true");
}

TEST_F(ManyThreadsTest, QueriesAtTheSameTimeOverOneCache) {
  const std::string expected = Digest(session_, kOperators[1]);
  Run("CACHE LAZY TABLE t");
  RunInParallel(3, [&](size_t /*worker*/) { EXPECT_EQ(Digest(session_, kOperators[1]), expected); });
}

TEST_F(ManyThreadsTest, FilesAreWrittenAndRead) {
  const std::string folder = testing::TempDir() + Format("firesteel-threads-{}", getpid());
  constexpr std::string_view kJoined = "SELECT * FROM {} WHERE few < 50 AND many IN (SELECT id * 3 FROM range(9999))";
  const std::string expected = Digest(session_, Format(kJoined, "t"));
  for (const std::string_view format : {"parquet", "orc", "avro", "csv", "json"}) {
    Run(Format("INSERT OVERWRITE DIRECTORY '{}' USING {} SELECT * FROM t", folder, format));
    Run(
        Format("CREATE OR REPLACE TEMPORARY VIEW files (id LONG, few LONG, many INT, text STRING) "
               "USING {} OPTIONS (path '{}')",
               format, folder));
    EXPECT_EQ(Digest(session_, Format(kJoined, "files")), expected) << format;
  }
  std::filesystem::remove_all(folder);
}

}  // namespace
}  // namespace firesteel::core
