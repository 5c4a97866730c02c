#include "sql/hive_storage.h"

#include "formats/option_map.h"
#include "sql/command_grammar.h"
#include "sql/query_grammar.h"

namespace firesteel::core {
namespace {

void AddTo(std::vector<Option>& options, const std::vector<Option>& more) {
  options.insert(options.end(), more.begin(), more.end());
}

std::vector<Option> ParseFileFormat(Cursor& sql) {
  if (sql.Accept("INPUTFORMAT")) {
    std::string input = ParseString(sql);
    sql.Expect("OUTPUTFORMAT");
    return {{"inputFormat", std::move(input)}, {"outputFormat", ParseString(sql)}};
  }
  if (!IsAnyOf(sql.Peek(), {"TEXTFILE", "PARQUET", "ORC", "AVRO", "SEQUENCEFILE", "RCFILE"})) {
    sql.FailExpecting("TEXTFILE, PARQUET, ORC or AVRO");
  }
  return {{"fileFormat", AsciiLower(sql.Take().text)}};
}

}  // namespace

std::vector<Option> ParseDelimiters(Cursor& sql) {
  std::vector<Option> options;
  const auto accept = [&](Spellings words, const char* key) {
    const bool is_given = sql.Accept(words);
    if (is_given) options.push_back({key, ParseString(sql)});
    return is_given;
  };
  if (accept({"FIELDS", "TERMINATED", "BY"}, "field.delim")) accept({"ESCAPED", "BY"}, "escape.delim");
  accept({"COLLECTION", "ITEMS", "TERMINATED", "BY"}, "colelction.delim");  // Hive spells it so.
  accept({"MAP", "KEYS", "TERMINATED", "BY"}, "mapkey.delim");
  const uint32_t begin = sql.offset();
  if (accept({"LINES", "TERMINATED", "BY"}, "line.delim") && options.back().value != "\n") {
    FailAt(sql.Since(begin), kNotAllowed, "Lines can be terminated only by '\\n'.");
  }
  accept({"NULL", "DEFINED", "AS"}, "serialization.null.format");
  return options;
}

std::vector<Option> ParseSerde(Cursor& sql) {
  std::vector<Option> options{{"serde", ParseString(sql)}};
  if (sql.Accept({"WITH", "SERDEPROPERTIES"})) AddTo(options, ParseOptions(sql));
  return options;
}

bool AcceptHiveStorage(Cursor& sql, std::vector<Option>& options) {
  if (sql.At({"STORED", "BY"})) FailAt(sql.OriginOf(sql.Peek()), kNotAllowed, "STORED BY names a Java class.");
  if (sql.Accept({"STORED", "AS"})) {
    AddTo(options, ParseFileFormat(sql));
  } else if (!sql.Accept({"ROW", "FORMAT"})) {
    return false;
  } else if (sql.Accept("SERDE")) {
    AddTo(options, ParseSerde(sql));
  } else {
    sql.Expect("DELIMITED");
    options.push_back({"serde", "org.apache.hadoop.hive.serde2.lazy.LazySimpleSerDe"});
    AddTo(options, ParseDelimiters(sql));
  }
  return true;
}

void UseHiveStorage(const Origin& origin, const std::vector<Option>& hive_options, std::string& format,
                    std::vector<Option>& options) {
  if (hive_options.empty()) return;
  if (!format.empty()) FailAt(origin, kNotAllowed, "USING cannot stand beside ROW FORMAT or STORED AS.");
  const OptionMap given(hive_options);
  const std::string files = given.Find("fileFormat").value_or("textfile");
  if (given.Find("serde") && (files == "parquet" || files == "orc" || files == "avro")) {
    FailAt(origin, kNotAllowed, "STORED AS {} takes no ROW FORMAT.", AsciiUpper(files));
  }
  format = "hive";
  AddTo(options, hive_options);
}

}  // namespace firesteel::core
