#include "catalog/column_metadata.h"

#include <charconv>
#include <nlohmann/json.hpp>

namespace firesteel::core {
namespace {

nlohmann::json ParseObject(const std::string& metadata) {
  nlohmann::json parsed = nlohmann::json::parse(metadata, nullptr, /*allow_exceptions=*/false);
  return parsed.is_object() ? parsed : nlohmann::json::object();
}

}  // namespace

std::optional<std::string> FindMetadata(const std::string& metadata, std::string_view key) {
  if (!metadata.contains(key)) return std::nullopt;
  const nlohmann::json object = ParseObject(metadata);
  const auto found = object.find(key);
  if (found == object.end() || !found->is_string()) return std::nullopt;
  return found->get<std::string>();
}

void SetMetadata(std::string& metadata, std::string_view key, const std::optional<std::string>& text) {
  nlohmann::json object = ParseObject(metadata);
  if (text.has_value()) {
    object[key] = *text;
  } else {
    object.erase(key);
  }
  metadata = object.empty() ? "" : object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<LengthLimit> FindLengthLimit(const std::string& metadata) {
  const std::string type = FindMetadata(metadata, kSizedTypeKey).value_or("");
  LengthLimit limit{.is_padded = type.starts_with("char(")};
  if (!limit.is_padded && !type.starts_with("varchar(")) return std::nullopt;
  std::from_chars(type.data() + type.find('(') + 1, type.data() + type.size(), limit.characters);
  return limit;
}

}  // namespace firesteel::core
