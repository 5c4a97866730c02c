#include "sources/csv/column_parser.h"
#include "sources/csv/inference.h"
#include "sources/csv/scan.h"
#include "sources/file_table.h"

namespace firesteel::core::csv {
namespace {

constexpr ErrorClass kInvalidCorruptColumn{"INVALID_CORRUPT_RECORD_TYPE", "42804", ErrorKind::kAnalysis};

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

void CheckSchema(const Schema& schema, const ReadOptions& options) {
  for (const Field& field : schema) {
    if (!IsCsvType(field.type)) FailUnsupportedColumn("CSV", field);
    if (field.name == options.corrupt_column && !field.type.Is(TypeId::kString)) {
      Fail(kInvalidCorruptColumn, "The corrupt-record column {} must be a STRING, not {}.", QuoteName(field.name),
           field.type.ToSql());
    }
  }
}

void InspectCsv(FileRead& read, bool has_schema, QueryContext& context) {
  read.options = WithReadDefaults(read.options, context.settings());
  const ReadOptions options = ParseReadOptions(OptionMap(read.options), read.schema, context.settings());
  CheckSchema(read.schema, options);
  const FileHead head = ReadFirstHead(read, options, context);
  read.bytes_per_record = head.bytes_per_record;
  if (!has_schema) read.schema = InferSchema(read, head, options, context);
}

const FileFormat kCsv("csv", InspectCsv, OpenScan);
const FileFormat kOldName("com.databricks.spark.csv", InspectCsv, OpenScan);

}  // namespace
}  // namespace firesteel::core::csv
