#include "formats/type_json.h"

#include <nlohmann/json.hpp>

#include "column/collation.h"
#include "formats/type_strings.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kCollationsKey = "__COLLATIONS";

DataType TypeOf(const Json& json, const Json& collations, const std::string& path);

Field FieldOf(const Json& json) {
  const std::string name = json.at("name").get<std::string>();
  Json metadata = json.value("metadata", Json::object());
  DataType type = TypeOf(json.at("type"), metadata.value(kCollationsKey, Json::object()), name);
  metadata.erase(kCollationsKey);
  return {name, std::move(type), json.value("nullable", true), metadata.empty() ? "" : metadata.dump()};
}

/// `collations` are those of the field around the type, by path: {"tags.element": "icu.de"}.
DataType TypeOf(const Json& json, const Json& collations, const std::string& path) {
  if (json == "string" && collations.contains(path)) {
    const std::string provider_and_name = collations.at(path).get<std::string>();
    return DataType::String(ParseCollation(provider_and_name.substr(provider_and_name.find('.') + 1)));
  }
  if (json.is_string()) return ParseType(json.get<std::string>());
  const auto part = [&](const std::string& name) {
    return TypeOf(json.at(name + "Type"), collations, path + "." + name);
  };
  const std::string kind = json.at("type").get<std::string>();
  if (kind == "array") return DataType::Array(part("element"), json.at("containsNull").get<bool>());
  if (kind == "map") return DataType::Map(part("key"), part("value"), json.at("valueContainsNull").get<bool>());
  if (kind == "udt") return part("sql");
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
    return TypeOf(Json::parse(text, LimitDepth), Json::object(), "");
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

}  // namespace firesteel::core
