#include "optimizer/optimizer.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "plan/plan_nodes.h"
#include "plan/plan_text.h"
#include "plan/validation.h"
#include "session/session.h"

namespace firesteel::core {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

/// The kinds of node without the projections, such as "Join(Filter(Scan), Scan)".
std::string ShapeOf(const Plan& node) {
  if (node.Is<Project>()) return ShapeOf(*node.input());
  std::vector<std::string> inputs;
  for (const PlanPtr& input : node.inputs()) inputs.push_back(ShapeOf(*input));
  const std::string_view name = node.payload().kind().name;
  return inputs.empty() ? std::string(name) : Format("{}({})", name, JoinText(inputs, ", "));
}

class OptimizerTest : public testing::Test {
 protected:
  void SetUp() override {
    session_.Set(kValidatePlans.key(), "true");
    Analyze("CREATE TEMP VIEW t AS SELECT * FROM VALUES (1, 2, 'x'), (3, 0, NULL) AS t(a, b, c)");
    Analyze("CREATE TEMP VIEW u AS SELECT * FROM VALUES (1, 2), (NULL, 4) AS u(a, d)");
    Analyze("CREATE TEMP VIEW facts AS SELECT id % 100 AS k, id % 7 AS other, id / 2 AS v FROM range(10000000)");
  }

  PlanPtr Analyze(std::string_view sql) { return session_.Sql(sql, *session_.NewQuery()).plan; }
  PlanPtr Optimized(std::string_view sql) { return Optimize(Analyze(sql), *session_.NewQuery()); }
  std::string Shape(std::string_view sql) { return ShapeOf(*Optimized(sql)); }
  std::string Text(std::string_view sql) { return PlanText(*Optimized(sql)); }

 private:
  Session session_;
};

TEST_F(OptimizerTest, FoldsConstantsUnlessTheyFail) {
  EXPECT_THAT(Text("SELECT a + 2 * 3 AS x FROM t"), HasSubstr("+ 6)"));
  EXPECT_THAT(Text("SELECT if(a > 5, 1 / 0, 2) AS x FROM t"), HasSubstr(" / "));
  EXPECT_THAT(Text("SELECT CASE WHEN 1 = 2 THEN b WHEN true THEN a END AS x FROM t"), Not(HasSubstr("CASE")));
}

TEST_F(OptimizerTest, UnwrapsAWideningCastOnlyIfTheLiteralFits) {
  EXPECT_THAT(Text("SELECT * FROM t WHERE a = 5L"), Not(HasSubstr("cast")));
  EXPECT_THAT(Text("SELECT * FROM t WHERE a = 5000000000L"), HasSubstr("cast"));
}

TEST_F(OptimizerTest, RemovesTrivialFilters) {
  EXPECT_EQ(Shape("SELECT * FROM t WHERE 1 = 1"), "Scan");
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u USING (a) LIMIT 0"), "Scan");
  EXPECT_THAT(Text("SELECT * FROM t WHERE a > 1 AND 1 = 0"), HasSubstr("0 rows"));
}

TEST_F(OptimizerTest, CollapsesProjectionsWithoutRepeatingWork) {
  EXPECT_TRUE(Optimized("SELECT x + 1 FROM (SELECT a + 1 AS x FROM t)")->input()->Is<Scan>());
  EXPECT_TRUE(Optimized("SELECT x + x FROM (SELECT a + 1 AS x FROM t)")->input()->Is<Project>());
}

TEST_F(OptimizerTest, DoesNotGrowExponentially) {
  std::string sql = "SELECT a FROM t";
  for (int level = 0; level < 100; ++level) sql = Format("SELECT a + a AS a FROM ({})", sql);
  EXPECT_LT(Text(Format("SELECT * FROM ({}) WHERE a > 1", sql)).size(), 50'000U);
}

TEST_F(OptimizerTest, CollapsesUnions) {
  EXPECT_EQ(Shape("SELECT a FROM t UNION ALL (SELECT b FROM t UNION ALL SELECT d FROM u)"), "Union(Scan, Scan, Scan)");
}

TEST_F(OptimizerTest, ScansOnlyTheColumnsNeeded) {
  EXPECT_THAT(Text("SELECT count(*) FROM t"), HasSubstr("Scan []"));
  EXPECT_THAT(Text("SELECT d FROM t JOIN u USING (a) ORDER BY d"), ContainsRegex(R"(Scan \[[a-z0-9]+#[0-9]+\] )"));
  EXPECT_EQ(Shape("SELECT a FROM (SELECT a, rank() OVER (ORDER BY b) FROM t)"), "Scan");
}

TEST_F(OptimizerTest, PushesFiltersThroughEveryNode) {
  EXPECT_EQ(Shape("SELECT a, sum(b) FROM t GROUP BY a HAVING a > 1 AND sum(b) > 1"), "Filter(Aggregate(Filter(Scan)))");
  EXPECT_EQ(Shape("SELECT * FROM (SELECT a FROM t UNION ALL SELECT d FROM u) WHERE a > 1"),
            "Union(Filter(Scan), Filter(Scan))");
  EXPECT_EQ(Shape("SELECT * FROM (SELECT a, explode(array(b)) FROM t) WHERE a > 1"), "Generate(Filter(Scan))");
  EXPECT_EQ(Shape("SELECT * FROM (SELECT *, rank() OVER (PARTITION BY a ORDER BY b) FROM t) WHERE a > 1 AND b > 1"),
            "Filter(Window(Filter(Scan)))");
  EXPECT_EQ(Shape("SELECT * FROM (SELECT * FROM t LIMIT 1) WHERE a > 1"), "Filter(Limit(Scan))");
}

TEST_F(OptimizerTest, LeavesOnlyRandomFiltersAboveAJoin) {
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u USING (a) WHERE 1 / b > 0"), "Join(Filter(Scan), Scan)");
  EXPECT_EQ(Shape("SELECT * FROM t, u WHERE abs(b) < 3 AND abs(d) < 3"), "Join(Filter(Scan), Filter(Scan))");
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u USING (a) WHERE b + 1 = d"), "Join(Scan, Scan)");
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u ON int(c) = d WHERE left(c, 1) = '1'"), "Join(Filter(Scan), Scan)");
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u USING (a) WHERE rand() > 0.5"), "Filter(Join(Scan, Scan))");
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u USING (a) WHERE b % 2 = 0"), "Join(Filter(Scan), Scan)");
}

TEST_F(OptimizerTest, InfersConstantsAcrossJoinKeys) {
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u ON t.a = u.a WHERE t.a = 1"), "Join(Filter(Scan), Filter(Scan))");
  EXPECT_EQ(Shape("SELECT * FROM t LEFT JOIN u ON t.a = u.a AND u.a = 1"), "Join(Scan, Filter(Scan))");
}

TEST_F(OptimizerTest, NarrowsOuterJoins) {
  EXPECT_THAT(Text("SELECT * FROM t LEFT JOIN u ON t.a = u.a WHERE d > 1"), HasSubstr("Join inner"));
  EXPECT_THAT(Text("SELECT * FROM t FULL JOIN u ON t.a = u.a WHERE b > 1"), HasSubstr("Join left"));
  EXPECT_THAT(Text("SELECT * FROM t LEFT JOIN u ON t.a = u.a WHERE d IS NULL"), HasSubstr("Join left"));
}

TEST_F(OptimizerTest, FindsJoinKeys) {
  EXPECT_THAT(Text("SELECT * FROM t, u WHERE rand() < 0.5 AND t.a = u.a"), Not(HasSubstr("cross")));
  EXPECT_THAT(Text("SELECT * FROM t, u WHERE (t.a = u.a AND b = 1) OR (t.a = u.a AND d = 2)"),
              ContainsRegex(R"(on \(\([a-z0-9#]+ = [a-z0-9#]+\) AND)"));
  EXPECT_THAT(Text("SELECT * FROM t, u, t v WHERE t.a = v.a AND u.d = v.b"), Not(HasSubstr("cross")));
  EXPECT_THAT(Text("SELECT * FROM t, u, t v WHERE t.a + 1 = v.a AND u.d = v.b"), Not(HasSubstr("cross")));
}

TEST_F(OptimizerTest, TurnsASortUnderALimitIntoATopN) {
  EXPECT_THAT(Text("SELECT a FROM t ORDER BY b LIMIT 3 OFFSET 2"), HasSubstr("TopN 5"));
  EXPECT_EQ(Shape("SELECT * FROM t LEFT JOIN u USING (a) LIMIT 1"), "Limit(Join(Limit(Scan), Scan))");
}

TEST_F(OptimizerTest, RemovesOnlySortsThatNothingObserves) {
  EXPECT_EQ(Shape("SELECT sum(a) FROM (SELECT * FROM t ORDER BY b)"), "Aggregate(Scan)");
  EXPECT_EQ(Shape("SELECT first(a) FROM (SELECT * FROM t ORDER BY b)"), "Aggregate(Sort(Scan))");
  EXPECT_EQ(Shape("SELECT sum(a) FROM (SELECT * FROM t ORDER BY b LIMIT 1)"), "Aggregate(Sort(Scan))");
}

TEST_F(OptimizerTest, HoldsTheSmallerSideUnlessAHintChooses) {
  EXPECT_THAT(Text("SELECT * FROM t JOIN facts ON a = k"), HasSubstr("build left"));
  EXPECT_THAT(Text("SELECT * FROM facts JOIN t ON a = k"), HasSubstr("build right"));
  EXPECT_THAT(Text("SELECT /*+ BROADCAST(facts) */ * FROM t JOIN facts ON a = k"), HasSubstr("build right"));
}

TEST_F(OptimizerTest, AggregatesBelowAJoinOnlyWhereThatIsSafeAndReduces) {
  EXPECT_EQ(Shape("SELECT c, avg(v), count(*) FROM facts JOIN t ON a = k GROUP BY c"),
            "Aggregate(Join(Aggregate(Scan), Scan))");
  for (const std::string_view items : {"avg(v), v", "count(DISTINCT v)", "first(v)", "sum(b)", "avg(1 / v)"}) {
    EXPECT_THAT(Text(Format("SELECT c, {} FROM facts JOIN t ON a = k GROUP BY ALL", items)), Not(HasSubstr("Partial")));
  }
}

TEST_F(OptimizerTest, GroupingSetsStartFromTheFinestGroups) {
  EXPECT_EQ(Shape("SELECT avg(v) FROM facts GROUP BY ROLLUP (k, other)"), "Aggregate(Expand(Aggregate(Scan)))");
  EXPECT_EQ(Shape("SELECT count(DISTINCT v) FROM facts GROUP BY ROLLUP (k, other)"), "Aggregate(Expand(Scan))");
}

TEST_F(OptimizerTest, AnOrOverBothSidesFiltersEach) {
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u USING (a) WHERE (b = 1 AND d = 2) OR (b = 3 AND d = 4)"),
            "Join(Filter(Scan), Filter(Scan))");
  EXPECT_EQ(Shape("SELECT * FROM t JOIN u USING (a) WHERE b = 1 OR (b = 3 AND d = 4)"), "Join(Filter(Scan), Scan)");
}

TEST_F(OptimizerTest, ComputesARepeatedAggregationOnceUnlessItIsRandom) {
  const auto twice = [&](std::string_view value) {
    return Shape(Format("WITH s AS (SELECT k, sum({}) AS n FROM facts GROUP BY k) FROM s UNION ALL FROM s", value));
  };
  EXPECT_EQ(twice("v"), "ShareRows(Aggregate(Scan), Union(ReadShared, ReadShared))");
  EXPECT_THAT(Shape("WITH s AS (SELECT sum(v) FROM facts WHERE rand(1) < v) FROM s UNION ALL FROM s"),
              Not(HasSubstr("Share")));
}

TEST_F(OptimizerTest, FusesAggregationsThatDifferInOneFilter) {
  const auto both = [&](std::string_view first, std::string_view second) {
    return Shape(
        Format("SELECT sum(v) FROM facts WHERE {} UNION ALL SELECT max(v) FROM facts WHERE {}", first, second));
  };
  EXPECT_EQ(both("k = 1", "k = 2"), "ShareRows(Aggregate(Filter(Scan)), Union(ReadShared, ReadShared))");
  EXPECT_THAT(both("k = 1", "7 div k = 2"), Not(HasSubstr("Share")));
}

TEST_F(OptimizerTest, ReadsNothingForAPartOfAUnionThatAConstantRulesOut) {
  EXPECT_EQ(
      Shape("SELECT * FROM (SELECT 1 AS part, a FROM t JOIN u USING (a) UNION ALL SELECT 2, d FROM u) WHERE part = 2"),
      "Scan");
}

TEST_F(OptimizerTest, ComputesEachLevelOfALargeRollupFromTheOneBefore) {
  EXPECT_THAT(Shape("SELECT count(*) FROM range(1000000) GROUP BY ROLLUP (id % 2, id % 3, id % 5, id)"),
              HasSubstr("ShareRows(Aggregate(ReadShared)"));
}

}  // namespace
}  // namespace firesteel::core
