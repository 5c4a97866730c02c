// from_avro, to_avro and schema_of_avro. The Avro module is loaded when one of them is first bound.
#include "sources/avro_functions.h"

#include "functions/call_printers.h"
#include "functions/records/arguments.h"
#include "functions/registry.h"
#include "functions/sketches/sketch.h"
#include "sources/module_loading.h"

namespace firesteel::core {
namespace {

const AvroValues& Module() {
  static const auto& values = *static_cast<const AvroValues*>(LoadFromModule("avro", "kFiresteelAvroValues"));
  return values;
}

/// Nothing if the argument is NULL or left out.
std::optional<Value> FindConstant(const BindRequest& request, size_t index, TypeId type, std::string_view meaning) {
  if (index >= request.arguments.size() || request.arguments[index].type.Is(TypeId::kNull)) return std::nullopt;
  const Argument& argument = request.arguments[index];
  if (!argument.type.Is(type) || !argument.constant) {
    Fail(kTypeCheckFailure, "Argument {} of {} must be {}.", index + 1, QuoteName(request.name), meaning);
  }
  const Value value = argument.constant();
  return value.is_null() ? std::nullopt : std::optional(value);
}

std::optional<std::string> FindSchema(const BindRequest& request, size_t index) {
  const std::optional<Value> json = FindConstant(request, index, TypeId::kString, "an Avro schema as constant JSON");
  return json.has_value() ? std::optional(json->AsString()) : std::nullopt;
}

/// The schema is at `index`, and the options follow it.
AvroValues::Decoder BindDecoder(const BindRequest& request, size_t index) {
  const std::string schema = FindSchema(request, index).value_or("");
  const std::optional<Value> given = FindConstant(request, index + 1, TypeId::kMap, "a constant map of options");
  const OptionMap options = given && !given->children().empty() ? ExpectOptions(request, index + 1) : OptionMap();
  const bool is_lenient = options.Find("mode") && ExpectFunctionMode(request, options) == ParseMode::kPermissive;
  return Module().bind_decoder(schema, options, is_lenient, request.settings);
}

Kernel OnFirstArgument(CastKernel convert) {
  return [convert = std::move(convert)](const KernelInput& input) { return convert(input.arguments[0]); };
}

ScalarBinding BindFromAvro(const BindRequest& request) {
  auto [type, decode] = BindDecoder(request, 1);
  std::vector<DataType> types;
  for (const Argument& argument : request.arguments) types.push_back(argument.type);
  types.front() = TypeId::kBinary;
  return {.signature = {std::move(types), std::move(type), true},
          .kernel = OnFirstArgument(std::move(decode)),
          .propagates_null = true};
}

ScalarBinding BindToAvro(const BindRequest& request) {
  const Argument& value = request.arguments[0];
  const Field column{"value", value.type, value.nullable};
  return {.signature = {{}, TypeId::kBinary, value.nullable},
          .kernel = OnFirstArgument(Module().bind_encoder(column, FindSchema(request, 1), request.settings))};
}

ScalarBinding BindSchemaOfAvro(const BindRequest& request) {
  return BindConstantText(BindDecoder(request, 0).type.ToSql());
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"from_avro"},
                       .summary = "from_avro(bytes, schema[, options]) decodes a value in Avro's binary encoding.",
                       .example = R"(SELECT from_avro(X'54', '"int"'))",
                       .result = "42",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintAs("from_avro({0})"),
                       .body = ScalarFunction{BindFromAvro}});
  functions.push_back({.names = {"to_avro"},
                       .summary = "to_avro(value[, schema]) gives a value in Avro's binary encoding.",
                       .example = "SELECT hex(to_avro(42))",
                       .result = "54",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .print = PrintAs("to_avro({0})"),
                       .body = ScalarFunction{BindToAvro}});
  functions.push_back({.names = {"schema_of_avro"},
                       .summary = "schema_of_avro(schema[, options]) is the type that from_avro gives for a schema.",
                       .example = R"(SELECT schema_of_avro('{"type": "array", "items": "long"}'))",
                       .result = "ARRAY<BIGINT>",
                       .min_arguments = 1,
                       .max_arguments = 2,
                       .body = ScalarFunction{BindSchemaOfAvro}});
}

const FunctionFamily kAvro{"Avro", Declare};

}  // namespace
}  // namespace firesteel::core
