#include "analyzer/analyzer.h"

#include <gtest/gtest.h>

#include "base/threads.h"
#include "plan/memory_table.h"
#include "plan/unresolved_plans.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

/// A DataFrame as front ends keep one.
struct Frame {
  int64_t id = 0;
  AnalyzedPlan analyzed;

  ExprPtr operator[](std::string name) const { return MakeUnresolved(UnresolvedColumn{{std::move(name)}, id}); }
  const std::vector<Attribute>& output() const { return analyzed.plan->output(); }
};

ExprPtr Sql(std::string_view text) { return ParseExpression(text, Settings()); }

ExprPtr Equal(ExprPtr left, ExprPtr right) { return MakeUnresolvedCall("=", {std::move(left), std::move(right)}); }

/// Fails if a node reads a column that its inputs do not give, or if the two sides of a join share one.
void ExpectWellFormed(const Plan& plan) {
  ColumnSet given;
  for (const PlanPtr& input : plan.inputs()) {
    ExpectWellFormed(*input);
    for (const ColumnId id : IdsOf(input->output())) EXPECT_TRUE(given.insert(id).second);
  }
  ColumnSet read;
  ForEachExpr(plan, [&](const ExprPtr& expr) { CollectColumns(*expr, read); });
  for (const ColumnId id : read) EXPECT_TRUE(given.contains(id)) << plan.payload().kind().name;
}

class AnalyzerTest : public testing::Test {
 protected:
  template <typename T>
  Frame Make(T payload, const std::vector<Frame>& inputs = {}) {
    std::vector<PlanPtr> leaves;
    for (const Frame& input : inputs) leaves.push_back(AsLeaf(input.analyzed));
    const int64_t id = ++last_id_;
    Frame frame{id, Analyze(MakePlan(FrameTag{id}, {MakePlan(std::move(payload), leaves)}), catalog_, context_)};
    ExpectWellFormed(*frame.analyzed.plan);
    return frame;
  }

  Frame Table() { return Make(UnresolvedTable{MakeValuesTable({{"a", TypeId::kInt}, {"b", TypeId::kInt}}, {})}); }
  Frame Select(const Frame& input, ExprPtr item) { return Make(UnresolvedSelect{.items = {std::move(item)}}, {input}); }
  Frame Where(const Frame& input, ExprPtr predicate) { return Make(UnresolvedFilter{std::move(predicate)}, {input}); }

  void AnalyzeSql(const std::string& sql) {
    RunOnDeepStack([&] { Analyze(ParseStatement(sql, Settings()), catalog_, context_); });
  }

  template <typename Action>
  static std::string_view ErrorOf(const Action& action) {
    try {
      action();
    } catch (const QueryError& error) {
      return error.error_class().name;
    }
    return "no error";
  }

 private:
  Catalog catalog_;
  QueryContext context_{Settings()};
  int64_t last_id_ = 0;
};

TEST_F(AnalyzerTest, TellsTheSidesOfASelfJoinApart) {
  const Frame all = Table();
  const Frame some = Where(all, Sql("a > 1"));
  const Frame joined = Make(UnresolvedJoin{.condition = Equal(all["a"], some["b"])}, {all, some});
  const Expr& condition = *joined.analyzed.plan->As<Join>()->condition;
  EXPECT_EQ(condition.child(0)->As<ColumnRef>()->id, joined.output()[0].id);
  EXPECT_EQ(condition.child(1)->As<ColumnRef>()->id, joined.output()[3].id);
  EXPECT_EQ(Select(joined, some["a"]).output()[0].id, joined.output()[2].id);

  EXPECT_EQ(ErrorOf([&] { Select(joined, all["a"]); }), "AMBIGUOUS_COLUMN_REFERENCE");
  EXPECT_EQ(ErrorOf([&] { Make(UnresolvedJoin{.condition = Equal(all["a"], all["b"])}, {all, all}); }),
            "AMBIGUOUS_COLUMN_REFERENCE");
}

TEST_F(AnalyzerTest, RejectsColumnsOfOtherFrames) {
  const Frame table = Table();
  const Frame replaced = Make(UnresolvedWithColumns{{Sql("a + 1 AS a")}}, {table});
  EXPECT_EQ(ErrorOf([&] { Select(table, Table()["a"]); }), "CANNOT_RESOLVE_DATAFRAME_COLUMN");
  EXPECT_EQ(ErrorOf([&] { Select(replaced, table["a"]); }), "CANNOT_RESOLVE_DATAFRAME_COLUMN");
}

TEST_F(AnalyzerTest, FollowsColumnsThroughUnionsAndDeduplication) {
  const Frame table = Table();
  const Frame twice = Make(UnresolvedSetOperation{.all = true}, {table, table});
  const Frame once = Make(UnresolvedDeduplicate{{"a"}}, {twice});
  EXPECT_EQ(Select(once, table["b"]).output()[0].id, once.output()[1].id);
}

TEST_F(AnalyzerTest, FiltersOnColumnsThatWereDropped) {
  const Frame table = Table();
  const Frame narrow = Select(Make(UnresolvedDrop{.names = {"b"}}, {table}), Sql("a + 1 AS c"));
  EXPECT_EQ(Where(narrow, Equal(table["b"], Sql("a"))).output().size(), 1);
  const Frame aliased = Make(UnresolvedAlias{.name = "n"}, {narrow});
  EXPECT_EQ(ErrorOf([&] { Where(aliased, Sql("b > 1")); }), "UNRESOLVED_COLUMN.WITH_SUGGESTION");
}

TEST_F(AnalyzerTest, AddsAggregatesForEachLaterStep) {
  const Frame grouped = Make(UnresolvedSelect{.items = {Sql("a")}, .group_by = GroupBy{.keys = {Sql("a")}}}, {Table()});
  const Frame sorted = Make(UnresolvedSort{.keys = {{Sql("sum(b)")}}}, {grouped});
  PlanPtr plan = Where(sorted, Sql("max(b) > 1")).analyzed.plan;
  EXPECT_EQ(plan->output().size(), 1);
  while (!plan->Is<Aggregate>()) plan = plan->input();
  EXPECT_EQ(plan->As<Aggregate>()->aggregates.size(), 2);
}

TEST_F(AnalyzerTest, PassesABroadcastHintToTheJoin) {
  const Frame hinted = Where(Make(UnresolvedHint{.name = "broadcast"}, {Table()}), Sql("a > 1"));
  EXPECT_EQ(Make(UnresolvedJoin{}, {hinted, Table()}).analyzed.plan->As<Join>()->build_side, JoinSide::kLeft);
}

TEST_F(AnalyzerTest, SharesTheArgumentsOfDeeplyNestedMacros) {
  std::string nested = "id";
  for (int i = 0; i < 200; ++i) nested = Format("nullif({}, {})", nested, i);
  EXPECT_EQ(ErrorOf([&] { AnalyzeSql(Format("SELECT {0} FROM range(1) GROUP BY {0}", nested)); }), "no error");
  EXPECT_EQ(ErrorOf([&] { AnalyzeSql(Format("SELECT 1 FROM range(1) JOIN (SELECT 1) ON {} = 1", nested)); }),
            "QUERY_TOO_LARGE");
}

TEST_F(AnalyzerTest, RefusesCommonTablesThatKeepDoubling) {
  std::string sql = "WITH t0 AS (SELECT 1 AS a)";
  for (int i = 1; i <= 60; ++i) sql += Format(", t{0} AS (SELECT a FROM t{1} UNION ALL SELECT a FROM t{1})", i, i - 1);
  EXPECT_EQ(ErrorOf([&] { AnalyzeSql(sql + " SELECT * FROM t60"); }), "QUERY_TOO_LARGE");
}

}  // namespace
}  // namespace firesteel::core
