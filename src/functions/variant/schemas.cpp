// schema_of_variant and schema_of_variant_agg.
#include <algorithm>

#include "column/field_names.h"
#include "column/variant.h"
#include "column/vector_builder.h"
#include "formats/decimals.h"
#include "formats/json/inference.h"
#include "formats/type_strings.h"
#include "functions/registry.h"
#include "functions/row_adapter.h"
#include "functions/variant/checks.h"

namespace firesteel::core {
namespace {

DataType Unite(const DataType& left, const DataType& right) {
  return UniteInferredTypes(left, right, TypeId::kVariant);
}

DataType TypeOf(VariantView value) {
  if (value.IsUuid()) Fail(kUnsupportedFeature, "The schema of a variant that holds a UUID cannot be given.");
  if (value.type() == TypeId::kDecimal) {
    const auto [unscaled, scale] = value.AsDecimal();
    int precision = std::max(scale, 1);
    while (!FitsPrecision(unscaled, precision)) ++precision;
    return DataType::Decimal(precision, scale);
  }
  if (value.type() < TypeId::kArray) return value.type();
  const VariantView::Parts parts = value.parts();
  if (value.type() == TypeId::kArray) {
    DataType element;
    for (size_t index = 0; index < parts.size(); ++index) element = Unite(element, TypeOf(parts[index]));
    return DataType::Array(std::move(element));
  }
  Schema fields(parts.size());
  for (size_t index = 0; index < parts.size(); ++index) {
    fields[index].name = parts.key(index);
    fields[index].type = TypeOf(parts[index]);
  }
  return DataType::Struct(std::move(fields));
}

/// As SQL, but with OBJECT for STRUCT.
void AppendSchema(const DataType& type, std::string& out) {
  if (!type.IsNested()) {
    out += type.ToSql();
    return;
  }
  out += type.Is(TypeId::kArray) ? "ARRAY<" : "OBJECT<";
  for (const Field& field : type.fields()) {
    if (&field != type.fields().data()) out += ", ";
    if (type.Is(TypeId::kStruct)) out.append(QuoteIfNeeded(field.name)).append(": ");
    AppendSchema(field.type, out);
  }
  out += '>';
}

std::string SchemaText(const DataType& type) {
  std::string text;
  AppendSchema(type, text);
  return text;
}

ScalarBinding BindSchemaOfVariant(const BindRequest& request) {
  ExpectVariant(request);
  // Neighbouring rows often have one schema.
  const auto logic = [last = DataType(), text = SchemaText({})](std::string_view slot) mutable -> std::string_view {
    if (DataType type = TypeOf(VariantView(slot)); type != last) {
      text = SchemaText(type);
      last = std::move(type);
    }
    return text;
  };
  return RowLogic(logic).Takes({TypeId::kVariant}).Bind(request);
}

/// A state travels as the SQL of its type.
class SchemaAccumulator final : public Accumulator {
 public:
  void Grow(size_t count) override { types_.resize(std::max(count, types_.size())); }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    Add(groups, arguments[0], [](std::string_view slot) { return TypeOf(VariantView(slot)); });
  }
  void Merge(std::span<const uint32_t> groups, const Vector& states) override {
    Add(groups, states, [](std::string_view sql) { return ParseType(sql); });
  }

  Vector States(size_t first, size_t count) const override {
    return Print(first, count, [](const DataType& type) { return type.ToSql(); });
  }
  Vector Results(size_t first, size_t count) const override { return Print(first, count, SchemaText); }

 private:
  void Add(std::span<const uint32_t> groups, const Vector& values, DataType (*type_of)(std::string_view)) {
    const VectorReader<StringRef> slots(values);
    for (size_t row = 0; row < groups.size(); ++row) {
      if (!slots.IsNull(row)) types_[groups[row]] = Unite(types_[groups[row]], type_of(slots[row].view()));
    }
  }

  Vector Print(size_t first, size_t count, std::string (*print)(const DataType&)) const {
    VectorBuilder texts(TypeId::kString, count);
    for (const DataType& type : std::span(types_).subspan(first, count)) texts.AppendString(print(type));
    return texts.Finish();
  }

  BudgetVector<DataType> types_;
};

AggregateBinding BindSchemaOfVariants(const BindRequest& request) {
  ExpectVariant(request);
  return {.signature = {{TypeId::kVariant}, TypeId::kString, false},
          .state_type = TypeId::kString,
          .new_accumulator = [] { return std::make_unique<SchemaAccumulator>(); }};
}

void Declare(std::vector<Function>& functions) {
  functions.push_back({.names = {"schema_of_variant"},
                       .summary = "The type of what a variant holds, as SQL.",
                       .example = R"(SELECT schema_of_variant(parse_json('{"ids": [7, 8]}')))",
                       .result = "OBJECT<ids: ARRAY<BIGINT>>",
                       .min_arguments = 1,
                       .body = ScalarFunction{BindSchemaOfVariant}});
  functions.push_back({.names = {"schema_of_variant_agg"},
                       .summary = "The narrowest type that holds all the variants of a group, as SQL.",
                       .example = "SELECT schema_of_variant_agg(parse_json(col1)) FROM VALUES ('1.5'), ('10.25')",
                       .result = "DECIMAL(4,2)",
                       .min_arguments = 1,
                       .body = AggregateFunction{BindSchemaOfVariants}});
}

const FunctionFamily kVariantSchemas{"Variants", Declare};

}  // namespace
}  // namespace firesteel::core
