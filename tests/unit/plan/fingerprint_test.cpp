#include "plan/fingerprint.h"

#include <gtest/gtest.h>

#include "session/session.h"

namespace firesteel::core {
namespace {

bool Same(std::string_view left, std::string_view right) {
  Session session;
  const auto of = [&](std::string_view sql) { return FingerprintOf(*session.Sql(sql, *session.NewQuery()).plan); };
  return of(left) == of(right);
}

TEST(FingerprintTest, IgnoresIdsAliasesAndTheWayThatColumnsAreNested) {
  EXPECT_TRUE(Same("SELECT id * 2 AS a FROM range(9)", "select t.ID*2 b from range(9) t"));
  EXPECT_TRUE(Same("SELECT id * 2 FROM range(9)", "SELECT d FROM (SELECT id * 2 AS d, id FROM range(9))"));
  EXPECT_TRUE(Same("SELECT a, sum(b) FROM VALUES (1, 2) t(a, b) GROUP BY a",
                   "SELECT a, sum(b) FROM VALUES (1, 2) u(a, b) GROUP BY 1"));
}

TEST(FingerprintTest, TellsApartWhateverCanChangeAResult) {
  EXPECT_FALSE(Same("SELECT * FROM range(9)", "SELECT * FROM range(8)"));
  EXPECT_FALSE(Same("VALUES (1), (2)", "VALUES (1), (3)"));
  EXPECT_FALSE(Same("SELECT 0.0D", "SELECT -0.0D"));
  EXPECT_FALSE(Same("SELECT 1", "SELECT 1L"));
  EXPECT_FALSE(Same("SELECT rand()", "SELECT rand()"));
  EXPECT_FALSE(Same("SELECT a, b FROM VALUES (1, 2) t(a, b)", "SELECT b, a FROM VALUES (1, 2) t(a, b)"));
  EXPECT_FALSE(Same("SELECT * FROM range(9) ORDER BY id", "SELECT * FROM range(9) ORDER BY id DESC"));
  EXPECT_FALSE(Same("SELECT cast(id AS INT) FROM range(9)", "SELECT try_cast(id AS INT) FROM range(9)"));
}

TEST(FingerprintTest, TellsTheSidesOfASelfJoinApart) {
  EXPECT_FALSE(Same("SELECT a.id FROM range(3) a JOIN range(3) b ON a.id < b.id",
                    "SELECT b.id FROM range(3) a JOIN range(3) b ON a.id < b.id"));
  EXPECT_FALSE(Same("SELECT a.id FROM range(3) a JOIN range(3) b ON a.id < b.id",
                    "SELECT a.id FROM range(3) a JOIN range(3) b ON b.id < a.id"));
}

TEST(FingerprintTest, TellsOneDrawFromTwo) {
  EXPECT_FALSE(Same("SELECT rand(1), rand(1)", "SELECT r, r FROM (SELECT rand(1) AS r)"));
}

}  // namespace
}  // namespace firesteel::core
