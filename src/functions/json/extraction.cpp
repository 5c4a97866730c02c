// The functions that pick text out of JSON without a schema.
#include <algorithm>

#include "column/scatter.h"
#include "column/vector_builder.h"
#include "formats/json/writing.h"
#include "functions/json/path.h"
#include "functions/records/arguments.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotStrings{"DATATYPE_MISMATCH.NON_STRING_TYPE", "42K09", ErrorKind::kAnalysis};

/// These functions have no options, and accept what Hive's do.
constexpr JsonDialect kHiveDialect{.single_quotes = true, .control_characters = true};

/// Binds logic whose arguments are all text. Its state is made here, so that no two threads share any.
template <typename RowFunctor>
ScalarBinding BindOnText(const BindRequest& request) {
  for (size_t index = 0; index < request.arguments.size(); ++index) ExpectText(request, index);
  return RowLogic(RowFunctor()).Bind(request);
}

class GetJsonObject {
 public:
  std::optional<std::string_view> operator()(std::string_view json, std::string_view path) {
    if (path != path_text_) {
      path_text_ = path;
      path_ = JsonPath::Parse(path);
    }
    return path_ ? path_->Extract(tape_.Parse(json), scratch_) : std::nullopt;
  }

 private:
  JsonTape tape_{kHiveDialect};
  TextOutput scratch_;
  std::string path_text_;
  std::optional<JsonPath> path_;
};

class JsonArrayLength {
 public:
  std::optional<int32_t> operator()(std::string_view json) {
    const JsonNode& root = tape_.Parse(json);
    return root.Is(JsonKind::kArray) ? std::optional(static_cast<int32_t>(root.size)) : std::nullopt;
  }

 private:
  JsonTape tape_{kHiveDialect};
};

/// The row's object, if it has one.
const JsonNode* ParseObject(const VectorReader<StringRef>& texts, size_t row, JsonTape& tape) {
  if (texts.IsNull(row)) return nullptr;
  const JsonNode& root = tape.Parse(texts[row].view());
  return root.Is(JsonKind::kObject) ? &root : nullptr;
}

Vector JsonObjectKeys(const KernelInput& input) {
  const VectorReader<StringRef> texts(input.arguments[0]);
  JsonTape tape(kHiveDialect);
  VectorBuilder lists(DataType::Array(TypeId::kString), input.rows);
  for (size_t row = 0; row < input.rows; ++row) {
    if (const JsonNode* object = ParseObject(texts, row, tape)) {
      object->ForEachMember([&](std::string_view key, const JsonNode& /*value*/) { lists.child().AppendString(key); });
      lists.CloseNested();
    } else {
      lists.AppendNull();
    }
  }
  return lists.Finish();
}

ScalarBinding BindJsonObjectKeys(const BindRequest& request) {
  return {.signature = {WithTextFirst(request), DataType::Array(TypeId::kString), true},
          .kernel = JsonObjectKeys,
          .propagates_null = true};
}

/// The last member of this name that is not null.
const JsonNode* FindMember(const JsonNode& object, std::string_view name) {
  const JsonNode* found = nullptr;
  object.ForEachMember([&](std::string_view key, const JsonNode& value) {
    if (key == name && !value.Is(JsonKind::kNull)) found = &value;
  });
  return found;
}

GeneratedRows JsonTuple(const KernelInput& input) {
  const VectorReader<StringRef> texts(input.arguments[0]);
  std::vector<VectorReader<StringRef>> names;
  std::vector<VectorBuilder> columns;
  for (const Vector& name : input.arguments.subspan(1)) {
    names.emplace_back(name);
    columns.emplace_back(input.arguments[0].type(), input.rows);
  }
  JsonTape tape(kHiveDialect);
  TextOutput scratch;
  for (size_t row = 0; row < input.rows; ++row) {
    const JsonNode* object = ParseObject(texts, row, tape);
    for (size_t column = 0; column < columns.size(); ++column) {
      const bool is_asked = object != nullptr && !names[column].IsNull(row);
      if (const JsonNode* value = is_asked ? FindMember(*object, names[column][row].view()) : nullptr) {
        columns[column].AppendString(JsonAsText(*value, scratch));
      } else {
        columns[column].AppendNull();
      }
    }
  }
  GeneratedRows rows{.input_rows = AllRows(input.rows)};
  for (const VectorBuilder& column : columns) rows.columns.push_back(column.Finish());
  return rows;
}

GeneratorBinding BindJsonTuple(const BindRequest& request) {
  if (!std::ranges::all_of(request.arguments, [](const Argument& text) { return text.type.Is(TypeId::kString); })) {
    Fail(kNotStrings, "Every argument of json_tuple must be a STRING.");
  }
  Schema columns(request.arguments.size() - 1);
  for (size_t index = 0; index < columns.size(); ++index)
    columns[index] = {Format("c{}", index), request.arguments[0].type};
  return {.signature = {{}, DataType::Struct(std::move(columns)), false}, .kernel = JsonTuple};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"get_json_object"},
                       .summary = "get_json_object(json, path) is the text of what a path such as $.a[0].b finds.",
                       .example = R"(SELECT get_json_object('{"pets": [{"age": 3}, {"age": 5}]}', '$.pets[*].age'))",
                       .result = "[3,5]",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindOnText<GetJsonObject>}});
  functions.push_back({.names = {"json_array_length"},
                       .summary = "The number of elements of a JSON array. NULL for any other text.",
                       .example = "SELECT json_array_length('[7, [8, 9]]')",
                       .result = "2",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindOnText<JsonArrayLength>}});
  functions.push_back({.names = {"json_object_keys"},
                       .summary = "The keys of a JSON object, as written. NULL for any other text.",
                       .example = R"(SELECT json_object_keys('{"y": 1, "x": {"z": 2}}'))",
                       .result = "[y, x]",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindJsonObjectKeys}});
  functions.push_back({.names = {"json_tuple"},
                       .summary = "json_tuple(json, keys...) gives one row, with the text of each of these members.",
                       .example = R"(SELECT c1 FROM json_tuple('{"x": 1, "y": "two"}', 'x', 'y'))",
                       .result = "two",
                       .min_arguments = 2,
                       .max_arguments = kAnyNumber,
                       .body = GeneratorFunction{BindJsonTuple}});
}

const FunctionFamily kJsonExtraction{"JSON", Declare};

}  // namespace
}  // namespace firesteel::core
