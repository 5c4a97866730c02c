#include "functions/argument_checks.h"
#include "functions/coercion.h"
#include "functions/collections/element_types.h"
#include "functions/collections/elements.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFieldNameNotConstant{"DATATYPE_MISMATCH.CREATE_NAMED_STRUCT_WITHOUT_FOLDABLE_STRING", "42K09",
                                           ErrorKind::kAnalysis};
constexpr ErrorClass kNullFieldName{"DATATYPE_MISMATCH.UNEXPECTED_NULL", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kKeyTypesDiffer{"DATATYPE_MISMATCH.CREATE_MAP_KEY_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kValueTypesDiffer{"DATATYPE_MISMATCH.CREATE_MAP_VALUE_DIFF_TYPES", "42K09", ErrorKind::kAnalysis};

void ExpectPairs(const BindRequest& request, std::string_view first) {
  if (request.arguments.size() % 2 == 0) return;
  Fail(kWrongArgumentCount, "`{}` takes pairs of a {} and a value, but has {} arguments.", request.name, first,
       request.arguments.size());
}

ScalarBinding BindNamedStruct(const BindRequest& request) {
  ExpectPairs(request, "name");
  Schema fields;
  for (size_t index = 0; index < request.arguments.size(); index += 2) {
    const Argument& name = request.arguments[index];
    if (!name.constant || !name.type.Is(TypeId::kString)) {
      Fail(kFieldNameNotConstant, "Argument {} of named_struct names a field, so it must be a constant string.",
           index + 1);
    }
    const Value text = name.constant();
    if (text.is_null()) Fail(kNullFieldName, "The name of a field cannot be NULL.");
    fields.push_back({text.AsString(), request.arguments[index + 1].type, request.arguments[index + 1].nullable});
  }
  const DataType type = DataType::Struct(std::move(fields));
  const auto kernel = [type](const KernelInput& input) {
    std::vector<Vector> values;
    for (size_t index = 1; index < input.arguments.size(); index += 2) values.push_back(input.arguments[index]);
    return Vector::Struct(type, input.rows, {}, std::move(values));
  };
  return {.signature = {{}, type, false}, .kernel = kernel};
}

/// For each row, the list of its value in each of `columns`.
Vector ListsOf(const DataType& type, std::span<const Vector> columns, size_t rows) {
  const Vector elements = Concatenate(type.fields().front().type, columns);
  return PickLists(type, rows, {}, elements, [&](size_t row, PickedElements& picked) {
    for (size_t index = row; index < elements.size(); index += rows) picked.push_back(static_cast<uint32_t>(index));
    return true;
  });
}

ScalarBinding BindArray(const BindRequest& request) {
  const DataType element = request.arguments.empty() ? DataType() : ExpectCommonType(request);
  const DataType type = DataType::Array(element, AnyNullable(request));
  const auto kernel = [type](const KernelInput& input) { return ListsOf(type, input.arguments, input.rows); };
  return {.signature = {std::vector(request.arguments.size(), element), type, false}, .kernel = kernel};
}

/// The common type of every second argument from `first` on, and whether any of them is nullable.
Field AlternateArguments(const BindRequest& request, size_t first, const ErrorClass& types_differ) {
  std::vector<DataType> types;
  bool nullable = false;
  for (size_t index = first; index < request.arguments.size(); index += 2) {
    types.push_back(request.arguments[index].type);
    nullable = nullable || request.arguments[index].nullable;
  }
  const std::optional<DataType> type = types.empty() ? DataType() : WiderType(types, UsesAnsiTypes(request));
  if (!type) Fail(types_differ, "The {} of a map must have one type. Cast them to it.", first == 0 ? "keys" : "values");
  return {.type = *type, .nullable = nullable};
}

ScalarBinding BindMap(const BindRequest& request) {
  ExpectPairs(request, "key");
  const DataType key = AlternateArguments(request, 0, kKeyTypesDiffer).type;
  const Field value = AlternateArguments(request, 1, kValueTypesDiffer);
  ExpectMapKey(key);
  const DataType type = DataType::Map(key, value.type, value.nullable);
  const auto kernel = [type, check = MapChecker(request.settings)](const KernelInput& input) {
    std::vector<Vector> entries;
    for (size_t index = 0; index < input.arguments.size(); index += 2) {
      entries.push_back(MakeEntries(type, input.arguments[index], input.arguments[index + 1]));
    }
    return check(ListsOf(type, entries, input.rows));
  };
  std::vector<DataType> types;
  for (size_t index = 0; index < request.arguments.size(); ++index) types.push_back(index % 2 == 0 ? key : value.type);
  return {.signature = {std::move(types), type, false}, .kernel = kernel};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"named_struct"},
                       .summary = "A struct, from each field's name followed by its value.",
                       .example = "SELECT named_struct('x', 1, 'y', 2).y",
                       .result = "2",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindNamedStruct}});
  functions.push_back({.names = {"array"},
                       .summary = "An array of the arguments, at their common type.",
                       .example = "SELECT array(1, 2.5)",
                       .result = "[1.0, 2.5]",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindArray}});
  functions.push_back({.names = {"map"},
                       .summary = "A map, from each key followed by its value.",
                       .example = "SELECT map('a', 1, 'b', 2)",
                       .result = "{a -> 1, b -> 2}",
                       .max_arguments = kAnyNumber,
                       .body = ScalarFunction{BindMap}});
}

const FunctionFamily kConstructors{"Collections", Declare};

}  // namespace
}  // namespace firesteel::core
