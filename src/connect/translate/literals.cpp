// Values as messages.
#include <spark/connect/expressions.pb.h>

#include <algorithm>
#include <array>

#include "column/slots.h"
#include "connect/translate/translation.h"
#include "formats/decimals.h"
#include "formats/times.h"

namespace firesteel::core {
namespace {

using Message = pb::Expression_Literal;

constexpr ErrorClass kBadDecimal{"DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "22003", ErrorKind::kArithmetic};

Value DecimalFromProto(const pb::Expression_Literal_Decimal& decimal) {
  const auto written = ParseDecimalLiteral(decimal.value());
  if (!written.has_value()) Fail(kBadDecimal, "{} is not a decimal of at most 38 digits.", decimal.value());
  const int scale = std::max(written->scale, decimal.scale());
  const DataType type = DataType::Decimal(std::max({written->precision, decimal.precision(), scale}), scale);
  const std::optional<Int128> unscaled = Rescale(written->unscaled, written->scale, type.precision(), scale);
  if (!unscaled.has_value()) Fail(kBadDecimal, "{} does not fit in {}.", decimal.value(), type.ToSql());
  return Value::FromInteger(type, *unscaled);
}

Value TimeFromProto(const pb::Expression_Literal_Time& time) {
  if (time.nano() < 0 || MicrosOfTime(time.nano()) >= kMicrosPerDay) {
    Fail(kInvalidPlanInput, "{} nanoseconds since midnight is not a time.", time.nano());
  }
  return Value::FromInteger(time.has_precision() ? DataType::Time(time.precision()) : TypeId::kTime,
                            TruncateTime(time.nano(), DataType::kMaxTimePrecision));
}

Value Convert(const Message& literal, const DataType* expected);

/// An element or field. Its container's type says what it must be, and whether it may be NULL.
Value ConvertPart(const Message& literal, const Field& field) {
  Value value = literal.has_null() ? Value::Null(field.type) : Convert(literal, &field.type);
  const DataType& type = value.type();
  if (value.is_null() && !field.nullable) Fail(kInvalidPlanInput, "A literal has NULL where its type allows none.");
  if (type == field.type) return value;
  if (type.Is(TypeId::kDecimal) && field.type.Is(TypeId::kDecimal)) {
    const auto unscaled = Rescale(value.AsInt128(), type.scale(), field.type.precision(), field.type.scale());
    if (unscaled.has_value()) return Value::FromInteger(field.type, *unscaled);
  }
  if (type.IsAnsiInterval() && type.id() == field.type.id()) return Value::FromInteger(field.type, value.AsInt128());
  Fail(kInvalidPlanInput, "A literal holds a {} where its type has {}.", type.ToSql(), field.type.ToSql());
}

// Spark 4.1 moved the type of a nested literal to `data_type`; older clients use the deprecated fields.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"
DataType NestedType(const Message& literal) {
  if (literal.has_data_type()) return TypeFromProto(literal.data_type());
  if (literal.has_array()) return DataType::Array(TypeFromProto(literal.array().element_type()));
  if (literal.has_struct_()) return TypeFromProto(literal.struct_().struct_type());
  return DataType::Map(TypeFromProto(literal.map().key_type()), TypeFromProto(literal.map().value_type()));
}

void SetNestedType(const DataType& type, Message& literal) {
  TypeToProto(type, *literal.mutable_data_type());
  if (type.Is(TypeId::kArray)) {
    TypeToProto(type.element(), *literal.mutable_array()->mutable_element_type());
  } else if (type.Is(TypeId::kMap)) {
    TypeToProto(type.key(), *literal.mutable_map()->mutable_key_type());
    TypeToProto(type.value(), *literal.mutable_map()->mutable_value_type());
  } else {
    TypeToProto(type, *literal.mutable_struct_()->mutable_struct_type());
  }
}
#pragma GCC diagnostic pop

Value NestedFromProto(const Message& literal, const DataType& type) {
  const std::span<const Field> fields = type.fields();
  std::vector<Value> parts;
  if (literal.has_array() && type.Is(TypeId::kArray)) {
    for (const Message& element : literal.array().elements()) parts.push_back(ConvertPart(element, fields[0]));
  } else if (literal.has_struct_() && type.Is(TypeId::kStruct) &&
             std::cmp_equal(literal.struct_().elements_size(), fields.size())) {
    for (const Message& field : literal.struct_().elements()) parts.push_back(ConvertPart(field, fields[parts.size()]));
  } else if (literal.has_map() && type.Is(TypeId::kMap) && literal.map().keys_size() == literal.map().values_size()) {
    const DataType& entry = fields[0].type;
    for (int i = 0; i < literal.map().keys_size(); ++i) {
      parts.push_back(Value::FromChildren(entry, {ConvertPart(literal.map().keys(i), entry.fields()[0]),
                                                  ConvertPart(literal.map().values(i), entry.fields()[1])}));
    }
  } else {
    Fail(kInvalidPlanInput, "A literal does not have the shape of its type, {}.", type.ToSql());
  }
  return Value::FromChildren(type, std::move(parts));
}

template <typename Items, typename MakeValue>
Value ArrayOf(TypeId element, const Items& items, const MakeValue& make) {
  std::vector<Value> elements;
  for (const auto& item : items.values()) elements.push_back(make(item));
  return Value::FromChildren(DataType::Array(element, /*contains_null=*/false), std::move(elements));
}

Value Float(float number) { return Value::FromFloating(TypeId::kFloat, number); }

Value SpecializedArrayFromProto(const pb::Expression_Literal_SpecializedArray& array) {
  if (array.has_bools()) return ArrayOf(TypeId::kBoolean, array.bools(), Value::Boolean);
  if (array.has_ints()) return ArrayOf(TypeId::kInt, array.ints(), Value::Int);
  if (array.has_longs()) return ArrayOf(TypeId::kLong, array.longs(), Value::Long);
  if (array.has_floats()) return ArrayOf(TypeId::kFloat, array.floats(), Float);
  if (array.has_doubles()) return ArrayOf(TypeId::kDouble, array.doubles(), Value::Double);
  return ArrayOf(TypeId::kString, array.strings(), Value::String);
}

/// A nested literal inside another has the `expected` type, and need not repeat it.
Value Convert(const Message& literal, const DataType* expected) {
  switch (literal.literal_type_case()) {
    case Message::kNull:
      return Value::Null(TypeFromProto(literal.null()));
    case Message::kBinary:
      return Value::FromBytes(TypeId::kBinary, literal.binary());
    case Message::kBoolean:
      return Value::Boolean(literal.boolean());
    case Message::kByte:
      return Value::FromInteger(TypeId::kByte, static_cast<int8_t>(literal.byte()));
    case Message::kShort:
      return Value::FromInteger(TypeId::kShort, static_cast<int16_t>(literal.short_()));
    case Message::kInteger:
      return Value::Int(literal.integer());
    case Message::kLong:
      return Value::Long(literal.long_());
    case Message::kFloat:
      return Float(literal.float_());
    case Message::kDouble:
      return Value::Double(literal.double_());
    case Message::kDecimal:
      return DecimalFromProto(literal.decimal());
    case Message::kString:
      return Value::String(literal.string());
    case Message::kDate:
      return Value::FromInteger(TypeId::kDate, literal.date());
    case Message::kTimestamp:
      return Value::FromInteger(TypeId::kTimestamp, literal.timestamp());
    case Message::kTimestampNtz:
      return Value::FromInteger(TypeId::kTimestampNtz, literal.timestamp_ntz());
    case Message::kCalendarInterval: {
      const auto& parts = literal.calendar_interval();
      const CalendarInterval interval{parts.months(), parts.days(), parts.microseconds()};
      return Value::FromInteger(TypeId::kCalendarInterval, interval.Pack());
    }
    case Message::kYearMonthInterval:
      return Value::FromInteger(TypeId::kYearMonthInterval, literal.year_month_interval());
    case Message::kDayTimeInterval:
      return Value::FromInteger(TypeId::kDayTimeInterval, literal.day_time_interval());
    case Message::kArray:
    case Message::kMap:
    case Message::kStruct:
      return NestedFromProto(literal, expected != nullptr ? *expected : NestedType(literal));
    case Message::kSpecializedArray:
      return SpecializedArrayFromProto(literal.specialized_array());
    case Message::kTime:
      return TimeFromProto(literal.time());
    case Message::LITERAL_TYPE_NOT_SET:
      break;
  }
  Fail(kInvalidPlanInput, "The request holds a literal that is empty, or from a Spark newer than 4.1.");
}

void DecimalToProto(const Value& value, pb::Expression_Literal_Decimal& decimal) {
  std::array<char, 2 * DataType::kMaxPrecision> text{};
  decimal.set_value(std::string(text.data(), WriteDecimal(value.AsInt128(), value.type().scale(), text.data())));
  decimal.set_precision(value.type().precision());
  decimal.set_scale(value.type().scale());
}

void CalendarIntervalToProto(const Value& value, pb::Expression_Literal_CalendarInterval& message) {
  const CalendarInterval interval = CalendarInterval::Unpack(value.AsInt128());
  message.set_months(interval.months);
  message.set_days(interval.days);
  message.set_microseconds(interval.microseconds);
}

void NestedToProto(const Value& value, Message& literal) {
  SetNestedType(value.type(), literal);
  for (const Value& part : value.children()) {
    if (literal.has_map()) {
      ValueToProto(part.children()[0], *literal.mutable_map()->add_keys());
      ValueToProto(part.children()[1], *literal.mutable_map()->add_values());
    } else {
      ValueToProto(part, *(literal.has_array() ? literal.mutable_array()->add_elements()
                                               : literal.mutable_struct_()->add_elements()));
    }
  }
}

int32_t AsInt32(const Value& value) { return static_cast<int32_t>(value.AsInt64()); }

}  // namespace

Value ValueFromProto(const Message& literal) { return Convert(literal, nullptr); }

void ValueToProto(const Value& value, Message& literal) {
  switch (value.is_null() ? TypeId::kNull : value.type().id()) {
    case TypeId::kNull:
      return TypeToProto(value.type(), *literal.mutable_null());
    case TypeId::kBoolean:
      return literal.set_boolean(value.AsBoolean());
    case TypeId::kByte:
      return literal.set_byte(AsInt32(value));
    case TypeId::kShort:
      return literal.set_short_(AsInt32(value));
    case TypeId::kInt:
      return literal.set_integer(AsInt32(value));
    case TypeId::kLong:
      return literal.set_long_(value.AsInt64());
    case TypeId::kDecimal:
      return DecimalToProto(value, *literal.mutable_decimal());
    case TypeId::kFloat:
      return literal.set_float_(static_cast<float>(value.AsDouble()));
    case TypeId::kDouble:
      return literal.set_double_(value.AsDouble());
    case TypeId::kString:
      return literal.set_string(value.AsString());
    case TypeId::kBinary:
      return literal.set_binary(value.AsString());
    case TypeId::kDate:
      return literal.set_date(AsInt32(value));
    case TypeId::kTimestamp:
      return literal.set_timestamp(value.AsInt64());
    case TypeId::kTimestampNtz:
      return literal.set_timestamp_ntz(value.AsInt64());
    case TypeId::kTime:
      literal.mutable_time()->set_nano(value.AsInt64());
      return literal.mutable_time()->set_precision(value.type().precision());
    case TypeId::kVariant:
      Fail(kUnsupportedFeature, "Spark Connect has no VARIANT literal.");
    case TypeId::kYearMonthInterval:
      return literal.set_year_month_interval(AsInt32(value));
    case TypeId::kDayTimeInterval:
      return literal.set_day_time_interval(value.AsInt64());
    case TypeId::kCalendarInterval:
      return CalendarIntervalToProto(value, *literal.mutable_calendar_interval());
    case TypeId::kArray:
    case TypeId::kMap:
    case TypeId::kStruct:
      return NestedToProto(value, literal);
  }
}

}  // namespace firesteel::core
