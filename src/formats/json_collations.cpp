#include "formats/json_collations.h"

#include <nlohmann/json.hpp>
#include <string>

#include "base/text.h"
#include "column/collation.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kCollationsKey = "__COLLATIONS";

/// The fields of a struct inside have metadata of their own.
void SetCollations(const Json& collations, const std::string& path, Json& type) {
  if (type == "string" && collations.contains(path)) {
    const std::string provider_and_name = collations.at(path).get<std::string>();
    type = "string collate " + QuoteName(provider_and_name.substr(provider_and_name.find('.') + 1));
  }
  for (const std::string part : {"element", "key", "value"}) {
    if (type.contains(part + "Type")) SetCollations(collations, Format("{}.{}", path, part), type.at(part + "Type"));
  }
}

void AddCollationsAt(const std::string& path, const DataType& type, Json& metadata) {
  if (!type.IsCollated()) return;
  if (type.Is(TypeId::kString)) {
    const bool is_icu = Collation::Of(type.collation()).kind == Collation::Kind::kIcu;
    metadata[kCollationsKey][path] = Format("{}.{}", is_icu ? "icu" : "spark", CollationName(type.collation()));
  } else if (!type.Is(TypeId::kStruct)) {
    for (const Field& part : (type.Is(TypeId::kMap) ? type.element() : type).fields()) {
      AddCollationsAt(Format("{}.{}", path, part.name), part.type, metadata);
    }
  }
}

}  // namespace

void AddCollations(const Field& field, Json& metadata) { AddCollationsAt(field.name, field.type, metadata); }

Json WithCollationsInType(Json field) {
  if (!field.contains("metadata") || !field.at("metadata").contains(kCollationsKey)) return field;
  Json& metadata = field.at("metadata");
  SetCollations(metadata.at(kCollationsKey), field.at("name").get<std::string>(), field.at("type"));
  metadata.erase(kCollationsKey);
  return field;
}

}  // namespace firesteel::core
