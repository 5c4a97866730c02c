#include "sql/parser.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <array>
#include <random>

#include "base/threads.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

/// The error's text, or nothing if `sql` parses.
std::string ErrorOf(const std::string& sql) {
  try {
    RunOnDeepStack([&] { ParseStatement(sql, Settings()); });
    return "";
  } catch (const QueryError& error) {
    return error.what();
  }
}

std::string Repeat(std::string_view text, size_t times) {
  std::string repeated;
  for (size_t time = 0; time < times; ++time) repeated += text;
  return repeated;
}

std::vector<std::string> Texts(const Script& script) {
  std::vector<std::string> texts;
  texts.reserve(script.statements.size());
  for (const Origin& part : script.statements) texts.push_back(part.sql->substr(part.begin, part.end - part.begin));
  return texts;
}

TEST(SplitStatements, IgnoresSemicolonsInQuotesAndComments) {
  const Script script = SplitStatements("a ';\\';' \";\" `;` r'\\'; -- ;\n;; b /* ; /* ; */ ; */ c; /* only this */");
  EXPECT_THAT(Texts(script), ElementsAre("a ';\\';' \";\" `;` r'\\'", "b /* ; /* ; */ ; */ c"));
  EXPECT_TRUE(script.complete);
}

TEST(SplitStatements, KeepsAScriptWhole) {
  const std::string script =
      "BEGIN DECLARE EXIT HANDLER FOR x BEGIN END; l: BEGIN IF a THEN SELECT begin, CASE WHEN b THEN 1 END; END IF; "
      "END l; END";
  EXPECT_THAT(Texts(SplitStatements("a; " + script + "; SELECT begin; b")),
              ElementsAre("a", script, "SELECT begin", "b"));
  EXPECT_FALSE(SplitStatements("BEGIN a;").complete);
}

TEST(SplitStatements, KnowsWhenMoreMustFollow) {
  for (const char* text : {"a", "a; b", "a ';", "a; /* ;", "a -- ;", "`;"}) {
    EXPECT_FALSE(SplitStatements(text).complete) << text;
  }
}

TEST(ParseExpression, TakesAnAliasOrAStar) {
  EXPECT_THAT(ParseExpression("a + 1 AS `b c`", Settings())->As<Alias>()->names, ElementsAre("b c"));
  EXPECT_THAT(ParseExpression("t.*", Settings())->As<UnresolvedStar>()->qualifier, ElementsAre("t"));
  EXPECT_THROW(ParseExpression("a b c", Settings()), QueryError);
}

TEST(ParseQualifiedName, UndoesQuoting) {
  EXPECT_THAT(ParseQualifiedName("db.`a.``b`"), ElementsAre("db", "a.`b"));
  EXPECT_THROW(ParseQualifiedName("a b"), QueryError);
}

TEST(ParseStatement, SuggestsTheKeywordThatWasMistyped) {
  EXPECT_THAT(ErrorOf("SELCT 1"), HasSubstr("Did you mean SELECT"));
  EXPECT_THAT(ErrorOf("SELECT a FORM t"), HasSubstr("Did you mean FROM"));
  EXPECT_THAT(ErrorOf("SELECT * FROM t wher a = 1"), HasSubstr("Did you mean WHERE"));
  EXPECT_THAT(ErrorOf("SELECT * FROM t GRUOP BY a"), HasSubstr("Did you mean GROUP"));
}

TEST(ParseStatement, NamesWhatIsNotSupported) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"CREATE INDEX i ON t (a)", "CREATE INDEX"},
      {"SELECT 1 GROUP BY CUBE (a, b, c, d, e, f, g, h, i, j, k, l, m)", "at most 12"}};
  for (const auto& [sql, feature] : cases) {
    EXPECT_THAT(ErrorOf(sql), testing::AllOf(StartsWith("[UNSUPPORTED_FEATURE]"), HasSubstr(feature)));
  }
}

TEST(ParseStatement, RefusesEveryKindOfDeepNesting) {
  struct Nest {
    std::string before, open, core, close, after;
  };
  const std::vector<Nest> nests{{"SELECT ", "(", "1", ")"},
                                {"", "(", "SELECT 1", ")"},
                                {"", "SELECT * FROM (", "SELECT 1", ")"},
                                {"SELECT * FROM ", "(", "t", ")"},
                                {"", "WITH t AS (", "SELECT 1", ") TABLE t"},
                                {"", "EXPLAIN ", "SELECT 1"},
                                {"SELECT ", "NOT ", "true"},
                                {"SELECT ", "- ", "a"},
                                {"SELECT ", "1 + ", "1"},
                                {"SELECT ", "CASE WHEN a THEN ", "1", " END"},
                                {"SELECT ", "abs(", "1", ")"},
                                {"SELECT ", "position(", "a", " IN b)"},
                                {"SELECT ", "a[", "1", "]"},
                                {"SELECT ", "f() OVER (ORDER BY ", "1", ")"},
                                {"SELECT a", "", "", "::int"},
                                {"SELECT * FROM t", "", "", " JOIN t"},
                                {"SELECT 1 GROUP BY ", "GROUPING SETS (", "a", ")"},
                                {"SELECT CAST(a AS ", "ARRAY<", "INT", ">", ")"}};
  constexpr size_t kDepth = 100'000;
  for (const Nest& nest : nests) {
    const auto nested = [&](size_t depth) {
      return nest.before + Repeat(nest.open, depth) + nest.core + Repeat(nest.close, depth) + nest.after;
    };
    EXPECT_EQ(ErrorOf(nested(500)), "") << nested(1);
    EXPECT_THAT(ErrorOf(nested(kDepth)), HasSubstr(std::string(kNestedTooDeeply.name))) << nested(1);
  }
  EXPECT_EQ(ErrorOf("SELECT 1 " + Repeat("/* ", kDepth) + Repeat("*/ ", kDepth)), "");
  EXPECT_THAT(ErrorOf("SELECT 1 " + Repeat("/* ", kDepth)), StartsWith("[UNCLOSED_BRACKETED_COMMENT]"));
}

TEST(ParseStatement, KeepsLongChainsFlat) {
  constexpr size_t kTerms = 100'000;
  EXPECT_EQ(ParseExpression(Repeat("a AND b OR ", kTerms - 1) + "c", Settings())->children().size(), kTerms);
  EXPECT_EQ(ParseStatement(Repeat("TABLE t UNION ALL ", kTerms - 1) + "TABLE t", Settings())->inputs().size(), kTerms);
}

constexpr auto kSeeds = std::to_array<std::string_view>({
    "WITH c(a) AS (VALUES (1), (2)) SELECT /*+ BROADCAST(c) */ DISTINCT c.* EXCEPT (a), -1.5e3D x FROM c NATURAL LEFT "
    "JOIN (TABLE d UNION ALL SELECT 1) e, range(3) LATERAL VIEW OUTER explode(a) v AS w ORDER BY 1 DESC LIMIT 2",
    "SELECT CASE a WHEN 1 THEN 'x\\u00e9\\101' \"y\" ELSE r'\\' END, CAST(b AS MAP<INT, STRUCT<a: DECIMAL(9, 2)>>), "
    "c[0].d::int, X'AB', DATE '2020-01-01', INTERVAL -'1 2' DAY TO HOUR, INTERVAL 1 YEAR 2 MONTHS, 12BD /* note */",
    "SELECT sum(a) FILTER (WHERE b NOT BETWEEN 1 AND 2) OVER (PARTITION BY c ORDER BY d ROWS 1 PRECEDING), "
    "trim(BOTH 'a' FROM `e``f`) FROM t WHERE a LIKE ANY ('a', 'b') GROUP BY a, ROLLUP (b, (c, d)) WINDOW w AS ()",
    "CREATE OR REPLACE TEMPORARY VIEW v (a INT, b STRING) USING csv OPTIONS (path 'p', header = true)",
    "EXPLAIN EXTENDED SET `a b` = c d -- note",
});

std::string Mutate(std::string sql, std::mt19937& random) {
  const size_t place = random() % (sql.size() + 1);
  const std::string_view donor = kSeeds[random() % kSeeds.size()];
  switch (random() % 4) {
    case 0:
      return sql.erase(place);
    case 1:
      return sql.erase(place, random() % 8);
    case 2:
      return sql.insert(place, 1, static_cast<char>(random()));
    default:
      const size_t start = random() % donor.size();
      return sql.insert(place, donor.substr(start, random() % 20));
  }
}

TEST(ParseStatement, GivesAPlanOrAUserErrorForAnyDamagedSql) {
  std::mt19937 random(1);
  for (const std::string_view seed : kSeeds) {
    ASSERT_EQ(ErrorOf(std::string(seed)), "");
    for (int trial = 0; trial < 3000; ++trial) {
      std::string sql(seed);
      for (int change = 0; change <= trial % 3; ++change) sql = Mutate(sql, random);
      ASSERT_FALSE(ErrorOf(sql).starts_with("[INTERNAL_ERROR]")) << sql;
    }
  }
}

}  // namespace
}  // namespace firesteel::core
