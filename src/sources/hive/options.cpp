#include "sources/hive/options.h"

#include <algorithm>
#include <array>
#include <utility>

#include "formats/json/decoder.h"
#include "formats/numbers.h"
#include "sources/file_table.h"

namespace firesteel::core::hive_files {
namespace {

constexpr auto kStorageKeys = std::to_array<std::string_view>({"fileFormat", "serde", "inputFormat", "outputFormat"});

/// In lower case, and without its package.
std::string ClassIn(const OptionMap& options, std::string_view key, std::string_view otherwise = "") {
  const std::string name = options.Find(key).value_or(std::string(otherwise));
  return AsciiLower(name.substr(name.rfind('.') + 1));
}

Serde SerdeOf(const OptionMap& options) {
  const std::string name = ClassIn(options, "serde", "LazySimpleSerDe");
  if (name == "lazysimpleserde") return Serde::kDelimited;
  if (name == "opencsvserde") return Serde::kOpenCsv;
  if (name == "jsonserde") return Serde::kJson;
  Fail(kUnsupportedFeature,
       "There is no JVM to run the SerDe {}. LazySimpleSerDe, OpenCSVSerde, JsonSerDe and those of Parquet, ORC and "
       "Avro "
       "are built in.",
       *options.Find("serde"));
}

void CheckIsText(const OptionMap& options) {
  for (const auto& [key, usual] : {std::pair("fileFormat", "textfile"), std::pair("inputFormat", "textinputformat")}) {
    if (ClassIn(options, key, usual) == usual) continue;
    Fail(kUnsupportedFeature, "Hive's {} is not supported. Use STORED AS TEXTFILE, PARQUET, ORC or AVRO.",
         *options.Find(key));
  }
}

char FirstByte(std::string_view key, std::string_view text) {
  if (text.empty() || static_cast<unsigned char>(text.front()) >= 0x80U) FailInvalidOption(key, text, "ASCII text");
  return text.front();
}

/// The first of `keys` that is set. As in Hive, a small number stands for the byte with that value.
std::optional<char> FindDelimiter(const OptionMap& options, std::initializer_list<std::string_view> keys) {
  for (const std::string_view key : keys) {
    const std::optional<std::string> text = options.Find(key);
    if (!text.has_value() || text->empty()) continue;
    const std::optional<int64_t> number = ParseInteger(*text);
    if (!number.has_value() || !std::in_range<int8_t>(*number)) return FirstByte(key, *text);
    if (*number < 0) FailInvalidOption(key, *text, "an ASCII character");
    return static_cast<char>(*number);
  }
  return std::nullopt;
}

void ReadDelimited(const OptionMap& options, TextOptions& text) {
  text.separators = {FindDelimiter(options, {"field.delim", "fieldDelim", "serialization.format"}).value_or('\1'),
                     FindDelimiter(options, {"colelction.delim", "collection.delim", "collectionDelim"}).value_or('\2'),
                     FindDelimiter(options, {"mapkey.delim", "mapkeyDelim"}).value_or('\3')};
  text.separators += "\4\5\6\7\b";
  text.escape = FindDelimiter(options, {"escape.delim", "escapeDelim"});
  text.null_text = options.Find("serialization.null.format").value_or("\\N");
  text.last_takes_rest = options.FindBoolean("serialization.last.column.takes.rest").value_or(false);
}

void ReadOpenCsv(const OptionMap& options, TextOptions& text) {
  const auto find = [&](std::string_view key, const char* usual) {
    return FirstByte(key, options.Find(key).value_or(usual));
  };
  text.separators = {find("separatorChar", ",")};
  text.quote = find("quoteChar", "\"");
  // To this SerDe, a double quote as the escape means that none is given.
  text.escape = find("escapeChar", "\"") == '"' ? '\\' : find("escapeChar", "");
}

/// Whether values of `type` can be written with the separators from `level` on.
bool CanDelimit(const DataType& type, size_t level, size_t levels) {
  const auto fits = [&](const DataType& part, size_t used) {
    return level + used <= levels && CanDelimit(part, level + used, levels);
  };
  switch (type.id()) {
    case TypeId::kArray:
      return fits(type.element(), 1);
    case TypeId::kMap:
      return !type.key().IsNested() && fits(type.key(), 2) && fits(type.value(), 2);
    case TypeId::kStruct:
      return std::ranges::all_of(type.fields(), [&](const Field& field) { return fits(field.type, 1); });
    case TypeId::kNull:
    case TypeId::kBoolean:
    case TypeId::kString:
    case TypeId::kBinary:
    case TypeId::kDate:
    case TypeId::kTimestamp:
    case TypeId::kTimestampNtz:
      return true;
    default:
      return type.IsNumeric();
  }
}

}  // namespace

TextOptions ParseTextOptions(const std::vector<Option>& given) {
  const OptionMap options(given);
  CheckIsText(options);
  options.Refuse("skip.footer.line.count", "0");
  options.Refuse("timestamp.formats");
  options.Refuse("line.delim", "\n");
  options.Refuse("lineDelim", "\n");
  for (const Option& option : given) {
    if (option.key.starts_with("mapping.")) options.Refuse(option.key);
  }
  const bool is_lenient = options.FindBoolean("ignore.malformed.json").value_or(false);
  TextOptions text{.serde = SerdeOf(options),
                   .mode = FindParseMode(options).value_or(is_lenient ? ParseMode::kPermissive : ParseMode::kFailFast),
                   .header_lines = options.FindCount("skip.header.line.count").value_or(0)};
  if (text.serde == Serde::kDelimited) ReadDelimited(options, text);
  if (text.serde == Serde::kOpenCsv) ReadOpenCsv(options, text);
  return text;
}

void CheckColumns(const Schema& schema, const TextOptions& options) {
  for (const Field& column : schema) {
    const bool fits = options.serde == Serde::kDelimited ? CanDelimit(column.type, 1, options.separators.size())
                      : options.serde == Serde::kJson    ? HasOnlyStringKeys(column.type)
                                                         : column.type.Is(TypeId::kString);
    if (!fits) FailUnsupportedColumn("Hive text", column);
  }
}

void UseOwnFormat(std::string& format, std::vector<Option>& options) {
  if (!EqualsIgnoreCase(format, "hive")) return;
  const OptionMap given(options);
  for (const std::string_view own : {"parquet", "orc", "avro"}) {
    const bool is_named = ClassIn(given, "fileFormat") == own || ClassIn(given, "serde").starts_with(own) ||
                          ClassIn(given, "inputFormat").contains(own);
    if (!is_named) continue;
    format = own;
    std::erase_if(options, [](const Option& option) {
      return std::ranges::any_of(kStorageKeys, [&](std::string_view key) { return EqualsIgnoreCase(key, option.key); });
    });
  }
}

bool HasOnlyStrings(const std::string& format, const std::vector<Option>& options) {
  return EqualsIgnoreCase(format, "hive") && SerdeOf(OptionMap(options)) == Serde::kOpenCsv;
}

}  // namespace firesteel::core::hive_files
