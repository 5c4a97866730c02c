// from_xml, schema_of_xml and to_xml.
#include <functional>
#include <memory>

#include "formats/json/inference.h"
#include "formats/xml/inference.h"
#include "formats/xml/record_reader.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/records/arguments.h"
#include "functions/registry.h"
#include "functions/strings/binary_parsing.h"
#include "functions/xml/record_writer.h"

namespace firesteel::core::xml {
namespace {

constexpr ErrorClass kNotAnXmlSchema{"DATATYPE_MISMATCH.INVALID_XML_SCHEMA", "42K09", ErrorKind::kAnalysis};

ReadOptions FunctionOptions(const BindRequest& request, size_t index) {
  const OptionMap options = ExpectOptions(request, index);
  return ParseReadOptions(options, ExpectFunctionMode(request, options), request.settings);
}

ScalarBinding BindFromXml(const BindRequest& request) {
  const DataType type = ExpectTypeText(request, 1);
  const bool is_variant = type.Is(TypeId::kVariant);
  if (!type.Is(TypeId::kStruct) && !is_variant) {
    Fail(kNotAnXmlSchema, "from_xml needs a list of columns or VARIANT, not {}.", type.ToSql());
  }
  const ReadOptions options = FunctionOptions(request, 2);
  const auto parse_binary = std::bind_back(ParseBinary, SessionBinaryStyle(request.settings));
  const auto kernel = [type, reader = std::make_shared<RecordReader>(type, options, parse_binary),
                       fails_fast =
                           is_variant || options.values.mode == ParseMode::kFailFast](const KernelInput& input) {
    const VectorReader<StringRef> texts(input.arguments[0]);
    return BuildRows(input, type, [&](size_t row, VectorBuilder& results) {
      if (!reader->Read(texts[row].view(), results) && fails_fast) FailMalformedRecord(texts[row].view());
    });
  };
  return {.signature = {WithTextFirst(request), type}, .kernel = kernel};
}

ScalarBinding BindSchemaOfXml(const BindRequest& request) {
  const ReadOptions options = FunctionOptions(request, 1);
  const std::string sample = ExpectSample(request);
  const std::optional<DataType> type = InferRecordType(sample, options);
  if (!type && options.values.mode == ParseMode::kFailFast) FailMalformedRecord(sample);
  const DataType found = type.value_or(DataType::Struct({{options.corrupt_column, TypeId::kString}}));
  return BindConstantText(SettleInferredType(found, /*drops_nulls=*/false).value_or(DataType::Struct({})).ToSql());
}

ScalarBinding BindToXml(const BindRequest& request) {
  const RecordWriter writer(ExpectOptions(request, 1), request.settings);
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kStruct) && !type.Is(TypeId::kVariant)) FailArgumentType(request, 0, "STRUCT or VARIANT");
  // Spark ends a record with a line break only when it does not indent.
  return {.signature = {{}, TypeId::kString}, .kernel = [writer](const KernelInput& input) {
            return writer.Write(input.arguments[0], writer.indents() ? "" : "\n");
          }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"from_xml"},
                       .summary = "from_xml(text, schema[, options]) reads an XML element as a struct or a VARIANT.",
                       .example = "SELECT from_xml('<r id=\"7\"><n>1</n><n>2</n></r>', '_id INT, n ARRAY<INT>')",
                       .result = "{7, [1, 2]}",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintAs("from_xml({0})"),
                       .body = ScalarFunction{BindFromXml}});
  functions.push_back({.names = {"schema_of_xml"},
                       .summary = "schema_of_xml(text[, options]) is the schema that fits a constant XML element.",
                       .example = "SELECT schema_of_xml('<r id=\"7\"><n>1.5</n></r>')",
                       .result = "STRUCT<_id: BIGINT, n: DOUBLE>",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintAs("schema_of_xml({0})"),
                       .body = ScalarFunction{BindSchemaOfXml}});
  functions.push_back({.names = {"to_xml"},
                       .summary = "to_xml(struct[, options]) writes a struct or a VARIANT as an XML element.",
                       .example = "SELECT to_xml(named_struct('_id', 7, '_VALUE', 'a'))",
                       .result = "<ROW id=\"7\">a</ROW>",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintAs("to_xml({0})"),
                       .body = ScalarFunction{BindToXml}});
}

const FunctionFamily kXmlRecords{"XML", Declare};

}  // namespace
}  // namespace firesteel::core::xml
