#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>

#include "base/threads.h"
#include "formats/datetimes.h"
#include "formats/decimals.h"
#include "plan/data_source.h"
#include "unit/each_processor.h"

namespace firesteel::core {
namespace {

using Rows = std::vector<std::vector<Value>>;

constexpr std::string_view kZone = "Europe/Paris";

/// How a scan is cut up and run, which must never change its rows.
struct Schedule {
  size_t chunk_bytes = 0;
  bool is_scalar = false;
  size_t threads = 1;
  bool runs_backward = false;
};

Schedule RandomSchedule(Random& random) {
  return {.chunk_bytes = Pick<size_t>(random, {7, 64, 100, 700, 0}),
          .threads = 1 + (random() % 3),
          .runs_backward = random() % 4 == 0};
}

class CsvScanTest : public OnEachProcessor {
 protected:
  void TearDown() override {
    OnEachProcessor::TearDown();
    std::filesystem::remove(path_);
  }

  void Write(const std::string& text) const { std::ofstream(path_, std::ios::binary) << text; }

  Rows Read(const Schema& schema, const std::vector<Option>& options, const Schedule& schedule) const {
    Settings settings;
    settings.Set("spark.sql.session.timeZone", kZone);
    settings.Set("spark.firesteel.test.fileChunkBytes", std::to_string(schedule.chunk_bytes));
    settings.Set("spark.firesteel.test.scalarCsv", schedule.is_scalar ? "true" : "false");
    QueryContext context(settings);
    std::vector<size_t> ordinals(schema.size());
    std::ranges::iota(ordinals, 0);
    const std::unique_ptr<Source> source =
        OpenDataSource({"csv", {path_}, options, schema}, context)->Open(ordinals, context);

    // Batches are kept until the end, so a reused buffer would show.
    std::vector<std::vector<Batch>> morsels(source->MorselCount());
    std::atomic<size_t> next = 0;
    RunInParallel(schedule.threads, [&](size_t) {
      const std::unique_ptr<MorselReader> reader = source->NewReader();
      for (size_t turn = next++; turn < morsels.size(); turn = next++) {
        const size_t morsel = schedule.runs_backward ? morsels.size() - 1 - turn : turn;
        reader->Read(morsel, [&](Batch batch) {
          morsels[morsel].push_back(std::move(batch));
          return Flow::kMore;
        });
      }
    });
    Rows rows;
    for (const std::vector<Batch>& batches : morsels) {
      for (const Batch& batch : batches) AppendRows(batch, rows);
    }
    return rows;
  }

  /// Reads one field a line as `type`. What does not fit is NULL.
  std::vector<Value> ReadValues(const std::vector<std::string>& fields, const DataType& type) const {
    std::string text;
    for (const std::string& field : fields) text += field + ",x\n";
    Write(text);
    std::vector<Value> values;
    for (const auto& row : Read({{"v", type}, {"x", TypeId::kString}}, {{"mode", "PERMISSIVE"}}, {}))
      values.push_back(row[0]);
    return values;
  }

 private:
  static void AppendRows(const Batch& batch, Rows& rows) {
    const std::vector<Vector> columns = batch.columns();
    for (size_t row = 0; row < batch.size(); ++row) {
      rows.emplace_back();
      for (const Vector& column : columns) {
        const Value& value = rows.back().emplace_back(column.GetValue(row));
        if (!column.bounds() || value.is_null()) continue;
        EXPECT_TRUE(value.AsInt128() >= column.bounds()->min && value.AsInt128() <= column.bounds()->max);
      }
    }
  }

  std::string path_ = testing::TempDir() + "csv_scan_test_" + std::to_string(getpid()) + ".csv";
};

std::string AsField(const std::string& value, char escape, bool always_quotes) {
  if (!always_quotes && value.find_first_of(",\"\r\n") == std::string::npos) return value;
  std::string field = "\"";
  for (const char character : value) {
    if (character == '"' || character == escape) field += escape;
    field += character;
  }
  return field + '"';
}

Schema TextColumns(size_t count) {
  Schema schema;
  while (schema.size() < count) schema.push_back({Format("c{}", schema.size()), TypeId::kString});
  return schema;
}

TEST_P(CsvScanTest, ReadsBackWhatWasQuoted) {
  for (uint64_t seed = 0; seed < 120; ++seed) {
    Random random(seed);
    const Schema schema = TextColumns(2 + (random() % 4));
    const char escape = Pick<char>(random, {'"', '\\'});
    const std::string line_end = Pick<std::string>(random, {"\n", "\n", "\r\n", "\r"});
    std::vector<std::string> pieces = {"a", "é", "some longer text", " "};
    for (const char* special : {",", "\"", "\n", "\r\n", "\\", "\n1,2\n"}) {
      if (random() % 2 == 0) pieces.emplace_back(special);
    }
    Rows expected(random() % 60);
    std::string text;
    for (std::vector<Value>& row : expected) {
      while (row.size() < schema.size()) {
        const std::string value = RandomText(random, pieces, random() % 50 == 0 ? 60 : 4);
        text += (row.empty() ? "" : ",") + AsField(value, escape, random() % 4 == 0);
        row.push_back(value.empty() ? Value::Null(TypeId::kString) : Value::String(value));
      }
      if (&row != &expected.back() || seed % 2 == 0) text += line_end;
    }
    Write(text);
    ASSERT_TRUE(Read(schema, {{"escape", {escape}}}, RandomSchedule(random)) == expected) << "seed " << seed;
  }
}

TEST_P(CsvScanTest, AgreesWithTheScalarParserOnAnyText) {
  const std::vector<Option> choices = {{"escape", "\\"},       {"multiLine", "true"},
                                       {"multiLine", "false"}, {"comment", "#"},
                                       {"nullValue", "1"},     {"emptyValue", "e"},
                                       {"quote", ""},          {"skipBlankRows", "true"},
                                       {"lineSep", "\n"},      {"sep", " "},
                                       {"header", "true"},     {"ignoreLeadingWhiteSpace", "true"},
                                       {"sep", ",,"},          {"ignoreTrailingWhiteSpace", "true"}};
  const std::vector<std::string> clean = {"a",        "1",   "",           "\"\"",      "\"q,\"",
                                          "\"x\ny\"", " b ", "\"u\"\"v\"", "\"u\\\"v\""};
  const std::vector<std::string> noise = {"\"", ",", "\n", "\r", "\\", "#", " ", "\xFF", "\r\n"};
  for (uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    Schema schema = TextColumns(1 + (random() % 3));
    std::vector<Option> options = {{"sep", ","}, {"escape", "\""}, {"skipRows", "0"}};
    for (size_t left = random() % 4; left > 0; --left) options.push_back(Pick(random, choices));
    const std::vector<std::string> fields = {Pick(random, clean), Pick(random, clean), Pick(random, clean), "z"};
    const std::string line_end = Pick<std::string>(random, {"\n", "\r\n"});
    std::string text;
    for (size_t field = 1; field <= 60 * schema.size(); ++field) {
      text += Pick(random, fields) + (field % schema.size() == 0 ? line_end : ",");
    }
    for (size_t left = random() % 6; left > 0; --left) text.insert(random() % (text.size() + 1), Pick(random, noise));
    Write(text);
    schema.push_back({"_corrupt_record", TypeId::kString});
    ASSERT_TRUE(Read(schema, options, RandomSchedule(random)) == Read(schema, options, {.is_scalar = true}))
        << "seed " << seed;
  }
}

std::vector<std::string> RandomNumbers(Random& random, size_t most_digits) {
  const std::vector<std::string> digits = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
  std::vector<std::string> numbers(1500);
  for (std::string& number : numbers) {
    number = (random() % 3 == 0 ? "-" : "") + RandomText(random, digits, most_digits);
    if (random() % 2 == 0) number.insert(random() % (number.size() + 1), ".");
    if (random() % 10 == 0)
      number.insert(random() % (number.size() + 1), Pick<std::string>(random, {"-", ".", "+", "e", ":", "/"}));
  }
  return numbers;
}

template <typename Optional>
Value ToValue(const DataType& type, const Optional& value) {
  if (!value) return Value::Null(type);
  return type.IsFloating() ? Value::FromFloating(type, static_cast<double>(*value))
                           : Value::FromInteger(type, static_cast<Int128>(*value));
}

Value ExactNumber(const std::string& text, const DataType& type) {
  if (type.Is(TypeId::kDouble)) return ToValue(type, ParseDouble(text));
  if (type.Is(TypeId::kFloat)) return ToValue(type, ParseFloat(text));
  if (type.Is(TypeId::kDecimal)) return ToValue(type, ParseDecimal(text, type.precision(), type.scale()));
  const std::optional<int64_t> value = ParseInteger(text);
  const Int128 limit = Int128{1} << ((8 * ByteWidth(type.physical())) - 1);
  return ToValue(type, value && *value >= -limit && *value < limit ? value : std::nullopt);
}

TEST_P(CsvScanTest, ParsesNumbersExactly) {
  Random random(1);
  for (const DataType& type : std::vector<DataType>{TypeId::kByte, TypeId::kShort, TypeId::kInt, TypeId::kLong,
                                                    TypeId::kFloat, TypeId::kDouble, DataType::Decimal(10, 2),
                                                    DataType::Decimal(18, 9), DataType::Decimal(38, 6)}) {
    for (const size_t most_digits : {5, 13, 21}) {
      const std::vector<std::string> numbers = RandomNumbers(random, most_digits);
      const std::vector<Value> values = ReadValues(numbers, type);
      ASSERT_EQ(values.size(), numbers.size());
      for (size_t row = 0; row < values.size(); ++row) {
        ASSERT_TRUE(values[row] == ExactNumber(numbers[row], type)) << numbers[row] << " as " << type.ToString();
      }
    }
  }
}

TEST_P(CsvScanTest, ParsesDatesAndTimesAsCastsDo) {
  Random random(2);
  const auto padded = [&](uint64_t limit, int width) { return Written(WritePadded, random() % limit, width); };
  std::vector<std::string> texts(4000);
  for (std::string& text : texts) {
    text = Format("{}-{}-{}", padded(random() % 2 == 0 ? 10'000 : 5, 4), padded(14, 2), padded(33, 2));
    if (random() % 2 == 0) {
      text += Format("{}{}:{}:{}", Pick<char>(random, {' ', 'T'}), padded(25, 2), padded(61, 2), padded(61, 2));
      text += Pick<std::string>(random, {"", "", "Z", ".5", ".123456", ".1234567", ".120Z", "+01:00", "."});
    }
    if (random() % 10 == 0) text[1 + (random() % (text.size() - 1))] = Pick<char>(random, {'/', '.', 'x', '-', '7'});
  }
  // The first row's offset, or lack of one, decides which rows take the quick path.
  const TimeZone zone = TimeZone::Named(kZone);
  for (const char* first : {"2024-03-31 02:30:00", "2024-10-27T02:30:00Z", "2024-01-01 00:00:00.5+01:00"}) {
    texts.front() = first;
    const std::vector<Value> dates = ReadValues(texts, TypeId::kDate);
    const std::vector<Value> times = ReadValues(texts, TypeId::kTimestamp);
    for (size_t row = 0; row < texts.size(); ++row) {
      ASSERT_TRUE(dates.at(row) == ToValue(TypeId::kDate, ParseDate(texts[row]))) << texts[row];
      ASSERT_TRUE(times.at(row) == ToValue(TypeId::kTimestamp, ParseTimestamp(texts[row], zone))) << texts[row];
    }
  }
}

INSTANTIATE_TEST_SUITE_P(EachProcessor, CsvScanTest, testing::ValuesIn(SimdTargets()));

}  // namespace
}  // namespace firesteel::core
