#include "formats/type_json.h"

#include <nlohmann/json.hpp>

#include "formats/json_collations.h"
#include "formats/type_strings.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::ordered_json;

DataType TypeOf(const Json& json);

Field FieldOf(const Json& written) {
  const Json json = WithCollationsInType(written);
  const Json metadata = json.value("metadata", Json::object());
  return {json.at("name").get<std::string>(), TypeOf(json.at("type")), json.value("nullable", true),
          metadata.empty() ? "" : metadata.dump()};
}

DataType TypeOf(const Json& json) {
  if (json.is_string()) return ParseType(json.get<std::string>());
  const std::string kind = json.at("type").get<std::string>();
  if (kind == "array") return DataType::Array(TypeOf(json.at("elementType")), json.at("containsNull").get<bool>());
  if (kind == "map") {
    return DataType::Map(TypeOf(json.at("keyType")), TypeOf(json.at("valueType")),
                         json.at("valueContainsNull").get<bool>());
  }
  if (kind == "udt") return TypeOf(json.at("sqlType"));
  Schema fields;
  for (const Json& field : json.at("fields")) fields.push_back(FieldOf(field));
  return DataType::Struct(std::move(fields));
}

Json JsonOf(const DataType& type);

Json FieldJson(const Field& field) {
  Json metadata = field.metadata.empty() ? Json::object() : Json::parse(field.metadata);
  AddCollations(field, metadata);
  return {{"name", field.name}, {"type", JsonOf(field.type)}, {"nullable", field.nullable}, {"metadata", metadata}};
}

Json JsonOf(const DataType& type) {
  switch (type.id()) {
    case TypeId::kString:
      return "string";
    case TypeId::kArray:
      return {{"type", "array"}, {"elementType", JsonOf(type.element())}, {"containsNull", type.contains_null()}};
    case TypeId::kMap:
      return {{"type", "map"},
              {"keyType", JsonOf(type.key())},
              {"valueType", JsonOf(type.value())},
              {"valueContainsNull", type.contains_null()}};
    case TypeId::kStruct: {
      Json fields = Json::array();
      for (const Field& field : type.fields()) fields.push_back(FieldJson(field));
      return {{"type", "struct"}, {"fields", fields}};
    }
    default:
      return TypeName(type);
  }
}

bool LimitDepth(int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
  if (depth > 3 * DataType::kMaxNesting) Fail(kNestedTooDeeply, "The JSON of a type nests too deeply.");
  return true;
}

}  // namespace

std::string TypeName(const DataType& type) {
  switch (type.id()) {
    case TypeId::kByte:
      return "byte";
    case TypeId::kShort:
      return "short";
    case TypeId::kInt:
      return "integer";
    case TypeId::kLong:
      return "long";
    case TypeId::kArray:
      return "array";
    case TypeId::kMap:
      return "map";
    case TypeId::kStruct:
      return "struct";
    default:
      return type.ToString();
  }
}

std::string TypeToJson(const DataType& type) {
  return JsonOf(type).dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

std::optional<DataType> ParseTypeJson(std::string_view text) {
  if (!Trim(text).starts_with('{') && !Trim(text).starts_with('"')) return std::nullopt;
  try {
    return TypeOf(Json::parse(text, LimitDepth));
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace firesteel::core
