#include "session/session.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "base/threads.h"
#include "logic/result_text.h"
#include "session/show.h"

namespace firesteel::core {
namespace {

using testing::HasSubstr;

std::string FirstCell(Session& session, std::string_view sql) {
  return RunToText(session, sql).rows.at(0).at(0).value();
}

std::string Show(std::string_view sql, const ShowOptions& options) {
  Session session;
  const auto context = session.NewQuery();
  return ShowPlan(session.Sql(sql, *context).plan, options, *context);
}

TEST(SessionTest, AQueryKeepsTheSettingsThatItStartedWith) {
  Session session;
  const auto context = session.NewQuery();
  session.Set(kAnsiEnabled.key(), "false");
  EXPECT_TRUE(context->settings().Get(kAnsiEnabled));
  EXPECT_FALSE(session.NewQuery()->settings().Get(kAnsiEnabled));
}

TEST(SessionTest, ResetGoesBackToTheInitialSettings) {
  Settings initial;
  initial.Set("given", "1");
  Session session(initial);
  for (const char* sql : {"SET given=2", "SET added=3", "RESET given"}) RunToText(session, sql);
  EXPECT_EQ(session.settings().entries(), (Settings::Entries{{"added", "3"}, {"given", "1"}}));
  RunToText(session, "RESET");
  EXPECT_EQ(session.settings().entries(), initial.entries());
}

TEST(SessionTest, RunsQueriesAtTheSameTime) {
  Session session;
  RunInParallel(8, [&](size_t worker) {
    RunToText(session, Format("CREATE TEMP VIEW v{0} AS SELECT * FROM range({0} * 1000)", worker));
    EXPECT_EQ(FirstCell(session, Format("SELECT count(*) FROM v{}", worker)), std::to_string(worker * 1000));
  });
}

TEST(SessionTest, Explains) {
  Session session;
  EXPECT_THAT(FirstCell(session, "EXPLAIN EXTENDED SELECT 1"), HasSubstr("== Analyzed Logical Plan =="));
  EXPECT_THAT(FirstCell(session, "EXPLAIN ANALYZE SELECT * FROM range(10) WHERE id < 3"),
              testing::ContainsRegex("Filter .*rows=3,.*Scan .*rows=10,.*serial=[0-9.]+ ms"));
  EXPECT_THAT(FirstCell(session, "EXPLAIN CREATE TEMP VIEW v AS SELECT 1"), HasSubstr("CreateView [v]"));
  EXPECT_TRUE(RunToText(session, "SHOW VIEWS").rows.empty());
}

TEST(SessionTest, ReadsThreadsFromLocalMasters) {
  Settings settings;
  for (const auto& [url, threads] : {std::pair{"local", 1}, {"local[3]", 3}, {"local[*]", 0}, {"local[2,4]", 2}}) {
    ApplyMasterUrl(url, settings);
    EXPECT_EQ(settings.Get(kThreads), threads);
  }
  for (const char* url : {"yarn", "local[0]", "local[", "local-cluster[2]", ""})
    EXPECT_THROW(ApplyMasterUrl(url, settings), QueryError);
}

TEST(ShowTest, TruncatesEscapesAndCountsFullWidthCharactersTwice) {
  EXPECT_EQ(Show(R"(SELECT * FROM VALUES ('abcdefghi'), ('a\nb'), ('日本'), (NULL), ('more') t(s))",
                 {.rows = 4, .truncate = 6}),
            R"(+------+
|     s|
+------+
|abc...|
|  a\nb|
|  日本|
|  NULL|
+------+
only showing top 4 rows)");
}

TEST(ShowTest, AlignsLeftWithoutTruncation) {
  EXPECT_EQ(Show("SELECT 1 AS a", {.truncate = 0}), "+---+\n|a  |\n+---+\n|1  |\n+---+\n");
}

TEST(ShowTest, ListsRecordsVertically) {
  EXPECT_EQ(Show("SELECT 1 AS a, array(1, NULL) AS list", {.vertical = true}),
            "-RECORD 0---------\n a    | 1         \n list | [1, NULL] \n");
  EXPECT_EQ(Show("SELECT 1 WHERE false", {.vertical = true}), "(0 rows)");
}

TEST(ShowTest, PrintsNestedSchemas) {
  const DataType record = DataType::Struct({{"x", TypeId::kLong, false}});
  EXPECT_EQ(SchemaTree({{"m", DataType::Map(TypeId::kInt, DataType::Array(record, false))}}), R"(root
 |-- m: map (nullable = true)
 |    |-- key: integer
 |    |-- value: array (valueContainsNull = true)
 |    |    |-- element: struct (containsNull = false)
 |    |    |    |-- x: long (nullable = false)
)");
}

}  // namespace
}  // namespace firesteel::core
