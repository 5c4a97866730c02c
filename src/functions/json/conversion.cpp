// from_json, to_json and schema_of_json.
#include "formats/json/decoder.h"
#include "formats/json/inference.h"
#include "functions/call_printers.h"
#include "functions/json/spark_style.h"
#include "functions/records/arguments.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kInvalidSchema{"DATATYPE_MISMATCH.INVALID_JSON_SCHEMA", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidKeyType{"DATATYPE_MISMATCH.INVALID_JSON_MAP_KEY_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kArrayForStruct{"MALFORMED_RECORD_IN_PARSING.CANNOT_PARSE_JSON_ARRAYS_AS_STRUCTS", "22023",
                                     ErrorKind::kRuntime};

void CheckRootType(const BindRequest& request, const DataType& type) {
  if (type.IsNested() || type.Is(TypeId::kVariant)) return;
  Fail(kInvalidSchema, "{} needs a STRUCT, an ARRAY, a MAP or a VARIANT, not {}.", QuoteName(request.name),
       type.ToSql());
}

class FromJson {
 public:
  FromJson(const DataType& type, const JsonReadOptions& options)
      : type_(type),
        options_(options),
        tape_(options.dialect),
        corrupt_column_(type.Is(TypeId::kStruct) ? FindCorruptColumn(type.fields(), options.corrupt_column)
                                                 : std::nullopt) {}

  Vector operator()(const KernelInput& input) {
    const Vector texts = input.arguments[0].Flatten();
    const BudgetVector<const JsonNode*> documents = Parse(texts);
    DecodedJson decoded = DecodeJson(documents, type_, options_);
    if (decoded.misfits.empty()) return std::move(decoded.values);
    if (options_.mode == ParseMode::kFailFast) {
      const size_t row = decoded.misfits.front();
      const bool is_array_for_struct = type_.Is(TypeId::kStruct) && documents[row]->Is(JsonKind::kArray);
      FailMalformedRecord(texts.values<StringRef>()[row].view(),
                          is_array_for_struct ? kArrayForStruct : kMalformedRecord);
    }
    if (!corrupt_column_) return std::move(decoded.values);
    std::vector<Vector> fields(type_.fields().size());
    for (size_t index = 0; index < fields.size(); ++index) fields[index] = decoded.values.child(index);
    fields[*corrupt_column_] = CorruptRecords(texts, decoded.misfits).WithType(fields[*corrupt_column_].type());
    return Vector::Struct(type_, input.rows, decoded.values.null_buffer(), std::move(fields));
  }

 private:
  BudgetVector<const JsonNode*> Parse(const Vector& flat) {
    const VectorReader<StringRef> texts(flat);
    BudgetVector<size_t> roots(flat.size());
    tape_.Clear();
    for (size_t row = 0; row < roots.size(); ++row) roots[row] = tape_.Add(texts.IsNull(row) ? "" : texts[row].view());
    BudgetVector<const JsonNode*> documents(roots.size());
    for (size_t row = 0; row < roots.size(); ++row) documents[row] = &tape_[roots[row]];
    return documents;
  }

  DataType type_;
  JsonReadOptions options_;
  JsonTape tape_;
  std::optional<size_t> corrupt_column_;
};

ScalarBinding BindFromJson(const BindRequest& request) {
  const DataType type = ExpectTypeText(request, 1);
  const OptionMap options = ExpectOptions(request, 2);
  std::vector<DataType> argument_types = WithTextFirst(request);
  CheckRootType(request, type);
  if (!HasOnlyStringKeys(type))
    Fail(kInvalidKeyType, "The keys of JSON are strings, unlike those of {}.", type.ToSql());
  return {
      .signature = {std::move(argument_types), type, true},
      .kernel = FromJson(type, ParseJsonReadOptions(options, ExpectFunctionMode(request, options), request.settings)),
      .propagates_null = true};
}

/// The strings point into the one text that holds them all.
Vector ToJson(JsonEncoder& encoder, const Vector& values) {
  const Vector flat = values.Flatten();
  encoder.Load(flat);
  TextOutput text;
  BudgetVector<size_t> ends(flat.size());
  for (size_t row = 0; row < ends.size(); ++row) {
    encoder.Append(row, text);
    ends[row] = text.size();
  }
  return SliceText(text, ends).WithMoreNulls(flat.null_buffer());
}

ScalarBinding BindToJson(const BindRequest& request) {
  const JsonStyle style = SparkJsonStyle(ExpectOptions(request, 1), request.settings);
  const DataType& type = request.arguments[0].type;
  if (!type.Is(TypeId::kNull)) CheckRootType(request, type);
  return {.signature = {{}, TypeId::kString, true},
          .kernel = [encoder = JsonEncoder(type, style)](
                        const KernelInput& input) mutable { return ToJson(encoder, input.arguments[0]); },
          .propagates_null = true};
}

/// What is left of a type when none of its parts is known.
DataType EmptyLike(const DataType& type) {
  if (type.Is(TypeId::kStruct)) return DataType::Struct({});
  const bool holds_structs = type.Is(TypeId::kArray) && type.element().Is(TypeId::kStruct);
  return holds_structs ? DataType::Array(DataType::Struct({})) : TypeId::kString;
}

ScalarBinding BindSchemaOfJson(const BindRequest& request) {
  const JsonReadOptions options =
      ParseJsonReadOptions(ExpectOptions(request, 1), ParseMode::kPermissive, request.settings);
  const std::string sample = ExpectSample(request);
  JsonTape tape(options.dialect);
  const JsonNode& root = tape.Parse(sample);
  if (root.Is(JsonKind::kMalformed)) Fail(kMalformedRecord, "This is not JSON: {}", Excerpt(sample));
  const DataType type = InferJsonType(root, options);
  return BindConstantText(SettleInferredType(type, options.drops_null_fields).value_or(EmptyLike(type)).ToSql());
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"from_json"},
                       .summary = "from_json(json, schema[, options]) reads JSON as a struct, array, map or variant.",
                       .example = R"(SELECT from_json('{"name": "Ada", "born": 1815}', 'born INT').born)",
                       .result = "1815",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintAs("from_json({0})"),
                       .body = ScalarFunction{BindFromJson}});
  functions.push_back({.names = {"to_json"},
                       .summary = "to_json(value[, options]) writes a struct, array, map or variant as JSON.",
                       .example = "SELECT to_json(named_struct('name', 'Ada', 'years', array(1815, 1852)))",
                       .result = R"({"name":"Ada","years":[1815,1852]})",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintAs("to_json({0})"),
                       .body = ScalarFunction{BindToJson}});
  functions.push_back({.names = {"schema_of_json"},
                       .summary = "schema_of_json(json[, options]) is the type that fits constant JSON text.",
                       .example = "SELECT schema_of_json('[1, 2.5]')",
                       .result = "ARRAY<DOUBLE>",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintAs("schema_of_json({0})"),
                       .body = ScalarFunction{BindSchemaOfJson}});
}

const FunctionFamily kJsonConversion{"JSON", Declare};

}  // namespace
}  // namespace firesteel::core
