#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "formats/json/grid_decoder.h"
#include "unit/each_processor.h"

namespace firesteel::core {
namespace {

using Texts = std::vector<std::string>;

std::string RandomValue(Random& random, uint64_t family) {
  static const Texts kDigits = {"0", "1", "5", "9", "27", "4096", "123456789"};
  static const Texts kCharacters = {"a",       "é",   "some longer text, }", "\\n", "\\\"",   "\\\\", "\\u00e9",
                                    "\\ud83d", "\\/", "\\ud83d\\ude00",      "1",   "\\u0000"};
  static const Texts kTimes = {R"("2024-02-29")",
                               R"("2023-02-29")",
                               R"("2024-03-31 02:30:00")",
                               R"("2024-10-27T02:30:00Z")",
                               R"("2024-01-01T00:00:00.5")",
                               R"("\u0032024-01-01")"};
  static const Texts kOthers = {"null", "true",  "false", "0",      "-0",  "-0.0",  "0.5",         "1e3",     "2.5E-2",
                                "NaN",  "'one'", "[]",    "[1, 2]", "255", R"("")", R"({"x": 1})", R"("NaN")"};
  std::string integer = Pick<std::string>(random, {"1", "-7", "3"}) + RandomText(random, kDigits, 3);
  switch (random() % 8 == 0 ? random() % 5 : family) {
    case 0:
      return integer;
    case 1:
      return integer + ".0" + RandomText(random, kDigits, 3);
    case 2:
      return '"' + RandomText(random, kCharacters, random() % 8 == 0 ? 40 : 3) + '"';
    case 3:
      return Pick(random, kTimes);
    default:
      return Pick(random, kOthers);
  }
}

Texts RandomRecords(Random& random) {
  Texts keys = {"a", "\\u0062", "a key that is longer than one comparison",
                "a key that is longer than one comparison, too"};
  const std::string blank = Pick<std::string>(random, {"", "", " "});
  const uint64_t family = random();
  Texts records(1 + (random() % 30));
  for (std::string& record : records) {
    if (random() % 10 == 0) std::ranges::shuffle(keys, random);
    for (const std::string& key : keys) {
      if (random() % 8 == 0) continue;
      record += Format("{}\"{}\":{}{}", record.empty() ? "" : "," + blank, key, blank,
                       RandomValue(random, (family + key.size()) % 5));
    }
    record = Format("{{{}}}", record);
  }
  if (random() % 2 == 0) {
    std::string& record = records[random() % records.size()];
    const size_t place = random() % record.size();
    const Texts noise = {"", " ", "\t", "\"", "\\", ",", "}", "0", "-", ".", "e", "x", ":", ",\"a\":1", "/**/"};
    if (static_cast<int8_t>(record[place]) > 0) record.replace(place, random() % 2, Pick(random, noise));
  }
  return records;
}

Schema RandomFields(Random& random) {
  const std::vector<DataType> types = {TypeId::kBoolean,
                                       TypeId::kByte,
                                       TypeId::kInt,
                                       TypeId::kLong,
                                       TypeId::kFloat,
                                       TypeId::kDouble,
                                       TypeId::kString,
                                       TypeId::kString,
                                       TypeId::kDate,
                                       TypeId::kTimestamp,
                                       TypeId::kTimestampNtz,
                                       DataType::Decimal(12, 2),
                                       TypeId::kVariant,
                                       DataType::Decimal(38, 6),
                                       DataType::Array(TypeId::kInt)};
  return {{"a", Pick(random, types)},
          {"b", Pick(random, types)},
          {"a key that is longer than one comparison", Pick(random, types)}};
}

/// Lines as a scan holds them.
struct Window {
  Window(const Texts& records, char separator) {
    std::string text(64, ' ');
    for (const std::string& record : records) text += record + separator;
    text += '\n';
    buffer = Buffer::Allocate(text.size());
    text.copy(buffer.mutable_data(), text.size());
    const char* next = buffer.data() + 64;
    for (const std::string& record : records) next = lines.emplace_back(next, record.size()).end() + 1;
  }

  Buffer buffer;
  std::vector<std::string_view> lines;
};

DecodedJson DecodeWithParser(const Window& window, const Schema& fields, const JsonReadOptions& options,
                             bool keeps_spelling) {
  JsonTape tape(options.dialect, keeps_spelling);
  std::vector<size_t> roots;
  for (const std::string_view line : window.lines) {
    roots.push_back(tape.Add(line));
    EXPECT_TRUE(tape[roots.back()].Is(JsonKind::kObject) && !tape.ignored_text()) << line;
  }
  std::vector<const JsonNode*> documents(roots.size());
  std::ranges::transform(roots, documents.begin(), [&](size_t root) { return &tape[root]; });
  return DecodeJson(documents, DataType::Struct(fields), options, keeps_spelling ? &tape : nullptr);
}

using JsonGridTest = OnEachProcessor;

TEST_P(JsonGridTest, AgreesWithTheParser) {
  constexpr uint64_t kSeeds = 1500;
  uint64_t accepted = 0;
  for (uint64_t seed = 0; seed < kSeeds; ++seed) {
    Random random(seed);
    OptionMap by_name;
    by_name.Set("timeZone", "Europe/Paris");
    by_name.Set(Pick<std::string>(random, {"allowComments", "allowNumericLeadingZeros", "unused"}), "true");
    const JsonReadOptions options = ParseJsonReadOptions(by_name, ParseMode::kPermissive, Settings());
    const Schema fields = RandomFields(random);
    const bool keeps_spelling = random() % 2 == 0;
    const Window window(RandomRecords(random), Pick<char>(random, {'\n', '\n', '}', '"'}));
    JsonGrid grid(fields, options.dialect, keeps_spelling);
    if (!grid.Read(window.buffer, window.lines)) continue;
    ++accepted;

    const DecodedJson expected = DecodeWithParser(window, fields, options, keeps_spelling);
    std::set<uint32_t> misfits;
    for (size_t field = 0; field < fields.size(); ++field) {
      const DecodedJson column = DecodeGridColumn(grid, field, fields[field].type, options, keeps_spelling);
      misfits.insert(column.misfits.begin(), column.misfits.end());
      for (size_t row = 0; row < window.lines.size(); ++row) {
        ASSERT_TRUE(column.values.GetValue(row) == expected.values.child(field).GetValue(row))
            << "seed " << seed << ", " << fields[field].type.ToString() << " in " << window.lines[row];
      }
    }
    ASSERT_TRUE(std::ranges::equal(misfits, expected.misfits)) << "seed " << seed;
  }
  EXPECT_GT(accepted, kSeeds / 2);
}

INSTANTIATE_TEST_SUITE_P(EachProcessor, JsonGridTest, testing::ValuesIn(SimdTargets()));

}  // namespace
}  // namespace firesteel::core
