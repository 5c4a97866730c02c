#include <algorithm>
#include <nlohmann/json.hpp>

#include "sources/avro/format.h"
#include "sources/avro/schema.h"
#include "sources/stored_decimals.h"
#include "sources/stored_schemas.h"

namespace firesteel::core::avro_files {
namespace {

using Json = nlohmann::ordered_json;

constexpr ErrorClass kBadName{"INVALID_COLUMN_NAME_AS_PATH", "46121", ErrorKind::kAnalysis};

std::string CheckedName(const std::string& name) {
  const auto is_digit = [](char byte) { return byte >= '0' && byte <= '9'; };
  const auto is_allowed = [&](char byte) {
    return is_digit(byte) || byte == '_' || (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') ||
           static_cast<uint8_t>(byte) >= 0x80U;
  };
  if (name.empty() || is_digit(name.front()) || !std::ranges::all_of(name, is_allowed)) {
    Fail(kBadName, "Avro cannot hold the name {}. Use letters, digits and underscores, and no digit first.",
         QuoteName(name));
  }
  return name;
}

/// What a record or a fixed is called, if the type needs one.
struct Name {
  std::string name;
  std::string name_space;

  std::string Full() const { return name_space.empty() ? name : name_space + "." + name; }
};

Json Logical(std::string_view stored, std::string_view logical) { return {{"type", stored}, {"logicalType", logical}}; }

Json ToJson(const DataType& type, bool is_nullable, const Name& name, const Field& column);

/// `column` is the one that the record is part of, or none for a whole row.
Json Record(std::span<const Field> fields, const Name& name, const Field* column) {
  Json record = {{"type", "record"}, {"name", CheckedName(name.name)}};
  if (!name.name_space.empty()) record["namespace"] = name.name_space;
  record["fields"] = Json::array();
  for (const Field& field : fields) {
    const Name inner{CheckedName(field.name), name.Full()};
    record["fields"].push_back(
        {{"name", field.name},
         {"type", ToJson(field.type, field.nullable, inner, column != nullptr ? *column : field)}});
  }
  return record;
}

Json ValueJson(const DataType& type, const Name& name, const Field& column) {
  switch (type.id()) {
    case TypeId::kBoolean:
    case TypeId::kFloat:
    case TypeId::kDouble:
      return type.ToString();
    case TypeId::kByte:
    case TypeId::kShort:
    case TypeId::kInt:
      return "int";
    case TypeId::kLong:
      return "long";
    case TypeId::kString:
      return "string";
    case TypeId::kBinary:
      return "bytes";
    case TypeId::kDate:
      return Logical("int", "date");
    case TypeId::kTimestamp:
      return Logical("long", "timestamp-micros");
    case TypeId::kTimestampNtz:
      return Logical("long", "local-timestamp-micros");
    case TypeId::kYearMonthInterval:
    case TypeId::kDayTimeInterval:
      return {{"type", type.Is(TypeId::kDayTimeInterval) ? "long" : "int"}, {kSparkTypeKey, type.ToString()}};
    case TypeId::kDecimal:
      return {{"type", "fixed"},          {"name", "fixed"},
              {"namespace", name.Full()}, {"size", BytesForDigits(type.precision())},
              {"logicalType", "decimal"}, {"precision", type.precision()},
              {"scale", type.scale()}};
    case TypeId::kArray:
      return {{"type", "array"}, {"items", ToJson(type.element(), type.contains_null(), name, column)}};
    case TypeId::kMap:
      if (!type.key().Is(TypeId::kString)) FailUnsupportedColumn(kFormat, column);
      return {{"type", "map"}, {"values", ToJson(type.value(), type.contains_null(), name, column)}};
    case TypeId::kStruct:
      return Record(type.fields(), name, &column);
    default:
      FailUnsupportedColumn(kFormat, column);
  }
}

Json ToJson(const DataType& type, bool is_nullable, const Name& name, const Field& column) {
  if (type.Is(TypeId::kNull)) return "null";
  return is_nullable ? Json::array({ValueJson(type, name, column), "null"}) : ValueJson(type, name, column);
}

}  // namespace

std::string ToAvroSchema(const Schema& schema, const std::string& name, const std::string& name_space) {
  return Record(schema, {name, name_space}, nullptr)
      .dump(-1, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace firesteel::core::avro_files
