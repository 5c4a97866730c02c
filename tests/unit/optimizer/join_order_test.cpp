#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "optimizer/optimizer.h"
#include "optimizer/size_estimates.h"
#include "plan/validation.h"
#include "session/session.h"

namespace firesteel::core {
namespace {

using testing::HasSubstr;
using testing::Not;

/// The joins, with each table as its number of rows: "((1000 10) 20)".
std::string OrderOf(const Plan& node) {
  if (const auto* scan = node.As<Scan>()) return Format("{:.0f}", scan->table->Size().rows);
  if (!node.Is<Join>()) return OrderOf(*node.input());
  return Format("({} {})", OrderOf(*node.input(0)), OrderOf(*node.input(1)));
}

class JoinOrderTest : public testing::Test {
 protected:
  void SetUp() override {
    session_.Set(kValidatePlans.key(), "true");
    Analyze("CREATE TEMP VIEW sales AS SELECT pmod(hash(id), 5000) AS buyer, id % 300 AS item FROM range(200000)");
    Analyze("CREATE TEMP VIEW buyers AS SELECT id AS buyer, id % 5 AS land FROM range(5000)");
    Analyze("CREATE TEMP VIEW items AS SELECT id AS item, id % 5 AS land FROM range(300)");
  }

  PlanPtr Analyze(std::string_view sql) { return session_.Sql(sql, *session_.NewQuery()).plan; }
  PlanPtr Optimized(std::string_view sql) { return Optimize(Analyze(sql), *session_.NewQuery()); }
  std::string Order(std::string_view sql) { return OrderOf(*Optimized(sql)); }

  double EstimatedRows(std::string_view sql) {
    const auto context = session_.NewQuery();
    const PlanPtr plan = Optimized(sql);
    return SizeEstimator(*plan, context->settings()).Of(plan).rows;
  }

  int64_t Count(std::string_view sql) {
    return Session::Collect(Analyze(sql), *session_.NewQuery()).front().column(0).GetValue(0).AsInt64();
  }

 private:
  Session session_;
};

TEST_F(JoinOrderTest, JoinsTheTableThatDropsMostRowsFirst) {
  constexpr std::string_view kStar = "SELECT * FROM sales JOIN buyers b USING (buyer) JOIN items i USING (item)";
  EXPECT_THAT(Order(Format("{} WHERE i.item < 3", kStar)), HasSubstr("(200000 300)"));
  EXPECT_THAT(Order(Format("{} WHERE b.buyer % 100 = 3 AND i.item >= 3", kStar)), HasSubstr("(200000 5000)"));
}

TEST_F(JoinOrderTest, PutsOffAJoinOnAKeyWithFewValues) {
  EXPECT_THAT(Order("SELECT * FROM buyers b, items i, sales s WHERE b.land = i.land AND s.buyer = b.buyer AND "
                    "s.item = i.item AND s.buyer % 50 = 0"),
              Not(HasSubstr("(5000 300)")));
}

TEST_F(JoinOrderTest, KeepsTheOrderThatGuardsAKeyThatMayFail) {
  EXPECT_EQ(
      Order("SELECT * FROM sales s JOIN buyers b USING (buyer) JOIN items i ON 7 div s.item = i.item AND i.item < 3"),
      "((200000 5000) 300)");
}

TEST_F(JoinOrderTest, OrdersMoreTablesThanItCanSearch) {
  std::string sql = "SELECT count(*) FROM sales s";
  for (int copy = 0; copy < 20; ++copy) sql += Format(" JOIN buyers b{0} ON s.buyer = b{0}.buyer", copy);
  sql += " JOIN items i ON s.item = i.item WHERE i.item % 100 = 0";
  EXPECT_THAT(Order(sql), HasSubstr("(200000 300)"));
  EXPECT_EQ(Count(sql), 2000);
}

TEST_F(JoinOrderTest, EstimatesGroupsOfScatteredAndOfSortedKeys) {
  EXPECT_NEAR(EstimatedRows("SELECT DISTINCT pmod(hash(id), 50000) FROM range(5000000)"), 50'000, 10'000);
  EXPECT_NEAR(EstimatedRows("SELECT DISTINCT id div 4 FROM range(5000000)"), 1'250'000, 100'000);
  EXPECT_NEAR(EstimatedRows("SELECT DISTINCT id % 7 FROM range(5000000)"), 7, 0.1);
}

TEST_F(JoinOrderTest, EstimatesAJoinWithPartOfACalendar) {
  const std::filesystem::path folder = std::filesystem::path(testing::TempDir()) / Format("calendar-{}", getpid());
  const auto store = [&](std::string_view name, std::string_view rows) {
    const std::string path = (folder / name).string();
    Analyze(Format("INSERT OVERWRITE DIRECTORY '{}' USING parquet {}", path, rows));
    Analyze(Format("CREATE TEMP VIEW {} USING parquet OPTIONS (path '{}')", name, path));
  };
  store("days", "SELECT id AS day, id div 365 AS year FROM range(0, 73000, 1, 1)");
  store("visits", "SELECT 36500 + pmod(hash(id), 1825) AS day FROM range(0, 200000, 1, 1)");
  EXPECT_NEAR(EstimatedRows("SELECT * FROM visits JOIN days USING (day) WHERE year = 102"), 40'000, 2000);
  std::filesystem::remove_all(folder);
}

TEST_F(JoinOrderTest, SamplesAllPartsOfASortedFile) {
  const std::filesystem::path path = std::filesystem::path(testing::TempDir()) / Format("sorted-{}.csv", getpid());
  std::ofstream file(path);
  for (int number = 1'000'000; number < 1'400'000; ++number) file << number << ",x\n";
  file.close();
  Analyze(Format("CREATE TEMP VIEW sorted (n INT, s STRING) USING csv OPTIONS (path '{}')", path.string()));
  EXPECT_NEAR(EstimatedRows("SELECT * FROM sorted WHERE n >= 1300000"), 100'000, 25'000);
  std::filesystem::remove(path);
}

}  // namespace
}  // namespace firesteel::core
