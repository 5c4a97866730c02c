#include "formats/type_json.h"

#include <nlohmann/json.hpp>

#include "formats/type_strings.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::ordered_json;

DataType TypeOf(const Json& json);

Field FieldOf(const Json& json) {
  const Json metadata = json.value("metadata", Json::object());
  Field field{json.at("name").get<std::string>(), TypeOf(json.at("type")), json.value("nullable", true),
              metadata.empty() ? "" : metadata.dump()};
  if (metadata.contains("__COLLATIONS")) {
    Fail(kUnsupportedFeature, "The field {} has a collation. Give the schema as DDL text.", QuoteName(field.name));
  }
  return field;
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

bool LimitDepth(int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
  if (depth > 3 * DataType::kMaxNesting) Fail(kNestedTooDeeply, "The JSON of a type nests too deeply.");
  return true;
}

}  // namespace

std::optional<DataType> ParseTypeJson(std::string_view text) {
  if (!Trim(text).starts_with('{') && !Trim(text).starts_with('"')) return std::nullopt;
  try {
    return TypeOf(Json::parse(text, LimitDepth));
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace firesteel::core
