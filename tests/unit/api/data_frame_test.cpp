#include <firesteel/firesteel.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>
#include <functional>

namespace firesteel {
namespace {

using namespace functions;
using testing::ElementsAre;
using testing::UnorderedElementsAre;

std::vector<std::string> Rows(const DataFrame& frame) {
  std::vector<std::string> rows;
  for (const Row& row : frame.collect()) rows.push_back(row.toString());
  return rows;
}

std::string ErrorClassOf(const std::function<void()>& action) {
  try {
    action();
  } catch (const Error& error) {
    return error.errorClass();
  }
  return "no error";
}

class DataFrameTest : public testing::Test {
 public:
  SparkSession spark = SparkSession::builder().config("spark.firesteel.test.validatePlans", true).create();
  DataFrame people =
      spark.createDataFrame({{"Ann", 30, 1}, {"Bo", 20, 1}, {"Cy", nullptr, 2}}, "name STRING, age INT, team INT");
  DataFrame teams = spark.createDataFrame({{1, "red"}, {3, "blue"}}, "team INT, colour STRING");
};

TEST_F(DataFrameTest, PartitionsAndSamples) {
  const DataFrame ids = spark.sql("SELECT * FROM range(0, 10, 1, 2)");
  const Column is_in_first = expr("spark_partition_id() = 0");
  EXPECT_THAT(Rows(ids.repartition(3, "id").filter(is_in_first)), ElementsAre("{3}", "{6}", "{7}"));
  EXPECT_THAT(Rows(ids.repartitionByRange(5, desc("id")).filter(is_in_first)), ElementsAre("{8}", "{9}"));
  EXPECT_EQ(ids.coalesce(1).sortWithinPartitions(desc("id")).tail(1).at(0).getLong(0), 0);
  EXPECT_THAT(Rows(ids.sample(0.5, 1)), ElementsAre("{2}", "{3}", "{6}", "{7}", "{8}"));
  const std::vector<DataFrame> parts = ids.randomSplit({1, 2});
  EXPECT_THAT(Rows(parts[0].unionAll(parts[1])), testing::UnorderedElementsAreArray(Rows(ids)));
}

TEST_F(DataFrameTest, Reshapes) {
  const DataFrame wide = people.groupBy("team").pivot("name", {"Ann", "Bo"}).agg(sum("age")).orderBy("team");
  EXPECT_THAT(Rows(wide), ElementsAre("{1, 30, 20}", "{2, NULL, NULL}"));
  EXPECT_THAT(Rows(wide.unpivot("team", {}, "name", "age").dropna()), ElementsAre("{1, Ann, 30}", "{1, Bo, 20}"));
  EXPECT_THAT(Rows(people.transpose()), ElementsAre("{age, 30, 20, NULL}", "{team, 1, 1, 2}"));
}

TEST_F(DataFrameTest, FillsAndSummarises) {
  EXPECT_THAT(Rows(people.fillna(40).replace(20, 50, "age").select("age")), ElementsAre("{30}", "{50}", "{40}"));
  EXPECT_THAT(Rows(people.describe("age").limit(2)), ElementsAre("{count, 2}", "{mean, 25.0}"));
  EXPECT_THAT(Rows(people.summary("max")), ElementsAre("{max, Cy, 30, 2}"));
  EXPECT_THAT(Rows(people.crosstab("team", "age")), UnorderedElementsAre("{1, 1, 1, 0}", "{2, 0, 0, 1}"));
  EXPECT_DOUBLE_EQ(people.corr("team", "team"), 1);
}

TEST_F(DataFrameTest, SelectsAndFilters) {
  const DataFrame adults = people.filter(col("age") > 25 || col("name") == "Cy").select({"name", col("age") + 1});
  EXPECT_THAT(adults.columns(), ElementsAre("name", "(age + 1)"));
  EXPECT_THAT(Rows(adults), ElementsAre("{Ann, 31}", "{Cy, NULL}"));
  EXPECT_THAT(Rows(people.where("age < 25").selectExpr({"upper(name)", "age * 2 AS twice"})), ElementsAre("{BO, 40}"));
  EXPECT_EQ(people.filter(col("name").isin({"Bo", "Cy"}) && !col("age").between(1, 10)).count(), 1);
}

TEST_F(DataFrameTest, ChangesColumns) {
  const DataFrame changed =
      people.withColumn("age", when(col("age") > 25, "old").when(col("age") > 0, "young").otherwise("?"))
          .withColumn("a.b", col("team").cast("decimal(3,1)"))
          .withColumnRenamed("name", "who")
          .drop("team");
  EXPECT_THAT(changed.columns(), ElementsAre("who", "age", "a.b"));
  EXPECT_THAT(Rows(changed.select({"age", "`a.b`"})), ElementsAre("{old, 1.0}", "{young, 1.0}", "{?, 2.0}"));
  EXPECT_EQ(changed.toDF({"x", "y", "z"}).schema()[2], (StructField{"z", "decimal(3,1)", true}));
}

TEST_F(DataFrameTest, Joins) {
  EXPECT_THAT(Rows(people.join(teams, "team").select({"name", "colour"})),
              UnorderedElementsAre("{Ann, red}", "{Bo, red}"));
  EXPECT_THAT(Rows(people.join(teams, people["team"] == teams["team"], "left_anti").select("name")),
              ElementsAre("{Cy}"));
  EXPECT_EQ(people.join(teams.hint("broadcast"), "team", "outer").count(), 4);
  EXPECT_EQ(people.crossJoin(teams).drop(teams["team"]).columns().size(), 4U);
  EXPECT_THAT(Rows(people.alias("a").join(people.alias("b"), col("a.age") < col("b.age")).select({"a.name", "b.*"})),
              ElementsAre("{Bo, Ann, 30, 1}"));
}

TEST_F(DataFrameTest, Aggregates) {
  EXPECT_THAT(Rows(people.groupBy("team").agg({avg("age"), count("*")}).orderBy("team")),
              ElementsAre("{1, 25.0, 2}", "{2, NULL, 1}"));
  EXPECT_THAT(Rows(people.groupBy((col("team") * 0).alias("all")).count()), ElementsAre("{0, 3}"));
  EXPECT_THAT(Rows(people.agg({count_distinct("team"), max("name")})), ElementsAre("{2, Cy}"));
  EXPECT_THAT(Rows(people.rollup("team").count()), UnorderedElementsAre("{1, 2}", "{2, 1}", "{NULL, 3}"));
  EXPECT_EQ(people.cube({"team", "name"}).count().count(), 9);
}

TEST_F(DataFrameTest, ComputesWindows) {
  const WindowSpec by_name = Window::orderBy("name");
  EXPECT_THAT(
      Rows(people.select({row_number().over(Window::partitionBy("team").orderBy(desc("name"))),
                          lag("name").over(by_name), sum("team").over(by_name.rowsBetween(-1, Window::currentRow))})),
      UnorderedElementsAre("{2, NULL, 1}", "{1, Ann, 2}", "{1, Bo, 3}"));
  EXPECT_THAT(Rows(people.select(count("*").over(Window::orderBy("age").rangeBetween(-10, 0)))),
              UnorderedElementsAre("{1}", "{1}", "{2}"));
}

TEST_F(DataFrameTest, SortsAndLimits) {
  EXPECT_THAT(Rows(people.orderBy(col("age").asc_nulls_last()).offset(1).limit(1).select("name")),
              ElementsAre("{Ann}"));
  EXPECT_EQ(people.orderBy("age").first()->getString("name"), "Cy");
  EXPECT_FALSE(spark.range(0).first().has_value());
}

TEST_F(DataFrameTest, CombinesSets) {
  const DataFrame used = people.select("team");
  const DataFrame known = teams.select("team");
  EXPECT_EQ(used.unionAll(known).count(), 5);
  EXPECT_EQ(used.unionAll(known).distinct().count(), 3);
  EXPECT_THAT(Rows(used.intersect(known)), ElementsAre("{1}"));
  EXPECT_THAT(Rows(used.except(known)), ElementsAre("{2}"));
  EXPECT_THAT(Rows(used.exceptAll(known)), UnorderedElementsAre("{1}", "{2}"));
  EXPECT_THAT(people.unionByName(teams, true).columns(), ElementsAre("name", "age", "team", "colour"));
  EXPECT_EQ(people.dropDuplicates("team").count(), 2);
}

TEST_F(DataFrameTest, KeepsTheViewThatItFound) {
  people.createOrReplaceTempView("v");
  const DataFrame before = spark.table("v");
  teams.createOrReplaceTempView("v");
  EXPECT_EQ(before.count(), 3);
  EXPECT_EQ(spark.sql("SELECT * FROM v").count(), 2);
  EXPECT_EQ(ErrorClassOf([&] { teams.createTempView("v"); }), "TEMP_TABLE_OR_VIEW_ALREADY_EXISTS");
}

TEST_F(DataFrameTest, ReadsCsv) {
  const std::string path = testing::TempDir() + "data_frame_test.csv";
  std::ofstream(path) << "id;name\n1;\"a;b\"\n";
  const DataFrameReader reader = spark.read().option("header", true).option("sep", ";");
  EXPECT_THAT(Rows(reader.schema("id DOUBLE, name STRING").csv(path)), ElementsAre("{1.0, a;b}"));
  EXPECT_EQ(reader.option("inferSchema", true).csv({path, path}).schema()[0].type, "int");
  std::remove(path.c_str());
  EXPECT_EQ(ErrorClassOf([&] { reader.csv(path); }), "PATH_NOT_FOUND");
}

TEST_F(DataFrameTest, GivesTypedAndNestedValues) {
  const Row row =
      spark
          .createDataFrame(
              {{1, "1970-01-03", "1.25", Value::array({1, nullptr}), Value::map({{"k", 2.5}}),
                Value::structOf({true})}},
              "n BIGINT, day DATE, price DECIMAL(5,2), l ARRAY<BIGINT>, m MAP<STRING, DOUBLE>, s STRUCT<on: BOOLEAN>")
          .collect()
          .at(0);
  EXPECT_EQ(row.getLong(0), 1);
  EXPECT_EQ(row.getDate("day"), 2);
  EXPECT_EQ(row.getDouble("price"), 1.25);
  EXPECT_TRUE(row.getList("l").at(1).isNull());
  EXPECT_EQ(row.getMap("m").at(0).second.asDouble(), 2.5);
  EXPECT_TRUE(row.getStruct("s").getBoolean("on"));
  EXPECT_EQ(ErrorClassOf([&] { row.getInt("n"); }), "CANNOT_ACCEPT_OBJECT_IN_TYPE");
  EXPECT_EQ(ErrorClassOf([&] { row.getList("l").at(1).asLong(); }), "ROW_VALUE_IS_NULL");
  EXPECT_EQ(ErrorClassOf([&] { row.get("nope"); }), "FIELD_NOT_FOUND");
  EXPECT_EQ(ErrorClassOf([&] { row.get(-1); }), "FIELD_NOT_FOUND");
}

TEST_F(DataFrameTest, RaisesErrorsAtTheCall) {
  EXPECT_EQ(ErrorClassOf([&] { people.select("nme"); }), "UNRESOLVED_COLUMN.WITH_SUGGESTION");
  EXPECT_EQ(ErrorClassOf([&] { expr("1 +"); }), "PARSE_SYNTAX_ERROR");
  EXPECT_EQ(ErrorClassOf([&] { people.join(teams, "team", "sideways"); }), "UNSUPPORTED_JOIN_TYPE");
  EXPECT_EQ(ErrorClassOf([&] { people.select(desc("age")); }), "INVALID_PARAMETER_VALUE");
  EXPECT_EQ(ErrorClassOf([&] { spark.createDataFrame({{1.5}}, "n INT"); }), "CANNOT_ACCEPT_OBJECT_IN_TYPE");
  EXPECT_EQ(ErrorClassOf([&] { spark.createDataFrame({{1, 2}}, "n INT"); }), "FIELD_STRUCT_LENGTH_MISMATCH");
}

TEST_F(DataFrameTest, FollowsTheSettings) {
  EXPECT_EQ(ErrorClassOf([&] { spark.range(1).select(1 / col("id")).collect(); }), "DIVIDE_BY_ZERO");
  spark.conf().set("spark.sql.ansi.enabled", false);
  EXPECT_THAT(Rows(spark.range(1).select(1 / col("id"))), ElementsAre("{NULL}"));
  spark.conf().unset("spark.sql.ansi.enabled");
  EXPECT_EQ(spark.conf().get("spark.sql.ansi.enabled"), "true");
}

TEST_F(DataFrameTest, RunsALongChain) {
  DataFrame frame = spark.range(2);
  for (int step = 0; step < 1000; ++step) frame = frame.withColumn("id", col("id") + 1);
  EXPECT_THAT(Rows(frame.filter(col("id") > 1000)), ElementsAre("{1001}"));
}

TEST(SparkSessionTest, GetOrCreateSharesOneSession) {
  const SparkSession first = SparkSession::builder().master("local[1]").getOrCreate();
  SparkSession::builder().appName("second").getOrCreate();
  EXPECT_EQ(first.conf().get("spark.app.name"), "second");
  EXPECT_EQ(SparkSession::builder().create().conf().get("spark.app.name"), std::nullopt);
}

}  // namespace
}  // namespace firesteel
