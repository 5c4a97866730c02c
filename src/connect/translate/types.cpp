// Types as messages, and as the JSON of PySpark's DataType.json().
#include <google/protobuf/text_format.h>
#include <spark/connect/types.pb.h>

#include <nlohmann/json.hpp>

#include "column/collation.h"
#include "connect/translate/translation.h"
#include "formats/json_collations.h"
#include "formats/type_strings.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::ordered_json;

constexpr ErrorClass kUnsupportedType{"UNSUPPORTED_DATATYPE", "0A000", ErrorKind::kParse};
constexpr ErrorClass kNotASchema{"INVALID_SCHEMA.NON_STRUCT_TYPE", "42K07", ErrorKind::kAnalysis};
constexpr ErrorClass kBadJsonType{"INVALID_JSON_DATA_TYPE", "2203G", ErrorKind::kIllegalArgument};

/// In the metadata of a field that holds a user-defined type: the field's whole type, as the client sent it.
constexpr std::string_view kWrittenTypeKey = "__firesteel_type";

Json ParseJson(std::string_view text) {
  const auto limit_depth = [](int depth, Json::parse_event_t /*event*/, const Json& /*value*/) {
    if (depth > 3 * DataType::kMaxNesting)
      Fail(kNestedTooDeeply, "The JSON of a type or its metadata nests too deeply.");
    return true;
  };
  return Json::parse(text, limit_depth, /*allow_exceptions=*/false);
}

Json ParseMetadata(std::string_view text) {
  if (text.empty()) return Json::object();
  Json metadata = ParseJson(text);
  if (!metadata.is_object()) Fail(kInvalidPlanInput, "The metadata of a column must be a JSON object, not {}.", text);
  return metadata;
}

std::string MetadataText(const Json& metadata) { return metadata.empty() ? "" : metadata.dump(); }

/// Not counting those in a struct, whose fields remember their own.
bool HoldsUserType(const pb::DataType& type) {
  if (type.has_array()) return HoldsUserType(type.array().element_type());
  if (type.has_map()) return HoldsUserType(type.map().key_type()) || HoldsUserType(type.map().value_type());
  return type.has_udt();
}

template <typename Message>
DataType IntervalFromProto(const Message& interval, IntervalField first, IntervalField last) {
  const int count = static_cast<int>(last) - static_cast<int>(first) + 1;
  const int start = interval.start_field();
  int end = interval.has_start_field() ? start : count - 1;
  if (interval.has_end_field()) end = interval.end_field();
  if (start < 0 || start > end || end >= count) {
    Fail(kInvalidPlanInput, "No interval type runs from field {} to field {}.", start, end);
  }
  const auto field = [&](int offset) { return static_cast<IntervalField>(static_cast<int>(first) + offset); };
  return DataType::Interval(field(start), field(end));
}

template <typename Message>
void IntervalToProto(const DataType& type, IntervalField first, Message& interval) {
  interval.set_start_field(static_cast<int>(type.start_field()) - static_cast<int>(first));
  interval.set_end_field(static_cast<int>(type.end_field()) - static_cast<int>(first));
}

DataType StringFromProto(const pb::DataType_String& type) {
  return DataType::String(type.collation().empty() ? CollationId::kBinary : ParseCollation(type.collation()));
}

DataType StructFromProto(const pb::DataType_Struct& type) {
  Schema fields;
  for (const pb::DataType_StructField& field : type.fields()) {
    fields.push_back({field.name(), TypeFromProto(field.data_type()), field.nullable(),
                      MetadataFromProto(field.metadata(), field.data_type())});
  }
  return DataType::Struct(std::move(fields));
}

void FieldToProto(const Field& field, pb::DataType_StructField& message) {
  message.set_name(field.name);
  message.set_nullable(field.nullable);
  TypeToProto(field.type, *message.mutable_data_type());
  if (field.metadata.empty()) return;
  Json metadata = ParseMetadata(field.metadata);
  if (const auto found = metadata.find(kWrittenTypeKey); found != metadata.end() && found->is_string()) {
    google::protobuf::TextFormat::Parser parser;
    parser.SetRecursionLimit(DataType::kMaxNesting);
    pb::DataType written;
    if (parser.ParseFromString(found->get<std::string>(), &written) && TypeFromProto(written).SameAs(field.type)) {
      *message.mutable_data_type() = std::move(written);
    }
    metadata.erase(found);
  }
  if (!metadata.empty()) message.set_metadata(metadata.dump());
}

void JsonToProto(const Json& json, pb::DataType& type);

void JsonFieldsToProto(const Json& fields, pb::DataType_Struct& type) {
  for (const Json& written : fields) {
    const Json json = WithCollationsInType(written);
    pb::DataType_StructField& field = *type.add_fields();
    field.set_name(json.at("name").get<std::string>());
    field.set_nullable(json.value("nullable", true));
    JsonToProto(json.at("type"), *field.mutable_data_type());
    field.set_metadata(MetadataText(json.value("metadata", Json::object())));
  }
}

void JsonUserTypeToProto(const Json& json, pb::DataType_UDT& type) {
  const auto has = [&](const char* key) { return json.contains(key) && json.at(key).is_string(); };
  type.set_type("udt");
  if (has("class")) type.set_jvm_class(json.at("class").get<std::string>());
  if (has("pyClass")) type.set_python_class(json.at("pyClass").get<std::string>());
  if (has("serializedClass")) type.set_serialized_python_class(json.at("serializedClass").get<std::string>());
  JsonToProto(json.at("sqlType"), *type.mutable_sql_type());
}

void JsonToProto(const Json& json, pb::DataType& type) {
  if (json.is_string()) {
    // Older clients call VOID "null".
    const std::string name = json.get<std::string>();
    TypeToProto(name == "null" ? DataType() : ParseType(name), type);
    return;
  }
  const std::string kind = json.at("type").get<std::string>();
  if (kind == "struct") {
    JsonFieldsToProto(json.at("fields"), *type.mutable_struct_());
  } else if (kind == "array") {
    JsonToProto(json.at("elementType"), *type.mutable_array()->mutable_element_type());
    type.mutable_array()->set_contains_null(json.at("containsNull").get<bool>());
  } else if (kind == "map") {
    JsonToProto(json.at("keyType"), *type.mutable_map()->mutable_key_type());
    JsonToProto(json.at("valueType"), *type.mutable_map()->mutable_value_type());
    type.mutable_map()->set_value_contains_null(json.at("valueContainsNull").get<bool>());
  } else if (kind == "udt") {
    JsonUserTypeToProto(json, *type.mutable_udt());
  } else {
    Fail(kBadJsonType, "'{}' is no kind of type.", kind);
  }
}

bool LooksLikeJson(std::string_view text) { return Trim(text).starts_with('{') || Trim(text).starts_with('"'); }

DataType ParseJsonType(std::string_view text) {
  const Json json = ParseJson(text);
  if (json.is_discarded()) Fail(kBadJsonType, "This type is not valid JSON: {}", text);
  pb::DataType type;
  try {
    JsonToProto(json, type);
  } catch (const Json::exception& error) {
    Fail(kBadJsonType, "This JSON does not describe a type ({}): {}", error.what(), text);
  }
  return TypeFromProto(type);
}

Schema FieldsOf(const DataType& type) {
  if (!type.Is(TypeId::kStruct)) Fail(kNotASchema, "A schema is a list of columns, not the type {}.", type.ToSql());
  return {type.fields().begin(), type.fields().end()};
}

}  // namespace

std::string MetadataFromProto(std::string_view json, const pb::DataType& type) {
  Json metadata = ParseMetadata(json);
  if (HoldsUserType(type)) {
    std::string written;
    google::protobuf::TextFormat::PrintToString(type, &written);
    metadata[kWrittenTypeKey] = written;
  }
  return MetadataText(metadata);
}

DataType TypeFromProto(const pb::DataType& type) {
  switch (type.kind_case()) {
    case pb::DataType::kNull:
      return TypeId::kNull;
    case pb::DataType::kBinary:
      return TypeId::kBinary;
    case pb::DataType::kBoolean:
      return TypeId::kBoolean;
    case pb::DataType::kByte:
      return TypeId::kByte;
    case pb::DataType::kShort:
      return TypeId::kShort;
    case pb::DataType::kInteger:
      return TypeId::kInt;
    case pb::DataType::kLong:
      return TypeId::kLong;
    case pb::DataType::kFloat:
      return TypeId::kFloat;
    case pb::DataType::kDouble:
      return TypeId::kDouble;
    case pb::DataType::kDecimal:
      if (!type.decimal().has_precision()) return TypeId::kDecimal;
      return DataType::Decimal(type.decimal().precision(), type.decimal().scale());
    case pb::DataType::kString:
      return StringFromProto(type.string());
    case pb::DataType::kChar:
    case pb::DataType::kVarChar:
      return TypeId::kString;
    case pb::DataType::kDate:
      return TypeId::kDate;
    case pb::DataType::kTimestamp:
      return TypeId::kTimestamp;
    case pb::DataType::kTimestampNtz:
      return TypeId::kTimestampNtz;
    case pb::DataType::kTime:
      return type.time().has_precision() ? DataType::Time(type.time().precision()) : TypeId::kTime;
    case pb::DataType::kCalendarInterval:
      return TypeId::kCalendarInterval;
    case pb::DataType::kYearMonthInterval:
      return IntervalFromProto(type.year_month_interval(), IntervalField::kYear, IntervalField::kMonth);
    case pb::DataType::kDayTimeInterval:
      return IntervalFromProto(type.day_time_interval(), IntervalField::kDay, IntervalField::kSecond);
    case pb::DataType::kVariant:
      return TypeId::kVariant;
    case pb::DataType::kArray:
      return DataType::Array(TypeFromProto(type.array().element_type()), type.array().contains_null());
    case pb::DataType::kMap:
      return DataType::Map(TypeFromProto(type.map().key_type()), TypeFromProto(type.map().value_type()),
                           type.map().value_contains_null());
    case pb::DataType::kStruct:
      return StructFromProto(type.struct_());
    case pb::DataType::kUdt:
      if (!type.udt().has_sql_type()) FailJvmCode(Format("The user-defined type {}", type.udt().jvm_class()));
      return TypeFromProto(type.udt().sql_type());
    case pb::DataType::kUnparsed:
      return ParseTypeText(type.unparsed().data_type_string());
    case pb::DataType::KIND_NOT_SET:
      Fail(kInvalidPlanInput, "The request holds a type that is empty, or from a Spark newer than 4.1.");
    default:
      Fail(kUnsupportedType, "The type {} is not supported.",
           AsciiUpper(pb::DataType::descriptor()->FindFieldByNumber(type.kind_case())->name()));
  }
}

void TypeToProto(const DataType& type, pb::DataType& message) {
  switch (type.id()) {
    case TypeId::kNull:
      message.mutable_null();
      return;
    case TypeId::kBoolean:
      message.mutable_boolean();
      return;
    case TypeId::kByte:
      message.mutable_byte();
      return;
    case TypeId::kShort:
      message.mutable_short_();
      return;
    case TypeId::kInt:
      message.mutable_integer();
      return;
    case TypeId::kLong:
      message.mutable_long_();
      return;
    case TypeId::kDecimal:
      message.mutable_decimal()->set_precision(type.precision());
      message.mutable_decimal()->set_scale(type.scale());
      return;
    case TypeId::kFloat:
      message.mutable_float_();
      return;
    case TypeId::kDouble:
      message.mutable_double_();
      return;
    case TypeId::kString:
      message.mutable_string()->set_collation(CollationName(type.collation()));
      return;
    case TypeId::kBinary:
      message.mutable_binary();
      return;
    case TypeId::kDate:
      message.mutable_date();
      return;
    case TypeId::kTimestamp:
      message.mutable_timestamp();
      return;
    case TypeId::kTimestampNtz:
      message.mutable_timestamp_ntz();
      return;
    case TypeId::kTime:
      message.mutable_time()->set_precision(type.precision());
      return;
    case TypeId::kVariant:
      message.mutable_variant();
      return;
    case TypeId::kYearMonthInterval:
      IntervalToProto(type, IntervalField::kYear, *message.mutable_year_month_interval());
      return;
    case TypeId::kDayTimeInterval:
      IntervalToProto(type, IntervalField::kDay, *message.mutable_day_time_interval());
      return;
    case TypeId::kCalendarInterval:
      message.mutable_calendar_interval();
      return;
    case TypeId::kArray:
      TypeToProto(type.element(), *message.mutable_array()->mutable_element_type());
      message.mutable_array()->set_contains_null(type.contains_null());
      return;
    case TypeId::kMap:
      TypeToProto(type.key(), *message.mutable_map()->mutable_key_type());
      TypeToProto(type.value(), *message.mutable_map()->mutable_value_type());
      message.mutable_map()->set_value_contains_null(type.contains_null());
      return;
    case TypeId::kStruct:
      SchemaToProto(FieldsOf(type), message);
      return;
  }
}

Schema SchemaFromProto(const pb::DataType& type) { return FieldsOf(TypeFromProto(type)); }

void SchemaToProto(const Schema& schema, pb::DataType& message) {
  pb::DataType_Struct& fields = *message.mutable_struct_();
  for (const Field& field : schema) FieldToProto(field, *fields.add_fields());
}

Schema ParseSchemaText(std::string_view text, const Settings& settings) {
  return LooksLikeJson(text) ? FieldsOf(ParseJsonType(text)) : ParseSchema(text, settings);
}

DataType ParseTypeText(std::string_view text, const Settings& settings) {
  if (LooksLikeJson(text)) return ParseJsonType(text);
  try {
    return ParseType(text, settings);
  } catch (const QueryError& error) {
    // With no blank or colon it cannot be a list of columns, and this error is the more useful one.
    if (Trim(text).find_first_of(" \t\n:") == std::string_view::npos) throw;
  }
  return DataType::Struct(ParseSchema(text, settings));
}

}  // namespace firesteel::core
