#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "formats/decimals.h"
#include "formats/json/encoder.h"
#include "formats/numbers.h"
#include "functions/records/csv_encoder.h"
#include "unit/each_processor.h"

namespace firesteel::core {
namespace {

template <typename T>
void ExpectShortest(T value, char* (*write)(T, char*)) {
  if (value < static_cast<T>(1e-3) || value >= static_cast<T>(1e7)) return;
  const std::string expected = Written(
      [](T exact, char* out) { return std::to_chars(out, out + 40, exact, std::chars_format::fixed).ptr; }, value);
  ASSERT_EQ(Written(write, value), expected.contains('.') ? expected : expected + ".0");
}

TEST(NumberWriting, GivesTheShortestDigits) {
  Random random(1);
  for (int round = 0; round < 100'000; ++round) {
    const auto bits = static_cast<int>(1 + (random() % 53));
    const double binary = std::ldexp(random() >> (64 - bits), static_cast<int>(random() % 36) - 11 - bits);
    const double decimal = static_cast<double>(random() % 100'000'000) / std::pow(10, random() % 12);
    for (const double value : {binary, decimal, std::nextafter(binary, 0)}) {
      ExpectShortest(value, WriteDouble);
      ExpectShortest(static_cast<float>(value), WriteFloat);
    }
  }
}

TEST(NumberWriting, WritesIntegersAndDecimalsOfEverySize) {
  Random random(2);
  EXPECT_EQ(Written(WriteInteger, INT64_MIN), "-9223372036854775808");
  for (int round = 0; round < 20'000; ++round) {
    const int64_t value = static_cast<int64_t>(random()) >> (1 + (random() % 63));
    ASSERT_EQ(Written(WriteInteger, value), std::to_string(value));
    const int scale = 1 + (round % 10);
    std::string digits = Format("{:0{}}", std::abs(value), scale + 1);
    ASSERT_EQ(Written(WriteDecimal, value, scale), (value < 0 ? "-" : "") + digits.insert(digits.size() - scale, "."));
  }
}

Vector RandomStrings(Random& random, size_t rows) {
  std::vector<std::string> pieces = {"a", "sixteen letters."};
  for (const char* special : {",", "\"", "\\", "\n", "\r", " ", "#", "é", "\xFF", "\x01"}) {
    if (random() % 3 == 0) pieces.emplace_back(special);
  }
  std::vector<Value> values(rows, Value::Null(TypeId::kString));
  for (Value& value : values) {
    if (random() % 10 != 0) value = Value::String(RandomText(random, pieces, random() % 8 == 0 ? 40 : 4));
  }
  return Vector::FromValues(TypeId::kString, values);
}

using TextWritingTest = OnEachProcessor;

TEST_P(TextWritingTest, WritesColumnsOfNumbersAsSingleOnes) {
  Random random(3);
  const auto any_size = [&] { return static_cast<int64_t>(random()) >> (random() % 64); };
  const auto near_power = [&] {
    return static_cast<int64_t>(kPowersOfTen[random() % 19]) - static_cast<int64_t>(random() % 2);
  };
  for (int round = 0; round < 100; ++round) {
    const int scale = round % 9;
    std::vector<std::vector<Value>> columns(4);
    std::string expected;
    for (int row = 0; row < 300; ++row) {
      const int64_t integer = row % 5 == 0 ? near_power() : any_size() / (round % 2 == 0 ? 1 : 1'000'000'000'000);
      const int64_t unscaled = integer / 10;
      const double real = (row % 2 == 0 ? 1.0 : -1.0) * static_cast<double>(integer) / std::pow(10, random() % 12);
      columns[0].push_back(Value::FromInteger(TypeId::kInt, static_cast<int32_t>(integer)));
      columns[1].push_back(Value::FromInteger(TypeId::kLong, integer));
      columns[2].push_back(Value::FromInteger(DataType::Decimal(18, scale), unscaled));
      columns[3].push_back(Value::FromFloating(TypeId::kDouble, real));
      expected += Format("{},{},{},{}\n", static_cast<int32_t>(integer), integer,
                         Written(WriteJavaDecimal, unscaled, scale), Written(WriteDouble, real));
    }
    Schema schema;
    std::vector<Vector> vectors;
    for (const std::vector<Value>& values : columns) {
      schema.push_back({"c", values.front().type()});
      vectors.push_back(Vector::FromValues(values.front().type(), values));
    }
    TextOutput written;
    csv::NewRecordEncoder(schema, {}, "\n", Settings())->Encode({vectors, 300}, written, {});
    ASSERT_EQ(written.view(), expected) << "round " << round;
  }
}

// A header takes the scalar way.
TEST_P(TextWritingTest, QuotesCsvValuesAsItQuotesNames) {
  const std::vector<std::pair<std::string, std::string>> choices = {{"escape", "\\"},
                                                                    {"quoteAll", "true"},
                                                                    {"quote", ""},
                                                                    {"sep", "a|"},
                                                                    {"comment", "a"},
                                                                    {"escapeQuotes", "false"},
                                                                    {"emptyValue", "e"},
                                                                    {"ignoreLeadingWhiteSpace", "true"},
                                                                    {"ignoreTrailingWhiteSpace", "true"}};
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    OptionMap options;
    options.Set("nullValue", "null");
    for (size_t left = random() % 3; left > 0; --left) {
      const auto [key, value] = Pick(random, choices);
      options.Set(key, value);
    }
    const size_t rows = 1 + (random() % 300);
    const Batch batch({RandomStrings(random, rows), RandomStrings(random, rows)}, rows);
    const auto encoder_for = [&](size_t row) {
      Schema schema;
      for (const Vector& column : batch.columns()) {
        schema.push_back(
            {std::string(column.IsNull(row) ? "null" : column.values<StringRef>()[row].view()), column.type()});
      }
      return csv::NewRecordEncoder(schema, options, "\n", Settings());
    };
    TextOutput expected;
    for (size_t row = 0; row < rows; ++row) encoder_for(row)->EncodeHeader(expected);
    TextOutput written;
    encoder_for(0)->Encode(batch, written, {});
    ASSERT_EQ(written.view(), expected.view()) << "seed " << seed;
  }
}

TEST_P(TextWritingTest, WritesJsonByColumnAsByRow) {
  for (uint64_t seed = 0; seed < 60; ++seed) {
    Random random(seed);
    const size_t rows = 1 + (random() % 300);
    std::vector<Value> numbers(rows, Value::Null(TypeId::kDouble));
    for (Value& number : numbers) {
      if (random() % 2 == 0) number = Value::FromFloating(TypeId::kDouble, 1e3 / static_cast<double>(random() % 200));
    }
    const DataType type = DataType::Struct({{"n", TypeId::kDouble}, {std::string(seed, '"'), TypeId::kString}});
    JsonEncoder encoder(type, {.omits_null_fields = seed % 2 == 0});
    encoder.Load(
        Vector::Struct(type, rows, {}, {Vector::FromValues(TypeId::kDouble, numbers), RandomStrings(random, rows)}));
    TextOutput expected;
    for (size_t row = 0; row < rows; ++row) {
      encoder.Append(row, expected);
      expected.Append("\r\n");
    }
    TextOutput written;
    encoder.AppendRecords("\r\n", written);
    ASSERT_EQ(written.view(), expected.view()) << "seed " << seed;
  }
}

INSTANTIATE_TEST_SUITE_P(EachProcessor, TextWritingTest, testing::ValuesIn(SimdTargets()));

}  // namespace
}  // namespace firesteel::core
