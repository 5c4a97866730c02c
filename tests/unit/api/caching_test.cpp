#include <firesteel/firesteel.h>
#include <gtest/gtest.h>

namespace firesteel {
namespace {

bool ReadsCache(const DataFrame& frame) { return frame.explainString().contains("InMemoryRelation"); }

TEST(DataFrameCachingTest, LaterQueriesReadTheCacheUntilUnpersist) {
  const SparkSession spark = SparkSession::builder().create();
  const DataFrame squares = spark.sql("SELECT id * id AS square FROM range(10)");
  const DataFrame large = squares.filter("square > 10");
  squares.cache();
  EXPECT_TRUE(ReadsCache(large));
  EXPECT_EQ(large.count(), 6);
  squares.unpersist();
  EXPECT_FALSE(ReadsCache(large));
  EXPECT_THROW(squares.persist("ON_PAPER"), Error);
}

}  // namespace
}  // namespace firesteel
