// Reads the format `json`: a record on each line, or one in each file.
#include <algorithm>
#include <bit>

#include "formats/json/grid_decoder.h"
#include "formats/json/writing.h"
#include "sources/json/typer.h"

namespace firesteel::core::json {
namespace {

const Setting<bool> kKeepsSpelling{"spark.sql.json.enableExactStringParsing", "true"};

/// Turns off the quick path, so that tests can compare it with the parser.
const Setting<bool> kTestOnlyParser{"spark.firesteel.test.scalarJson", "false"};

constexpr std::string_view kVariantOption = "singleVariantColumn";

struct FileOptions {
  RecordOptions records;
  JsonReadOptions json;
  std::optional<std::string> variant_column;
  bool keeps_spelling = true;  ///< Of a value that is read as a STRING.
  bool tries_grid = true;
};

FileOptions ParseOptions(const FileRead& read, const Settings& settings) {
  const OptionMap options(read.options);
  std::vector<Option> of_values = read.options;
  std::erase_if(of_values, [](const Option& option) { return EqualsIgnoreCase(option.key, kVariantOption); });
  const JsonReadOptions json =
      ParseJsonReadOptions(OptionMap(of_values), RecordMode(options, read.schema, settings), settings);
  const bool has_encoding = options.Find("encoding", "charset").has_value();
  LineOptions lines = ParseLineOptions(options, options.FindBoolean("multiLine").value_or(false));
  if (lines.is_whole_file && !has_encoding) lines.stated_encoding = MarkedEncoding;
  return {.records = {.lines = lines, .mode = json.mode, .corrupt_column = json.corrupt_column},
          .json = json,
          .variant_column = options.Find(kVariantOption),
          .keeps_spelling = settings.Get(kKeepsSpelling) && !has_encoding,
          .tries_grid = !lines.is_whole_file && !options.Find(kVariantOption) && !settings.Get(kTestOnlyParser)};
}

class Decoder final : public RecordDecoder {
 public:
  Decoder(const FileOptions& options, const Schema& fields)
      : options_(options),
        type_(options.variant_column ? TypeId::kVariant : DataType::Struct(fields)),
        column_count_(fields.size()),
        tape_(options.json.dialect, options.keeps_spelling),
        grid_(fields, options.json.dialect, options.keeps_spelling) {}

  DecodedRecords Decode(std::span<const std::string_view> records) override {
    DecodedRecords decoded;
    Parse(records, decoded);
    const DecodedJson rows = DecodeJson(documents_, type_, options_.json, options_.keeps_spelling ? &tape_ : nullptr);
    for (const uint32_t row : rows.misfits) decoded.misfits.push_back(decoded.record_of_row[row]);
    std::ranges::sort(decoded.misfits);
    for (size_t index = 0; index < column_count_; ++index) {
      decoded.columns.push_back(options_.variant_column ? rows.values : rows.values.child(index));
    }
    return decoded;
  }

  std::optional<DecodedRecords> DecodeUsual(const Lines& lines) override {
    if (!options_.tries_grid || !lines.IsUtf8() || !grid_.Read(lines.window.buffer(), lines.texts)) return std::nullopt;
    DecodedRecords decoded{.record_of_row = grid_.record_of_row()};
    decoded.columns.reserve(column_count_);
    for (const Field& field : type_.fields()) {
      DecodedJson column =
          DecodeGridColumn(grid_, decoded.columns.size(), field.type, options_.json, options_.keeps_spelling);
      for (const uint32_t row : column.misfits) decoded.misfits.push_back(decoded.record_of_row[row]);
      decoded.columns.push_back(std::move(column.values));
    }
    std::ranges::sort(decoded.misfits);
    return decoded;
  }

  Misfit Explain(std::string_view record) override {
    DecodedRecords parsed;
    Parse({&record, 1}, parsed);
    if (!parsed.misfits.empty() && !tape_[0].Is(JsonKind::kMalformed)) {
      return {"more text follows the first JSON value, and would be lost",
              options_.records.lines.is_whole_file ? "Set the option multiLine to false if each line is a record"
                                                   : "Put each record on a line of its own"};
    }
    const DecodedJson rows = DecodeJson(documents_, type_, options_.json);
    const JsonNode& row = *documents_[rows.misfits.front()];
    if (options_.variant_column && !row.Is(JsonKind::kMalformed)) {
      return {"the record repeats a key, or is too large for a VARIANT", "Correct it"};
    }
    return row.Is(JsonKind::kObject) ? ExplainValue(row, type_, "") : ExplainNonRecord(row);
  }

 private:
  /// Sets the documents, one for each row.
  void Parse(std::span<const std::string_view> records, DecodedRecords& decoded) {
    tape_.Clear();
    roots_.clear();
    for (const std::string_view record : records) {
      roots_.push_back(tape_.Add(WithoutByteOrderMark(record)));
      if (tape_.ignored_text() && options_.json.mode == ParseMode::kStrict) {
        decoded.misfits.push_back(static_cast<uint32_t>(roots_.size() - 1));
      }
    }
    documents_.clear();
    decoded.record_of_row.reserve(records.size());
    for (uint32_t record = 0; record < records.size(); ++record) {
      const auto add_row = [&](const JsonNode& document) {
        documents_.push_back(&document);
        decoded.record_of_row.push_back(record);
      };
      const JsonNode& root = tape_[roots_[record]];
      if (IsArrayOfRows(root)) {
        root.ForEachElement(add_row);
      } else if (!root.Is(JsonKind::kBlank)) {
        add_row(root);
      }
    }
  }

  bool IsArrayOfRows(const JsonNode& root) const {
    if (!root.Is(JsonKind::kArray) || options_.variant_column) return false;
    bool all = true;
    root.ForEachElement([&](const JsonNode& element) { all &= element.Is(JsonKind::kObject); });
    return all;
  }

  bool Fits(const JsonNode& value, const DataType& type) const {
    const JsonNode* const document = &value;
    return value.Is(JsonKind::kNull) || DecodeJson({&document, 1}, type, options_.json).misfits.empty();
  }

  /// Follows a value that does not fit down to the member that is at fault.
  Misfit ExplainValue(const JsonNode& value, const DataType& type, const std::string& path) const {
    std::optional<Misfit> inner;
    const auto visit = [&](const JsonNode& part, const DataType& part_type, const std::string& part_path) {
      if (!inner && !Fits(part, part_type)) inner = ExplainValue(part, part_type, part_path);
    };
    if (value.Is(JsonKind::kObject) && type.Is(TypeId::kStruct)) {
      value.ForEachMember([&](std::string_view key, const JsonNode& member) {
        const auto field = std::ranges::find(type.fields(), key, &Field::name);
        if (field != type.fields().end()) visit(member, field->type, path + (path.empty() ? "" : ".") + QuoteName(key));
      });
    } else if (value.Is(JsonKind::kArray) && type.Is(TypeId::kArray)) {
      value.ForEachElement([&](const JsonNode& element) { visit(element, type.element(), path); });
    }
    if (inner) return *inner;
    TextOutput text;
    WriteJsonNode(value, JsonEscaping::kMinimal, text);
    return {Format("{} in {} is not a valid {}", RecordExcerpt(text.view()), path.empty() ? "the record" : path,
                   type.ToSql()),
            type.IsDatetime() ? "Set the option dateFormat or timestampFormat to the file's pattern"
                              : "Give the field a type that holds it, such as STRING"};
  }

  FileOptions options_;
  DataType type_;
  size_t column_count_;
  JsonTape tape_;
  JsonGrid grid_;
  BudgetVector<size_t> roots_;
  BudgetVector<const JsonNode*> documents_;
};

void CheckSchema(const Schema& schema, const FileOptions& options) {
  for (const Field& field : schema) {
    if (!HasOnlyStringKeys(field.type) || field.type.Is(TypeId::kTime)) FailUnsupportedColumn("JSON", field);
    const bool is_the_variant = field.name == options.variant_column && field.type.Is(TypeId::kVariant);
    if (options.variant_column && !is_the_variant && field.name != options.json.corrupt_column) {
      FailInvalidOption(kVariantOption, *options.variant_column, "the schema's only column, and a VARIANT");
    }
  }
}

void InspectJson(FileRead& read, bool has_schema, QueryContext& context) {
  ApplyRecordDefaults(read, context.settings());
  const FileOptions options = ParseOptions(read, context.settings());
  if (has_schema) {
    CheckSchema(read.schema, options);
  } else if (options.variant_column) {
    read.schema = {{*options.variant_column, TypeId::kVariant}};
  } else {
    if (read.files.empty()) FailNothingToInferFrom("JSON");
    InferRecordSchema(
        read, options.records, options.json.drops_null_fields,
        [&] { return NewTyper(options.json, options.tries_grid); }, context);
  }
  EstimateRecordBytes(read, options.records.lines, context.settings());
}

/// Long records need more bytes to fill a batch.
uint64_t MorselBytes(double bytes_per_record) {
  constexpr double kLeastRecords = 256;
  constexpr uint64_t kMostBytes = uint64_t{4} << 20U;
  return std::clamp(std::bit_ceil(static_cast<uint64_t>(bytes_per_record * kLeastRecords)),
                    LineOptions::kUsualMorselBytes, kMostBytes);
}

std::unique_ptr<FileSource> ScanJson(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  FileOptions options = ParseOptions(read, context.settings());
  options.records.lines.morsel_bytes = MorselBytes(read.bytes_per_record);
  const auto new_decoder = [options](const Schema& fields) { return std::make_unique<Decoder>(options, fields); };
  return ScanRecords(read, ordinals, options.records, new_decoder, context);
}

const FileFormat kReading("json", InspectJson, ScanJson);

}  // namespace
}  // namespace firesteel::core::json
