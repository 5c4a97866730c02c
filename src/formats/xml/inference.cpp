#include "formats/xml/inference.h"

#include <algorithm>
#include <map>
#include <string>

#include "formats/decimals.h"
#include "formats/json/inference.h"
#include "formats/xml/document.h"

namespace firesteel::core::xml {
namespace {

/// The fields of a struct as they are found. A name keeps its first spelling.
class FieldSet {
 public:
  explicit FieldSet(const ReadOptions& options) : options_(options) {}

  /// A name that comes twice in one element is an array.
  void Add(const std::string& name, const DataType& type) {
    if (Field* known = Insert(name, type)) {
      known->type =
          UniteTypes(known->type.Is(TypeId::kArray) ? known->type : DataType::Array(known->type), type, options_);
    }
  }

  /// For the fields of another element.
  void Unite(const DataType& other) {
    for (const Field& field : other.fields()) {
      if (Field* known = Insert(field.name, field.type)) known->type = UniteTypes(known->type, field.type, options_);
    }
  }

  DataType Finish() const {
    Schema fields;
    for (const auto& [key, field] : fields_) fields.push_back(field);
    std::ranges::sort(fields, {}, &Field::name);
    return DataType::Struct(std::move(fields));
  }

 private:
  /// Gives the field if it was there already.
  Field* Insert(const std::string& name, const DataType& type) {
    const auto [place, is_new] = fields_.try_emplace(options_.is_case_sensitive ? name : AsciiLower(name), name, type);
    return is_new ? nullptr : &place->second;
  }

  const ReadOptions& options_;
  std::map<std::string, Field> fields_;
};

bool LooksLikeDouble(std::string_view text) {
  const std::string_view digits = text.substr(text.starts_with('-') || text.starts_with('+') ? 1 : 0);
  const auto is_numeric = [](char character) { return IsDigit(character) || character == '.'; };
  return !digits.empty() && is_numeric(digits.front()) && is_numeric(digits.back()) && ParseDouble(text);
}

DataType TypeOfText(std::string_view raw, const ReadOptions& options) {
  const std::optional<std::string_view> text = options.ValueOf(raw);
  if (!options.infers_types) return TypeId::kString;
  if (!text || text->empty()) return TypeId::kNull;
  if (ParseInteger(*text)) return TypeId::kLong;
  if (const auto decimal = ParseDecimalLiteral(*text); decimal && options.prefers_decimal) {
    return DataType::Decimal(decimal->precision, decimal->scale);
  }
  if (LooksLikeDouble(*text)) return TypeId::kDouble;
  if (ReadBoolean(*text)) return TypeId::kBoolean;
  if (ReadDate(*text, options.values)) return TypeId::kDate;
  if (options.prefers_timestamp_ntz && ReadTimestampNtz(*text, options.values)) return TypeId::kTimestampNtz;
  return ReadTimestamp(*text, options.values) ? TypeId::kTimestamp : TypeId::kString;
}

DataType TypeOfElement(pugi::xml_node element, const ReadOptions& options);

DataType StructOfElement(pugi::xml_node element, const ReadOptions& options) {
  FieldSet fields(options);
  for (const pugi::xml_attribute attribute : element.attributes()) {
    if (options.excludes_attributes) break;
    fields.Add(options.attribute_prefix + attribute.name(), TypeOfText(attribute.value(), options));
  }
  for (const pugi::xml_node child : element.children()) {
    if (!IsText(child)) {
      fields.Add(child.name(), TypeOfElement(child, options));
    } else if (!Trim(child.value()).empty()) {
      fields.Add(options.value_tag, TypeOfText(child.value(), options));
    }
  }
  return fields.Finish();
}

DataType TypeOfElement(pugi::xml_node element, const ReadOptions& options) {
  DataType type = StructOfElement(element, options);
  const std::span<const Field> fields = type.fields();
  if (fields.empty()) return TypeId::kNull;
  if (fields.size() == 1 && fields[0].name == options.value_tag && !fields[0].type.IsNested()) return fields[0].type;
  return type;
}

}  // namespace

std::optional<DataType> InferRecordType(std::string_view record, const ReadOptions& options) {
  Document document;
  if (document.Parse(record, Document::Use::kRecord)) return std::nullopt;
  if (options.ignores_namespaces) document.DropPrefixes(/*of_declarations=*/true);
  return StructOfElement(document.root(), options);
}

DataType UniteTypes(const DataType& left, const DataType& right, const ReadOptions& options) {
  const bool has_void = left.Is(TypeId::kNull) || right.Is(TypeId::kNull);
  if (has_void || (!left.IsNested() && !right.IsNested())) return UniteInferredTypes(left, right);
  if (left.Is(TypeId::kArray) || right.Is(TypeId::kArray)) {
    const auto element = [](const DataType& type) { return type.Is(TypeId::kArray) ? type.element() : type; };
    return DataType::Array(UniteTypes(element(left), element(right), options));
  }
  // A plain value fits a struct that has a field for its text.
  FieldSet fields(options);
  for (const auto& [type, other] : {std::pair(left, right), std::pair(right, left)}) {
    const bool is_struct = type.Is(TypeId::kStruct);
    if (!is_struct &&
        !(other.Is(TypeId::kStruct) && std::ranges::contains(other.fields(), options.value_tag, &Field::name))) {
      return TypeId::kString;
    }
    fields.Unite(is_struct ? type : DataType::Struct({{options.value_tag, type}}));
  }
  return fields.Finish();
}

}  // namespace firesteel::core::xml
