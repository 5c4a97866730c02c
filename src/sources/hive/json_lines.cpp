// JsonSerDe: JSON lines in which the case of a field's name does not count.
#include <algorithm>

#include "column/nested.h"
#include "formats/json/decoder.h"
#include "functions/json/spark_style.h"
#include "sources/hive/serdes.h"

namespace firesteel::core::hive_files {
namespace {

/// The place of the quote that ends the string at `begin`, or the size of the text.
size_t EndOfString(std::string_view text, size_t begin) {
  size_t end = begin + 1;
  while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
  return std::min(end, text.size());
}

/// The type of the items of an array or the values of a map. nullptr stands for any type that has no fields.
const DataType* PartOf(const DataType* type) {
  if (type != nullptr && type->Is(TypeId::kArray)) return &type->element();
  return type != nullptr && type->Is(TypeId::kMap) ? &type->value() : nullptr;
}

/// Copies a line, with each key that names a field spelled as `row` spells it. The keys of maps stay as they are.
void AppendRespelled(std::string_view line, const DataType& row, TextOutput& out) {
  BudgetVector<const DataType*> open;
  const DataType* next = &row;
  bool is_key = false;
  for (size_t place = 0; place < line.size(); ++place) {
    const char byte = line[place];
    out.Append(byte);
    if (byte == '{' || byte == '[') open.push_back(next);
    if (open.empty()) continue;
    if (byte == '{' || byte == '[' || byte == ',') {
      next = PartOf(open.back());
      is_key = open.back() != nullptr && open.back()->Is(TypeId::kStruct);
    } else if (byte == '}' || byte == ']') {
      open.pop_back();
      is_key = false;
    } else if (byte == '"') {
      const size_t end = EndOfString(line, place);
      std::string_view text = line.substr(place + 1, end - place - 1);
      for (const Field& field : std::exchange(is_key, false) ? open.back()->fields() : std::span<const Field>()) {
        if (!EqualsIgnoreCase(field.name, text)) continue;
        text = field.name;
        next = &field.type;
      }
      out.Append(text);
      out.Append(line.substr(end, 1));
      place = end;
    }
  }
}

}  // namespace

DecodedLines DecodeJsonLines(std::span<const std::string_view> lines, const WantedColumns& wanted) {
  Schema fields;
  for (const size_t ordinal : wanted.ordinals) fields.push_back(wanted.schema[ordinal]);
  const DataType type = DataType::Struct(std::move(fields));
  const VectorReader<StringRef> texts(
      WriteEachRow(lines.size(), [&](size_t row, TextOutput& out) { AppendRespelled(lines[row], type, out); }));

  const JsonReadOptions options = ParseJsonReadOptions({}, ParseMode::kPermissive, wanted.settings);
  JsonTape tape(options.dialect);
  BudgetVector<size_t> roots;
  for (size_t row = 0; row < lines.size(); ++row) roots.push_back(tape.Add(texts[row].view()));
  BudgetVector<const JsonNode*> documents;
  for (const size_t root : roots) documents.push_back(&tape[root]);
  const DecodedJson json = DecodeJson(documents, type, options);

  DecodedLines decoded{.misfits = {json.misfits.begin(), json.misfits.end()},
                       .cause = "it is not JSON, or a value is not of its column's type"};
  for (size_t index = 0; index < wanted.ordinals.size(); ++index) {
    decoded.columns.push_back(StructField(json.values, index));
  }
  return decoded;
}

Vector EncodeJsonLines(const Vector& rows, const Settings& settings) {
  OptionMap options;
  options.Set("ignoreNullFields", "false");
  for (const char* key : {"timestampFormat", "timestampNTZFormat"}) options.Set(key, "yyyy-MM-dd HH:mm:ss.SSSSSS");
  JsonEncoder encoder(rows.type(), SparkJsonStyle(options, settings));
  encoder.Load(rows);
  return WriteEachRow(rows.size(), [&](size_t row, TextOutput& out) { encoder.Append(row, out); });
}

}  // namespace firesteel::core::hive_files
