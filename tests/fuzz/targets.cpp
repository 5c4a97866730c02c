#include "fuzz/targets.h"

#include <algorithm>
#include <cstring>

#include "formats/type_strings.h"
#include "fuzz/checked_read.h"
#include "sources/avro/container.h"

namespace firesteel::core::fuzz {
namespace {

using namespace std::string_view_literals;

template <typename T>
T Pick(uint8_t choice, std::initializer_list<T> among) {
  return among.begin()[choice % among.size()];
}

/// Each choice picks nothing half of the time.
void AddOptions(const Input& input, std::initializer_list<Option> among, ReadRequest& request) {
  for (const uint8_t choice : input.choices.options) {
    if (choice % 2 == 1) request.options.push_back(Pick(choice / 2, among));
  }
}

/// Half of the time, the schema is inferred.
std::optional<Schema> PickSchema(const Input& input, std::initializer_list<std::string_view> among) {
  if (input.choices.schema % 2 == 0) return std::nullopt;
  return ParseSchema(Pick(input.choices.schema / 2, among));
}

Settings BaseSettings() {
  Settings settings;
  settings.Set("spark.sql.session.timeZone", "Europe/Paris");
  settings.Set("spark.firesteel.threads", "1");
  return settings;
}

Settings InPieces(const Input& input) {
  Settings settings = BaseSettings();
  settings.Set("spark.firesteel.test.fileChunkBytes", Pick(input.choices.schedule, {"0", "0", "37", "200"}));
  return settings;
}

/// Text is compressed if it starts like that. Hadoop's two block formats start with a size.
std::string StoreText(const Input& input) {
  if (input.file.starts_with("\x1F\x8B")) return Store(input.file, ".gz");
  if (input.file.starts_with("\0\0"sv)) return Store(input.file, Pick(input.choices.schedule, {".snappy", ".lz4"}));
  return Store(input.file, "");
}

std::string Describe(const Outcome& outcome) { return outcome.error.value_or(JoinText(outcome.lines, "\n")); }

/// Neither the fast paths nor the way a file is cut may change its rows. They may change which error comes first.
void CompareWithPlainRead(const Input& input, const ReadRequest& request, Settings plain = BaseSettings()) {
  plain.Set("spark.firesteel.test.scalarCsv", "true");
  plain.Set("spark.firesteel.test.scalarJson", "true");
  const Outcome expected = ReadFile(request, plain);
  const Outcome actual = ReadFile(request, InPieces(input));
  if (expected.lines == actual.lines) return;
  std::string options;
  for (const auto& [key, value] : request.options) options += Format(" {}={}", key, value);
  Abort(Format("two reads differ, with{}\n== plain\n{}\n== fast\n{}", options, Describe(expected), Describe(actual)));
}

void FuzzCsv(const Input& input) {
  ReadRequest request{"csv", {StoreText(input)}, {{"inferSchema", "true"}}};
  if (input.choices.schedule >= 128) request.options.push_back({"header", "true"});
  AddOptions(input,
             {{"mode", "PERMISSIVE"},
              {"mode", "DROPMALFORMED"},
              {"mode", "FAILFAST"},
              {"escape", "\\"},
              {"escape", "\""},
              {"quote", ""},
              {"multiLine", "true"},
              {"multiLine", "false"},
              {"comment", "#"},
              {"sep", ","},
              {"sep", " "},
              {"sep", ",,"},
              {"lineSep", "\n"},
              {"lineSep", "|;"},
              {"nullValue", "1"},
              {"emptyValue", "e"},
              {"ignoreLeadingWhiteSpace", "true"},
              {"ignoreTrailingWhiteSpace", "true"},
              {"skipBlankRows", "true"},
              {"skipRows", "1"},
              {"enforceSchema", "false"},
              {"encoding", "UTF-8"},
              {"encoding", "UTF-16"},
              {"dateFormat", "d/M/yyyy"},
              {"timestampFormat", "yyyy-MM-dd HH:mm[:ss][XXX]"}},
             request);
  request.schema = PickSchema(
      input, {"a STRING", "a STRING, b STRING, c STRING, _corrupt_record STRING", "a INT, b DOUBLE, c STRING",
              "a BIGINT, b DECIMAL(10, 2), c DATE", "a TINYINT, b FLOAT, c TIMESTAMP, _corrupt_record STRING",
              "a BOOLEAN, b DECIMAL(38, 6), c TIMESTAMP_NTZ, _corrupt_record STRING"});
  // In a file that escapes quotes in both ways, a chunk without a backslash may still double them.
  CompareWithPlainRead(input, request, input.file.contains('\\') ? InPieces(input) : BaseSettings());
}

/// For JSON and XML.
std::optional<Schema> PickNestedSchema(const Input& input) {
  return PickSchema(input, {"a BIGINT, b DOUBLE, c STRING", "a STRING, b STRING, c STRING, s STRING, l STRING",
                            "a INT, b DECIMAL(10, 2), c DATE, s STRUCT<a: INT, c: STRING>, l ARRAY<BIGINT>",
                            "a TINYINT, b FLOAT, c TIMESTAMP, s MAP<STRING, STRING>, _corrupt_record STRING",
                            "a BOOLEAN, b DECIMAL(38, 6), c BINARY, l ARRAY<STRUCT<a: INT>>, _corrupt_record STRING",
                            "a VARIANT, c TIMESTAMP_NTZ, s VARIANT, l ARRAY<VARIANT>, _corrupt_record STRING"});
}

/// Hive's tables are lines too, so they share the target of JSON. Their files start with a header that says so.
void FuzzHive(const Input& input) {
  const std::string serde =
      Pick(input.choices.schema, {"LazySimpleSerDe", "LazySimpleSerDe", "OpenCSVSerde", "JsonSerDe"});
  ReadRequest request{"hive", {StoreText(input)}, {{"serde", serde}, {"skip.header.line.count", "1"}}};
  request.schema =
      ParseSchema(serde == "OpenCSVSerde"
                      ? "a STRING, b STRING, c STRING"
                      : "a INT, b DECIMAL(10, 2), c TIMESTAMP, l ARRAY<DOUBLE>, s STRUCT<a: BOOLEAN, c: BINARY>, "
                        "m MAP<STRING, ARRAY<DATE>>");
  AddOptions(input,
             {{"mode", "PERMISSIVE"},
              {"mode", "DROPMALFORMED"},
              {"escape.delim", "\\"},
              {"serialization.last.column.takes.rest", "true"}},
             request);
  CompareWithPlainRead(input, request);
}

void FuzzJson(const Input& input) {
  if (input.file.starts_with("hive\n")) return FuzzHive(input);
  ReadRequest request{"json", {StoreText(input)}, {}, PickNestedSchema(input)};
  AddOptions(input,
             {{"mode", "PERMISSIVE"},
              {"mode", "DROPMALFORMED"},
              {"mode", "FAILFAST"},
              {"multiLine", "true"},
              {"lineSep", ";"},
              {"encoding", "UTF-8"},
              {"encoding", "windows-1252"},
              {"allowComments", "true"},
              {"allowUnquotedFieldNames", "true"},
              {"allowSingleQuotes", "false"},
              {"allowNumericLeadingZeros", "true"},
              {"allowBackslashEscapingAnyCharacter", "true"},
              {"allowUnquotedControlChars", "true"},
              {"primitivesAsString", "true"},
              {"prefersDecimal", "true"},
              {"inferTimestamp", "true"},
              {"dropFieldIfAllNull", "true"}},
             request);
  if (!request.schema && input.choices.schedule >= 224) request.options.push_back({"singleVariantColumn", "v"});
  CompareWithPlainRead(input, request);
}

void FuzzXml(const Input& input) {
  ReadRequest request{"xml", {StoreText(input)}, {{"rowTag", "r"}}, PickNestedSchema(input)};
  AddOptions(input,
             {{"mode", "PERMISSIVE"},
              {"mode", "DROPMALFORMED"},
              {"mode", "FAILFAST"},
              {"ignoreNamespace", "true"},
              {"excludeAttribute", "true"},
              {"attributePrefix", ""},
              {"valueTag", "a"},
              {"ignoreSurroundingSpaces", "false"},
              {"nullValue", "1"},
              {"wildcardColName", "c"},
              {"inferSchema", "false"},
              {"prefersDecimal", "true"}},
             request);
  CompareWithPlainRead(input, request);
}

std::string_view TakeLine(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

/// A whole file, or the parts of one, whose sizes and markers then survive any mutation: a line with its schema, a
/// line with the reader's or nothing, a byte that counts the rows, and the rows.
void FuzzAvro(const Input& input) {
  ReadRequest request{"avro"};
  if (input.choices.schema >= 192) request.schema = PickSchema(input, {"a DATE, b TIMESTAMP", "b INT, c BIGINT"});
  AddOptions(input, {{"datetimeRebaseMode", "LEGACY"}}, request);
  avro_files::ByteWriter file;
  std::string_view rest = input.file;
  if (rest.starts_with(avro_files::kMagic)) {
    file.Append(rest);
  } else {
    const std::string marker(avro_files::kMarkerBytes, '=');
    file.Append(avro_files::kMagic);
    file.Long(1);
    file.Bytes(avro_files::kSchemaKey);
    file.Bytes(TakeLine(rest));
    file.Long(0);
    file.Append(marker);
    if (const std::string given(TakeLine(rest)); !given.empty()) request.options.push_back({"avroSchema", given});
    if (rest.empty()) return;
    file.Long(static_cast<uint8_t>(rest.front()));
    file.Bytes(rest.substr(1));
    file.Append(marker);
  }
  request.paths = {Store(file.view(), ".avro")};
  ReadFile(request, InPieces(input));
}

bool IsOrc(std::string_view file) { return file.starts_with("ORC"); }

void FuzzColumnar(const Input& input) {
  ReadRequest request{IsOrc(input.file) ? "orc" : "parquet", {Store(input.file, "")}};
  AddOptions(input, {{"datetimeRebaseMode", "LEGACY"}, {"int96RebaseMode", "LEGACY"}}, request);
  if (input.choices.schedule < 192) {
    ReadFile(request, InPieces(input));
  } else {
    ReadFiltered(request, Pick(input.choices.schema, {"id % 5 = 1", "id > 9", "id = 2070", "id IS NULL"}));
  }
}

size_t ParquetFooterBytes(std::string_view file) {
  constexpr size_t kEndingBytes = 8;  // The footer's size, and "PAR1".
  uint32_t size = 0;
  if (file.size() >= kEndingBytes) std::memcpy(&size, file.data() + file.size() - kEndingBytes, sizeof(size));
  return size + kEndingBytes;
}

/// The last byte is the size of the postscript, which starts with the tag and the varint of the footer's size.
size_t OrcFooterBytes(std::string_view file) {
  const size_t ending = file.empty() ? 0 : 1 + static_cast<uint8_t>(file.back());
  if (ending < 3 || ending > file.size()) return file.size();
  const auto low = static_cast<uint8_t>(file[file.size() - ending + 1]);
  const auto high = static_cast<uint8_t>(file[file.size() - ending + 2]);
  return ending + (low < 128 ? low : (low - 128) + (128 * high));
}

size_t FooterBytes(std::string_view file) { return IsOrc(file) ? OrcFooterBytes(file) : ParquetFooterBytes(file); }

constexpr Target kTargets[] = {
    {"avro", FuzzAvro}, {"csv", FuzzCsv}, {"json", FuzzJson}, {"xml", FuzzXml}, {"columnar", FuzzColumnar, FooterBytes},
};

}  // namespace

const Target& FindTarget(std::string_view name) {
  const Target* const found = std::ranges::find(kTargets, name, &Target::name);
  if (found == std::end(kTargets)) Abort("name a format, as in --target=csv");
  return *found;
}

}  // namespace firesteel::core::fuzz
