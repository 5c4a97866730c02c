// Functions that rearrange the fields of structs without copying a value. DataFrame operations are built on them.
#include <algorithm>
#include <utility>

#include "functions/aggregates/arguments.h"
#include "functions/coercion.h"
#include "functions/nested_rows.h"
#include "functions/registry.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoFieldLeft{"DATATYPE_MISMATCH.CANNOT_DROP_ALL_FIELDS", "42K09", ErrorKind::kAnalysis};

bool HasName(const Field& field, std::string_view name, bool case_sensitive) {
  return case_sensitive ? field.name == name : EqualsIgnoreCase(field.name, name);
}

/// with_field(struct, name, value) and without_field(struct, name).
ScalarBinding BindFieldEdit(const BindRequest& request) {
  const Argument& original = request.arguments[0];
  if (!original.type.Is(TypeId::kStruct)) FailArgumentType(request, 0, "STRUCT");
  const std::string name = ExpectConstantValue(request, 1, TypeId::kString).AsString();
  const bool case_sensitive = request.settings.Get(kCaseSensitive);
  const bool sets = request.arguments.size() > 2;

  Schema fields;
  std::vector<std::optional<size_t>> sources;  // Nothing stands for the new value.
  const auto add_value = [&] {
    fields.push_back({name, request.arguments[2].type, request.arguments[2].nullable});
    sources.emplace_back();
  };
  for (size_t index = 0; index < original.type.fields().size(); ++index) {
    Field field = original.type.fields()[index];
    if (HasName(field, name, case_sensitive)) {
      if (sets) add_value();
      continue;
    }
    field.nullable = field.nullable || original.nullable;
    fields.push_back(std::move(field));
    sources.emplace_back(index);
  }
  if (sets && !std::ranges::contains(sources, std::optional<size_t>())) add_value();
  if (fields.empty()) Fail(kNoFieldLeft, "Dropping {} would leave the struct with no field.", QuoteName(name));

  const DataType type = DataType::Struct(std::move(fields));
  const auto kernel = [type, sources](const KernelInput& input) {
    const Vector structs = input.arguments[0].Flatten();
    std::vector<Vector> values;
    for (const auto& source : sources) values.push_back(source ? structs.child(*source) : input.arguments[2]);
    return Vector::Struct(type, input.rows, structs.null_buffer(), std::move(values));
  };
  return {.signature = {{}, type, original.nullable}, .kernel = kernel};
}

/// `values`, with the fields at every depth arranged as `model` names them. Those that it lacks are NULL.
Vector Arrange(const Vector& values, const DataType& model, bool case_sensitive) {
  const DataType& type = values.type();
  if (!type.IsNested() || type.id() != model.id()) return values;
  const Vector flat = values.Flatten();
  if (!type.Is(TypeId::kStruct)) {
    Vector elements = Arrange(flat.child(), model.element(), case_sensitive);
    const std::span<const Field> entry = elements.type().Is(TypeId::kStruct) ? elements.type().fields() : type.fields();
    const DataType list = type.Is(TypeId::kArray) ? DataType::Array(elements.type(), type.contains_null())
                                                  : DataType::Map(entry[0].type, entry[1].type, type.contains_null());
    return Vector::List(list, flat.size(), flat.value_buffer(), flat.null_buffer(), std::move(elements));
  }
  Schema fields;
  std::vector<Vector> children;
  for (const Field& wanted : model.fields()) {
    const auto found = std::ranges::find_if(
        type.fields(), [&](const Field& field) { return HasName(field, wanted.name, case_sensitive); });
    const bool exists = found != type.fields().end();
    const auto index = static_cast<size_t>(found - type.fields().begin());
    children.push_back(exists ? Arrange(flat.child(index), wanted.type, case_sensitive)
                              : Vector::Null(wanted.type, flat.size()));
    fields.push_back({wanted.name, children.back().type(), !exists || found->nullable});
  }
  return Vector::Struct(DataType::Struct(std::move(fields)), flat.size(), flat.null_buffer(), std::move(children));
}

ScalarBinding BindArrangeFields(const BindRequest& request) {
  const auto arrange = [model = request.arguments[1].type, case_sensitive = request.settings.Get(kCaseSensitive)](
                           const Vector& values) { return Arrange(values, model, case_sensitive); };
  const Argument& value = request.arguments[0];
  return {.signature = {{}, arrange(Vector::Null(value.type, 1)).type(), value.nullable},
          .kernel = [arrange](const KernelInput& input) { return arrange(input.arguments[0]); }};
}

Vector SpreadBySlot(const KernelInput& input, const DataType& type) {
  const size_t count = type.fields().size();
  std::vector<ValuePicker> pickers;
  pickers.reserve(count);
  while (pickers.size() < count) pickers.emplace_back(input.rows);
  const ListReader lists(input.arguments[0]);
  const Vector elements = lists.elements().Flatten();
  const VectorReader<int32_t> slots(elements.child(0));
  for (size_t row = 0; row < input.rows; ++row) {
    if (lists.IsNull(row)) continue;
    for (size_t element = lists[row].offset; element < size_t{lists[row].offset} + lists[row].size; ++element) {
      if (elements.IsNull(element) || slots.IsNull(element)) continue;
      if (const auto slot = static_cast<size_t>(slots[element]); slot < count) pickers[slot].Pick(row, element);
    }
  }
  std::vector<Vector> fields;
  fields.reserve(count);
  for (const ValuePicker& picker : pickers) fields.push_back(picker.Finish(elements));
  return Vector::Struct(type, input.rows, {}, std::move(fields));
}

ScalarBinding BindSpreadBySlot(const BindRequest& request) {
  constexpr int32_t kMaxSlots = 1'000'000;
  const DataType& list = request.arguments[0].type;
  const bool has_slots = list.Is(TypeId::kArray) && list.element().Is(TypeId::kStruct) &&
                         !list.element().fields().empty() && list.element().fields()[0].type.Is(TypeId::kInt);
  if (!has_slots) FailArgumentType(request, 0, "ARRAY<STRUCT<INT, ...>>");
  const int32_t count = ExpectPositiveConstant(request, 1);
  if (count > kMaxSlots) FailArgumentRange(request, 1, Format("at most {}", kMaxSlots));
  Schema fields;
  for (int32_t slot = 0; slot < count; ++slot) fields.push_back({Format("slot{}", slot), list.element()});
  const DataType type = DataType::Struct(std::move(fields));
  return {.signature = {{}, type, false},
          .kernel = [type](const KernelInput& input) { return SpreadBySlot(input, type); }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"with_field"},
                       .summary = "A struct with a field added or replaced. Column.withField calls it.",
                       .example = "SELECT with_field(named_struct('a', 1), 'b', 2)",
                       .result = "{1, 2}",
                       .min_arguments = 3,
                       .body = ScalarFunction{BindFieldEdit}});
  functions.push_back({.names = {"without_field"},
                       .summary = "A struct without a field. Column.dropFields calls it.",
                       .example = "SELECT without_field(named_struct('a', 1, 'b', 2), 'a')",
                       .result = "{2}",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindFieldEdit}});
  functions.push_back({.names = {"arrange_fields"},
                       .summary = "A value whose structs have the fields that the type of the second argument names, "
                                  "at any depth. DataFrame.to calls it.",
                       .example = "SELECT arrange_fields(named_struct('a', 1, 'b', 2), named_struct('b', 0, 'c', 0))",
                       .result = "{2, null}",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindArrangeFields}});
  functions.push_back({.names = {"spread_by_slot"},
                       .summary = "A struct of n fields, in which each struct of an array is at the place, from 0, "
                                  "that its first field names. PIVOT calls it.",
                       .example = "SELECT spread_by_slot(array(struct(1, 'a')), 2)",
                       .result = "{null, {1, a}}",
                       .min_arguments = 2,
                       .body = ScalarFunction{BindSpreadBySlot}});
}

const FunctionFamily kFields{"Structs", Declare};

}  // namespace
}  // namespace firesteel::core
