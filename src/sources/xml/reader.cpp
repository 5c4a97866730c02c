// Reads the format `xml`: a row for each element named rowTag.
#include <algorithm>
#include <functional>

#include "formats/xml/inference.h"
#include "formats/xml/record_reader.h"
#include "functions/strings/binary_parsing.h"
#include "sources/record_scan.h"
#include "sources/xml/row_finder.h"

namespace firesteel::core::xml {
namespace {

struct FileOptions {
  RecordOptions records;
  ReadOptions xml;
  RecordReader::BinaryParser parse_binary;
};

std::optional<std::string> DeclaredEncoding(std::string_view start) {
  if (!start.starts_with("<?xml")) return MarkedEncoding(start);
  pugi::xml_document declaration;
  declaration.load_buffer(start.data(), std::min(start.find('>'), start.size() - 1) + 1,
                          pugi::parse_declaration | pugi::parse_fragment, pugi::encoding_utf8);
  const std::string name = AsciiLower(declaration.first_child().attribute("encoding").value());
  // Some programs declare UTF-16 in any encoding, but then this text could not have been read.
  return name.empty() || name.starts_with("utf-16") ? std::nullopt : std::optional(name);
}

FileOptions ParseOptions(const FileRead& read, const Settings& settings) {
  const OptionMap options(read.options);
  const ReadOptions xml = ParseReadOptions(options, RecordMode(options, read.schema, settings), settings);
  LineOptions lines = ParseLineOptions(options, /*is_whole_file=*/false);
  lines.requires_utf8 = true;  // Other bytes are not well-formed XML, in any mode.
  if (!options.Find("encoding", "charset")) lines.stated_encoding = DeclaredEncoding;
  lines.splitter = RowFinder(RequireRowTag(options), xml.ignores_namespaces);
  return {.records = {.lines = lines, .mode = xml.values.mode, .corrupt_column = xml.corrupt_column},
          .xml = xml,
          .parse_binary = std::bind_back(ParseBinary, SessionBinaryStyle(settings))};
}

std::optional<Misfit> ExplainMalformed(std::string_view record) {
  Document document;
  const std::optional<std::string_view> fault = document.Parse(record, Document::Use::kRecord);
  if (!fault) return std::nullopt;
  return Misfit{Format("the XML is cut short or not well-formed ({})", *fault), "Correct it"};
}

class Decoder final : public RecordDecoder {
 public:
  Decoder(const FileOptions& options, const Schema& fields)
      : options_(options), type_(DataType::Struct(fields)), reader_(type_, options.xml, options.parse_binary) {}

  DecodedRecords Decode(std::span<const std::string_view> records) override {
    DecodedRecords decoded;
    VectorBuilder rows(type_, records.size());
    for (uint32_t record = 0; record < records.size(); ++record) {
      if (!reader_.Read(records[record], rows)) decoded.misfits.push_back(record);
      decoded.record_of_row.push_back(record);
    }
    const Vector structs = rows.Finish();
    for (size_t index = 0; index < type_.fields().size(); ++index) decoded.columns.push_back(structs.child(index));
    return decoded;
  }

  Misfit Explain(std::string_view record) override {
    if (const std::optional<Misfit> malformed = ExplainMalformed(record)) return *malformed;
    const std::string remedy = "Give the column a type that holds it, such as STRING";
    for (const Field& field : type_.fields()) {
      if (Decoder(options_, {field}).Decode({&record, 1}).misfits.empty()) continue;
      return {Format("the value of {} is not a valid {}", QuoteName(field.name), field.type.ToSql()), remedy};
    }
    return {"the record does not fit the schema", remedy};
  }

 private:
  FileOptions options_;
  DataType type_;
  RecordReader reader_;
};

class Typer final : public RecordTyper {
 public:
  explicit Typer(const ReadOptions& options) : options_(options) {}

  std::optional<Misfit> Add(std::string_view record) override {
    const std::optional<DataType> type = InferRecordType(record, options_);
    if (!type) return ExplainMalformed(record);
    Widen(*type);
    return std::nullopt;
  }

  void Widen(const DataType& other) override {
    if (other != type_) type_ = UniteTypes(type_, other, options_);
  }

  const DataType& type() const override { return type_; }

 private:
  const ReadOptions& options_;
  DataType type_ = DataType::Struct({});
};

void InspectXml(FileRead& read, bool has_schema, QueryContext& context) {
  ApplyRecordDefaults(read, context.settings());
  const FileOptions options = ParseOptions(read, context.settings());
  if (!has_schema) {
    if (read.files.empty()) FailNothingToInferFrom("XML");
    const auto new_typer = [&] { return std::make_unique<Typer>(options.xml); };
    InferRecordSchema(read, options.records, /*drops_null_fields=*/false, new_typer, context);
  }
  const Decoder checks_types(options, read.schema);
  EstimateRecordBytes(read, options.records.lines, context.settings());
}

std::unique_ptr<FileSource> ScanXml(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context) {
  const FileOptions options = ParseOptions(read, context.settings());
  const auto new_decoder = [options](const Schema& fields) { return std::make_unique<Decoder>(options, fields); };
  return ScanRecords(read, ordinals, options.records, new_decoder, context);
}

const FileFormat kReading("xml", InspectXml, ScanXml);

}  // namespace
}  // namespace firesteel::core::xml
