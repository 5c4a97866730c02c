#include "functions/literal_text.h"

#include <cmath>
#include <vector>

#include "column/collation.h"
#include "formats/datetimes.h"
#include "formats/decimals.h"
#include "formats/intervals.h"
#include "formats/times.h"
#include "formats/variant_json.h"

namespace firesteel::core {
namespace {

std::string Quote(std::string_view text) {
  std::string quoted = "'";
  for (const char character : text) {
    if (character == '\'' || character == '\\') quoted += '\\';
    quoted += character;
  }
  return quoted + '\'';
}

std::string BinarySql(std::string_view bytes) {
  std::string text = "X'";
  for (const char byte : bytes) text += Format("{:02X}", static_cast<uint8_t>(byte));
  return text + '\'';
}

std::string NumberText(const Value& value) {
  const DataType& type = value.type();
  if (type.Is(TypeId::kFloat)) return Written(WriteFloat, static_cast<float>(value.AsDouble()));
  if (type.Is(TypeId::kDouble)) return Written(WriteDouble, value.AsDouble());
  return Written(WriteJavaDecimal, value.AsInt128(), type.Is(TypeId::kDecimal) ? type.scale() : 0);
}

std::string NumberSql(const Value& value) {
  const std::string text = NumberText(value);
  switch (value.type().id()) {
    case TypeId::kByte:
      return text + "Y";
    case TypeId::kShort:
      return text + "S";
    case TypeId::kLong:
      return text + "L";
    case TypeId::kDecimal:
      return text + "BD";
    case TypeId::kFloat:
      return Format("CAST('{}' AS FLOAT)", text);
    case TypeId::kDouble:
      return std::isfinite(value.AsDouble()) ? text + "D" : Format("CAST('{}' AS DOUBLE)", text);
    default:
      return Format("{}", text);
  }
}

std::string NestedSql(const Value& value, const TimeZone& zone) {
  const DataType& type = value.type();
  std::vector<std::string> parts;
  for (size_t index = 0; index < value.children().size(); ++index) {
    const Value& child = value.children()[index];
    if (type.Is(TypeId::kStruct)) parts.push_back(Quote(type.fields()[index].name));
    if (type.Is(TypeId::kMap)) parts.push_back(LiteralSql(child.children()[0], zone));
    parts.push_back(LiteralSql(type.Is(TypeId::kMap) ? child.children()[1] : child, zone));
  }
  const std::string arguments = JoinText(parts, ", ");
  if (type.Is(TypeId::kStruct)) return Format("NAMED_STRUCT({})", arguments);
  return Format("{}({})", type.Is(TypeId::kMap) ? "MAP" : "ARRAY", arguments);
}

}  // namespace

std::string LiteralSql(const Value& value, const TimeZone& zone) {
  const DataType& type = value.type();
  if (value.is_null()) return type.Is(TypeId::kNull) ? "NULL" : Format("CAST(NULL AS {})", type.ToSql());
  switch (type.id()) {
    case TypeId::kBoolean:
      return value.AsBoolean() ? "true" : "false";
    case TypeId::kString:
      return Quote(value.AsString()) + (type.IsCollated() ? " collate " + CollationName(type.collation()) : "");
    case TypeId::kBinary:
      return BinarySql(value.AsString());
    case TypeId::kVariant:
      return Format("PARSE_JSON({})", Quote(VariantsToJson(Vector::Constant(value, 1), zone).GetValue(0).AsString()));
    case TypeId::kDate:
      return Format("DATE '{}'", Written(WriteDate, static_cast<int32_t>(value.AsInt64())));
    case TypeId::kTimestamp:
      return Format("TIMESTAMP '{}'", Written(WriteTimestamp, zone.ToLocal(value.AsInt64())));
    case TypeId::kTimestampNtz:
      return Format("TIMESTAMP_NTZ '{}'", Written(WriteTimestamp, value.AsInt64()));
    case TypeId::kTime:
      return Format("TIME '{}'", Written(WriteTime, value.AsInt64()));
    case TypeId::kYearMonthInterval:
    case TypeId::kDayTimeInterval:
      return Written(WriteInterval, value.AsInt64(), type);
    case TypeId::kCalendarInterval:
      return Format("INTERVAL '{}'", Written(WriteCalendarInterval, CalendarInterval::Unpack(value.AsInt128())));
    default:
      return type.IsNested() ? NestedSql(value, zone) : NumberSql(value);
  }
}

std::string LiteralName(const Value& value, const TimeZone& zone) {
  if (value.is_null()) return "NULL";
  if (value.type().Is(TypeId::kString) && !value.type().IsCollated()) return value.AsString();
  return value.type().IsNumeric() ? NumberText(value) : LiteralSql(value, zone);
}

}  // namespace firesteel::core
