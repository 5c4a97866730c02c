#include <array>

#include "formats/csv/column_parser.h"
#include "sources/csv/inference.h"
#include "sources/csv/scan.h"
#include "sources/file_defaults.h"
#include "sources/file_table.h"
#include "sources/text_file.h"

namespace firesteel::core::csv {
namespace {

/// `options`, with Spark's defaults filled in if the session asks for them.
std::vector<Option> WithReadDefaults(const std::vector<Option>& options, const Settings& settings) {
  // `delimiter` and `charset` give way to their other names, so a user's value wins under either.
  static const auto kSparkDefaults = std::to_array<Option>({{"delimiter", ","},
                                                            {"escape", "\\"},
                                                            {"multiLine", "false"},
                                                            {"mode", "PERMISSIVE"},
                                                            {"enforceSchema", "true"},
                                                            {"charset", "UTF-8"},
                                                            {"skipRows", "0"},
                                                            {"skipBlankRows", "false"},
                                                            {"dropEmptyColumns", "false"}});
  return WithFileDefaults(options, kSparkDefaults, settings);
}

/// The head of the first file that has a record.
FileHead ReadFirstHead(const FileRead& read, const ReadOptions& options, const QueryContext& context) {
  const std::vector<std::string> columns = FieldNames(read.schema, options);
  for (const ListedFile& file : read.files) {
    FileHead head = ReadFileHead(TextFile(file, options.encoding, context), options, columns, context);
    if (!head.names.empty()) return head;
  }
  return {};
}

Schema InferSchema(const FileRead& read, const FileHead& head, const ReadOptions& options, QueryContext& context) {
  if (read.files.empty()) FailNothingToInferFrom("CSV");
  const std::vector<std::string> names = ColumnNames(head, options);
  std::vector<DataType> types(names.size(), TypeId::kString);
  if (options.infers_types && !names.empty()) {
    context.ExpectWork(TotalBytes(read.files));
    FileSet files(read.files, options, names, read.bytes_per_record, context);
    types = InferTypes(files, names.size(), context);
  }
  Schema schema;
  for (size_t column = 0; column < names.size(); ++column) schema.push_back({names[column], types[column]});
  return schema;
}

void CheckSchema(const Schema& schema) {
  for (const Field& field : schema) {
    if (!IsCsvType(field.type)) FailUnsupportedColumn("CSV", field);
  }
}

void InspectCsv(FileRead& read, bool has_schema, QueryContext& context) {
  read.options = WithReadDefaults(read.options, context.settings());
  const ReadOptions options = ParseReadOptions(OptionMap(read.options), read.schema, context.settings());
  CheckEncoding(options.encoding);
  CheckSchema(read.schema);
  const FileHead head = ReadFirstHead(read, options, context);
  read.bytes_per_record = head.bytes_per_record;
  if (!has_schema) read.schema = InferSchema(read, head, options, context);
}

const FileFormat kCsv("csv", InspectCsv, OpenScan);

}  // namespace
}  // namespace firesteel::core::csv
