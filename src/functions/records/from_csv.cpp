// from_csv and schema_of_csv.
#include <limits>

#include "formats/csv/column_parser.h"
#include "formats/csv/type_rules.h"
#include "formats/text_output.h"
#include "functions/call_printers.h"
#include "functions/records/arguments.h"
#include "functions/registry.h"

namespace firesteel::core::csv {
namespace {

constexpr ErrorClass kNotACsvType{"UNSUPPORTED_DATATYPE", "0A000", ErrorKind::kUnsupported};

/// A function's text is one record, whatever line breaks it holds. Like Spark, this ends lines with a non-character.
constexpr std::string_view kNoLineSeparator = "\uFFFF";

ReadOptions FunctionOptions(const BindRequest& request, size_t index, const Schema& schema) {
  OptionMap options = ExpectOptions(request, index);
  if (!options.Find("escape")) options.Set("escape", "\\");
  options.Set("lineSep", kNoLineSeparator);
  options.Set("multiLine", "true");
  ReadOptions read = ParseReadOptions(options, schema, request.settings);
  read.mode = ExpectFunctionMode(request, options);
  return read;
}

bool ReadRecord(CsvRecordParser& parser, std::string_view text) {
  return !text.empty() && parser.Parse(text, /*ends_input=*/true) == CsvRecordParser::Outcome::kRecord;
}

/// What a field of the last record stands for. Nothing for NULL.
std::optional<std::string_view> FieldText(const CsvRecordParser& parser, size_t index, const ReadOptions& options) {
  std::string_view text = parser.field(index);
  if (text.empty()) {
    if (!parser.is_quoted(index)) return std::nullopt;
    text = options.empty_value;
  }
  return text == options.null_value ? std::nullopt : std::optional(text);
}

/// The fields of a batch of records, laid out as a file's are.
class FieldTable {
 public:
  FieldTable(size_t columns, size_t rows) : rows_(rows), fences_(2 * columns * rows), nulls_(columns * rows) {
    char* start = text_.Reserve(MemoryBudget::kPadding);
    text_.Commit(std::fill_n(start, MemoryBudget::kPadding, '\0'));
  }

  void Set(size_t column, size_t row, std::optional<std::string_view> field) {
    const size_t cell = (column * rows_) + row;
    nulls_[cell] = field ? 0 : 1;
    fences_[2 * cell] = static_cast<uint32_t>(text_.size() - 1);
    text_.Append(field.value_or(""));
    fences_[(2 * cell) + 1] = static_cast<uint32_t>(text_.size());
    text_.Append('\n');
    if (text_.size() > std::numeric_limits<int32_t>::max()) {
      Fail(kUnsupportedFeature, "from_csv reads at most 2 GB of text in one batch of rows.");
    }
  }

  FieldColumn Column(size_t column) const {
    return {.text = &text_.buffer(),
            .fences = fences_.data() + (2 * column * rows_),
            .size = rows_,
            .nulls = nulls_.data() + (column * rows_)};
  }

 private:
  size_t rows_;
  TextOutput text_;
  BudgetVector<uint32_t> fences_;
  BudgetVector<uint8_t> nulls_;
};

class CsvToStructs {
 public:
  CsvToStructs(const DataType& type, const ReadOptions& options)
      : type_(type),
        options_(options),
        parser_(options.dialect),
        corrupt_column_(FindCorruptColumn(type.fields(), options.corrupt_column)),
        width_(type.fields().size() - (corrupt_column_ ? 1 : 0)) {}

  Vector operator()(const KernelInput& input) {
    if (input.rows == 0) return Vector::Null(type_, 0);
    const Vector texts = input.arguments[0].Flatten();
    RowList misfits;
    const FieldTable table = Split(texts, misfits);
    std::vector<Vector> fields;
    for (size_t index = 0, column = 0; index < type_.fields().size(); ++index) {
      if (index == corrupt_column_) continue;
      fields.push_back(ParseColumn(table.Column(column++), type_.fields()[index].type, options_, misfits));
    }
    if (options_.mode == ParseMode::kFailFast && !misfits.empty()) {
      FailMalformedRecord(texts.values<StringRef>()[std::ranges::min(misfits)].view());
    }
    if (corrupt_column_) {
      fields.insert(fields.begin() + static_cast<ptrdiff_t>(*corrupt_column_),
                    CorruptRecords(texts, misfits).WithType(type_.fields()[*corrupt_column_].type));
    }
    return Vector::Struct(type_, input.rows, texts.null_buffer(), std::move(fields));
  }

 private:
  FieldTable Split(const Vector& flat, RowList& misfits) {
    const VectorReader<StringRef> texts(flat);
    FieldTable table(width_, flat.size());
    for (uint32_t row = 0; row < flat.size(); ++row) {
      const size_t count = !texts.IsNull(row) && ReadRecord(parser_, texts[row].view()) ? parser_.field_count() : 0;
      if (count != width_ && !texts.IsNull(row)) misfits.push_back(row);
      for (size_t column = 0; column < width_; ++column) {
        table.Set(column, row, column < count ? FieldText(parser_, column, options_) : std::nullopt);
      }
    }
    return table;
  }

  DataType type_;
  ReadOptions options_;
  CsvRecordParser parser_;
  std::optional<size_t> corrupt_column_;
  size_t width_;
};

ScalarBinding BindFromCsv(const BindRequest& request) {
  const DataType type = ExpectSchemaText(request, 1);
  const ReadOptions options = FunctionOptions(request, 2, {type.fields().begin(), type.fields().end()});
  for (const Field& field : type.fields()) {
    if (IsCsvType(field.type) || field.type.Is(TypeId::kCalendarInterval)) continue;
    Fail(kNotACsvType, "from_csv cannot read a field as {}.", field.type.ToSql());
  }
  return {.signature = {WithTextFirst(request), type, request.arguments[0].nullable},
          .kernel = CsvToStructs(type, options)};
}

ScalarBinding BindSchemaOfCsv(const BindRequest& request) {
  const ReadOptions options = FunctionOptions(request, 1, {});
  const std::string sample = ExpectSample(request);
  CsvRecordParser parser(options.dialect);
  if (!ReadRecord(parser, sample)) Fail(kMalformedRecord, "schema_of_csv needs a record, but was given '{}'.", sample);
  const TypeRules rules(options);
  Schema columns;
  for (size_t index = 0; index < parser.field_count(); ++index) {
    const std::string_view text = FieldText(parser, index, options).value_or("");
    columns.push_back({Format("_c{}", index), text.empty() ? TypeId::kString : rules.TypeOf(text)});
  }
  return BindConstantText(DataType::Struct(std::move(columns)).ToSql());
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"from_csv"},
                       .summary = "from_csv(text, schema[, options]) reads one CSV record as a struct.",
                       .example = "SELECT from_csv('7,\"a,b\"', 'n INT, s STRING').s",
                       .result = "a,b",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintAs("from_csv({0})"),
                       .body = ScalarFunction{BindFromCsv}});
  functions.push_back({.names = {"schema_of_csv"},
                       .summary = "schema_of_csv(text[, options]) is the schema that fits a constant CSV record.",
                       .example = "SELECT schema_of_csv('7,true')",
                       .result = "STRUCT<_c0: INT, _c1: BOOLEAN>",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintAs("schema_of_csv({0})"),
                       .body = ScalarFunction{BindSchemaOfCsv}});
}

const FunctionFamily kFromCsv{"CSV", Declare};

}  // namespace
}  // namespace firesteel::core::csv
