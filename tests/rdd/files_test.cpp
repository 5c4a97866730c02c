#include "rdd_fixture.h"

namespace firesteel {
namespace {

using std::string;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Pair;

TEST_P(RddTest, EverySplitOfATextFileGivesEachLineOnce) {
  const string path = WriteFile("lines", "\xEF\xBB\xBFone\r\n\r\ntwo\rthree\n\n\rlast");
  for (int partitions = 1; partitions < 30; ++partitions) {
    EXPECT_THAT(sc_.textFile(path, partitions).collect(), ElementsAre("one", "", "two", "three", "", "", "last"));
  }
  const string long_line(600'000, 'x');
  EXPECT_TRUE(sc_.textFile(WriteFile("long", long_line + "\ny\n"), 5).collect() ==
              std::vector<string>({long_line, "y"}));
}

TEST_P(RddTest, ARecordDelimiterReplacesLineBreaks) {
  const auto check = [&](const string& delimiter, const string& text, const std::vector<string>& records) {
    spark_.conf().set("spark.hadoop.textinputformat.record.delimiter", delimiter);
    const string path = WriteFile("records", text);
    for (int partitions = 1; partitions < 20; ++partitions) {
      EXPECT_EQ(sc_.textFile(path, partitions).collect(), records) << partitions;
    }
  };
  check("</r>", "a\r\nb</r></r>c</r</r>", {"a\r\nb", "", "c</r"});
  check("\n\n", "a\n\n\nb\n\n\n\nc\n", {"a", "\nb", "", "c\n"});
  check(";", ";", {""});
}

TEST_P(RddTest, SplitsAreHadoops) {
  const string path = WriteFile("a", "aa\nbb\ncc\ndd\n");
  using Partitions = std::vector<std::vector<string>>;
  EXPECT_EQ(sc_.textFile(path).glom().collect(), (Partitions{{"aa", "bb", "cc"}, {"dd"}}));
  EXPECT_EQ(sc_.textFile(path, 5).getNumPartitions(), 6);
  EXPECT_EQ(sc_.textFile(WriteFile("b", "")).getNumPartitions(), 0);
  EXPECT_EQ(sc_.textFile(folder_ + "{a,b}," + path).count(), 8);
  EXPECT_THAT(sc_.wholeTextFiles(folder_).collect(),
              ElementsAre(Pair("file:" + path, "aa\nbb\ncc\ndd\n"), Pair("file:" + folder_ + "b", "")));
  EXPECT_THAT(ErrorOf([&] { sc_.textFile(folder_ + "missing"); }), HasSubstr("PATH_NOT_FOUND"));
}

TEST_P(RddTest, PartitionsOfACsvFileAreReadAlone) {
  string text;
  for (int row = 0; row < 2000; ++row) text += std::to_string(row) + ",\"one\n1,\"\"two\"\"\n\"\n";
  spark_.conf().set("spark.firesteel.test.fileChunkBytes", 1000);
  spark_.conf().set("spark.sql.files.maxPartitionBytes", 5000);
  const auto rows =
      sc_.fromDataFrame<std::pair<int, string>>(spark_.read().schema("n INT, s STRING").csv(WriteFile("csv", text)));
  EXPECT_GT(rows.getNumPartitions(), 2);
  EXPECT_THAT(rows.values().countByValue(), ElementsAre(Pair("one\n1,\"two\"\n", 2000)));
}

TEST_P(RddTest, ASaveAppearsWholeOrNotAtAll) {
  const auto fails_once_late = [](int64_t number) {
    if (number == 99'999 && TaskContext::attemptNumber() == 0) throw std::runtime_error("once");
    return number;
  };
  const auto save = [&](const SparkContext& sc, const string& name, const string& codec) {
    sc.range(0, 100'000, 1, 2).map(fails_once_late).saveAsTextFile(folder_ + name, codec);
  };
  EXPECT_THAT(ErrorOf([&] { save(sc_, "failed", "none"); }), HasSubstr("once"));
  EXPECT_TRUE(std::filesystem::is_empty(folder_));

  const SparkContext retrying(NewSession("local[2,2]"));
  for (const string codec : {"none", "gzip"}) {
    save(retrying, codec, codec);
    EXPECT_EQ(sc_.textFile(folder_ + codec).map([](const string& line) { return std::stol(line); }).sum(),
              4'999'950'000);
  }
  EXPECT_TRUE(std::filesystem::exists(folder_ + "gzip/part-00001.gz"));
  EXPECT_TRUE(std::filesystem::exists(folder_ + "none/_SUCCESS"));
  EXPECT_THAT(ErrorOf([&] { save(retrying, "none", "none"); }), HasSubstr("already exists"));
}

}  // namespace
}  // namespace firesteel
