// The functions that make variants and take them apart.
#include "column/vector_builder.h"
#include "formats/json/options.h"
#include "formats/variant_json.h"
#include "functions/call_printers.h"
#include "functions/coercion.h"
#include "functions/records/arguments.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/variant/casts.h"
#include "functions/variant/checks.h"
#include "functions/variant/path.h"

namespace firesteel::core {
namespace {

class ParseJson {
 public:
  ParseJson(bool gives_null, bool allows_duplicate_keys) : gives_null_(gives_null), builder_(allows_duplicate_keys) {}

  std::optional<std::string_view> operator()(std::string_view json) {
    const JsonNode& root = tape_.Parse(json);
    builder_.Clear();
    if (AddJson(root, builder_)) return builder_.Finish();
    if (gives_null_) return std::nullopt;
    Fail(kMalformedRecord, "This {}: {}. Use try_parse_json to get NULL for such text.",
         root.kind >= JsonKind::kArray ? "JSON repeats a key" : "is not JSON", Excerpt(json));
  }

 private:
  bool gives_null_;
  JsonTape tape_{JsonDialect()};
  VariantBuilder builder_;
};

ScalarBinding BindParseJson(const BindRequest& request) {
  ExpectText(request, 0);
  const bool gives_null = ErrorModeOf(request) == ErrorMode::kTry;
  ScalarBinding binding = RowLogic(ParseJson(gives_null, request.settings.Get(kVariantAllowsDuplicateKeys)))
                              .Gives(TypeId::kVariant)
                              .Bind(request);
  binding.signature.nullable = gives_null || AnyNullable(request);
  return binding;
}

ScalarBinding BindToVariantObject(const BindRequest& request) {
  const DataType& type = request.arguments[0].type;
  if (!type.IsNested() || !HasVariantForm(type)) {
    Fail(kImpossibleCast,
         "to_variant_object takes an array, a struct or a map with string keys that a variant can hold, not {}.",
         type.ToSql());
  }
  return {.signature = {{}, TypeId::kVariant, AnyNullable(request)},
          .kernel = [](const KernelInput& input) { return ToVariants(input.arguments[0]); },
          .propagates_null = true};
}

Vector IsVariantNull(const KernelInput& input) {
  const VectorReader<StringRef> slots(input.arguments[0]);
  VectorBuilder results(TypeId::kBoolean, input.rows);
  for (size_t row = 0; row < input.rows; ++row) {
    results.Append(static_cast<int8_t>(!slots.IsNull(row) && VariantView(slots[row].view()).type() == TypeId::kNull));
  }
  return results.Finish();
}

ScalarBinding BindIsVariantNull(const BindRequest& request) {
  ExpectVariant(request);
  return {.signature = {{TypeId::kVariant}, TypeId::kBoolean, false}, .kernel = IsVariantNull};
}

class VariantGet {
 public:
  VariantGet(DataType type, ErrorMode mode, Settings settings)
      : type_(std::move(type)), mode_(mode), settings_(std::move(settings)) {}

  Vector operator()(const KernelInput& input) {
    const Vector variants = input.arguments[0].Flatten();
    const VectorReader<StringRef> paths(input.arguments[1]);
    BudgetVector<VariantView> views = ViewVariants(variants);
    for (size_t row = 0; row < input.rows; ++row) {
      views[row] =
          views[row].exists() && !paths.IsNull(row) ? PathOf(paths[row].view()).Follow(views[row]) : VariantView();
    }
    return FromVariants(views, type_, mode_, settings_);
  }

 private:
  const VariantPath& PathOf(std::string_view text) {
    if (text != path_text_) {
      path_ = VariantPath(text);
      path_text_ = text;
    }
    return path_;
  }

  DataType type_;
  ErrorMode mode_;
  Settings settings_;
  std::string path_text_ = "$";
  VariantPath path_{path_text_};
};

ScalarBinding BindVariantGet(const BindRequest& request) {
  const bool has_type = request.arguments.size() > 2;
  const DataType type = has_type ? ExpectTypeText(request, 2) : TypeId::kVariant;
  ExpectVariant(request);
  std::vector<DataType> argument_types{TypeId::kVariant, ExpectText(request, 1)};
  if (has_type) argument_types.push_back(request.arguments[2].type);
  if (!HasVariantForm(type)) Fail(kImpossibleCast, "A variant cannot be read as {}.", type.ToSql());
  return {.signature = {std::move(argument_types), type, true},
          .kernel = VariantGet(type, ErrorModeOf(request), request.settings),
          .propagates_null = true};
}

GeneratedRows Explode(const KernelInput& input, const Settings& settings) {
  const Vector variants = input.arguments[0].Flatten();
  const BudgetVector<VariantView> views = ViewVariants(variants);
  BudgetVector<uint32_t> input_rows;
  BudgetVector<VariantView> values;
  VectorBuilder positions(TypeId::kInt);
  VectorBuilder keys(TypeId::kString);
  for (uint32_t row = 0; row < views.size(); ++row) {
    if (!views[row].exists() || views[row].type() < TypeId::kArray) continue;
    const VariantView::Parts parts = views[row].parts();
    for (size_t index = 0; index < parts.size(); ++index) {
      input_rows.push_back(row);
      positions.Append(static_cast<int32_t>(index));
      views[row].type() == TypeId::kStruct ? keys.AppendString(parts.key(index)) : keys.AppendNull();
      values.push_back(parts[index]);
    }
  }
  return {Selection(std::move(input_rows)),
          {positions.Finish(), keys.Finish(), FromVariants(values, TypeId::kVariant, ErrorMode::kAnsi, settings)}};
}

GeneratorBinding BindVariantExplode(const BindRequest& request) {
  ExpectVariant(request);
  const DataType row =
      DataType::Struct({{"pos", TypeId::kInt, false}, {"key", TypeId::kString}, {"value", TypeId::kVariant, false}});
  return {.signature = {{TypeId::kVariant}, row, false},
          .kernel = [settings = request.settings](const KernelInput& input) { return Explode(input, settings); }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"parse_json"},
                       .summary = "Standard JSON text as a variant.",
                       .example = R"(SELECT to_json(parse_json('{"y": 1.50, "x": null}')))",
                       .result = R"({"x":null,"y":1.5})",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindParseJson}});
  functions.push_back({.names = {"try_parse_json"},
                       .summary = "As parse_json, but NULL for text that is not JSON.",
                       .example = "SELECT try_parse_json('[1,')",
                       .result = "NULL",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindParseJson}});
  functions.push_back({.names = {"to_variant_object"},
                       .summary = "A struct, a map or an array as a variant. Fields are put in order of name.",
                       .example = "SELECT to_json(to_variant_object(map('y', 1, 'x', 2)))",
                       .result = R"({"x":2,"y":1})",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindToVariantObject}});
  functions.push_back({.names = {"is_variant_null"},
                       .summary = "Whether a variant holds JSON's null, which is not SQL's NULL.",
                       .example = "SELECT is_variant_null(parse_json('[null]'):[0])",
                       .result = "true",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindIsVariantNull}});
  functions.push_back({.names = {"variant_get"},
                       .summary = "variant_get(variant, path[, type]) is the part at a path such as $.a[0], or NULL.",
                       .example = R"(SELECT variant_get(parse_json('{"ids": [7, "8"]}'), '$.ids[1]', 'INT'))",
                       .result = "8",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintAs("variant_get({0}, {1})"),
                       .body = ScalarFunction{BindVariantGet}});
  functions.push_back({.names = {"try_variant_get"},
                       .summary = "As variant_get, but NULL for what does not convert to the type.",
                       .example = R"(SELECT try_variant_get(parse_json('[7, "x"]'), '$', 'ARRAY<INT>'))",
                       .result = "[7, null]",
                       .min_arguments = 2,
                       .max_arguments = 3,
                       .print = PrintAs("try_variant_get({0}, {1})"),
                       .body = ScalarFunction{BindVariantGet}});
  functions.push_back({.names = {"variant_explode"},
                       .summary = "A row of pos, key and value for each element or member of a variant.",
                       .example = R"(SELECT max(key) FROM variant_explode(parse_json('{"x": 1, "y": 2}')))",
                       .result = "y",
                       .min_arguments = 1,
                       .parameters = {"input"},
                       .body = GeneratorFunction{BindVariantExplode}});
  functions.push_back({.names = {"variant_explode_outer"},
                       .summary = "As variant_explode, with one row of NULLs for a variant without parts.",
                       .example = "SELECT count(*) FROM variant_explode_outer(parse_json('[]'))",
                       .result = "1",
                       .min_arguments = 1,
                       .parameters = {"input"},
                       .body = GeneratorFunction{.bind = BindVariantExplode, .outer = true}});
}

const FunctionFamily kVariants{"Variants", Declare};

}  // namespace
}  // namespace firesteel::core
