#include "column/data_type.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/error.h"
#include "column/collation.h"
#include "column/field_names.h"
#include "column/slots.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPrecisionTooLarge{"DECIMAL_PRECISION_EXCEEDS_MAX_PRECISION", "22003", ErrorKind::kArithmetic};
constexpr ErrorClass kInvalidScale{"INVALID_DECIMAL_SCALE", "22003", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidTimePrecision{"UNSUPPORTED_TIME_PRECISION", "0A001", ErrorKind::kAnalysis};
constexpr int kDefaultPrecision = 10;

struct TypeTraits {
  std::string_view name;
  PhysicalType physical;
};

/// In the order of TypeId.
constexpr std::array kTraits = std::to_array<TypeTraits>({
    {"void", PhysicalType::kInt8},       {"boolean", PhysicalType::kInt8},        {"tinyint", PhysicalType::kInt8},
    {"smallint", PhysicalType::kInt16},  {"int", PhysicalType::kInt32},           {"bigint", PhysicalType::kInt64},
    {"decimal", PhysicalType::kInt64},   {"float", PhysicalType::kFloat},         {"double", PhysicalType::kDouble},
    {"string", PhysicalType::kString},   {"binary", PhysicalType::kString},       {"date", PhysicalType::kInt32},
    {"timestamp", PhysicalType::kInt64}, {"timestamp_ntz", PhysicalType::kInt64}, {"time", PhysicalType::kInt64},
    {"interval", PhysicalType::kInt32},  {"interval", PhysicalType::kInt64},      {"interval", PhysicalType::kInt128},
    {"variant", PhysicalType::kString},  {"array", PhysicalType::kList},          {"map", PhysicalType::kList},
    {"struct", PhysicalType::kStruct},
});
static_assert(kTraits.size() == static_cast<size_t>(TypeId::kStruct) + 1);

const TypeTraits& TraitsOf(TypeId id) { return kTraits[static_cast<size_t>(id)]; }

std::string_view NameOf(IntervalField field) {
  constexpr std::array kNames{"year", "month", "day", "hour", "minute", "second"};
  return kNames[static_cast<size_t>(field)];
}

}  // namespace

std::string QuoteIfNeeded(const std::string& name) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const auto is_plain = [&](char letter) {
    return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z');
  };
  return !name.empty() && !is_digit(name.front()) && std::ranges::all_of(name, is_plain) ? name : QuoteName(name);
}

size_t ByteWidth(PhysicalType type) {
  if (type == PhysicalType::kStruct) return 0;
  if (type == PhysicalType::kList) return sizeof(ListEntry);
  return VisitScalarType(type, []<typename T> { return sizeof(T); });
}

DataType::DataType(TypeId id) : id_(id) {
  if (id == TypeId::kDecimal) first_parameter_ = kDefaultPrecision;
  if (id == TypeId::kTime) first_parameter_ = kMaxTimePrecision;
  if (id == TypeId::kYearMonthInterval) *this = Interval(IntervalField::kYear, IntervalField::kMonth);
  if (id == TypeId::kDayTimeInterval) *this = Interval(IntervalField::kDay, IntervalField::kSecond);
}

DataType DataType::Decimal(int precision, int scale) {
  if (precision > kMaxPrecision) {
    Fail(kPrecisionTooLarge, "A decimal has at most {} digits, not {}.", kMaxPrecision, precision);
  }
  if (scale < 0 || scale > precision) {
    Fail(kInvalidScale, "The scale of a decimal lies between 0 and its precision, {}; it cannot be {}.", precision,
         scale);
  }
  DataType type(TypeId::kDecimal);
  type.first_parameter_ = static_cast<uint8_t>(precision);
  type.second_parameter_ = static_cast<uint8_t>(scale);
  return type;
}

DataType DataType::String(CollationId collation) {
  DataType type(TypeId::kString);
  type.first_parameter_ = static_cast<uint8_t>(std::to_underlying(collation));
  type.second_parameter_ = static_cast<uint8_t>(std::to_underlying(collation) >> 8U);
  type.collated_ = collation != CollationId::kBinary;
  return type;
}

DataType DataType::Time(int precision) {
  if (precision < 0 || precision > kMaxTimePrecision) {
    Fail(kInvalidTimePrecision, "A time has 0 to {} digits after the seconds, not {}.", kMaxTimePrecision, precision);
  }
  DataType type(TypeId::kTime);
  type.first_parameter_ = static_cast<uint8_t>(precision);
  return type;
}

DataType DataType::Interval(IntervalField start, IntervalField end) {
  DataType type;
  type.id_ = start <= IntervalField::kMonth ? TypeId::kYearMonthInterval : TypeId::kDayTimeInterval;
  type.first_parameter_ = static_cast<uint8_t>(start);
  type.second_parameter_ = static_cast<uint8_t>(end);
  return type;
}

DataType DataType::Nested(TypeId id, std::vector<Field> fields) {
  DataType type(id);
  for (const Field& field : fields) {
    type.nesting_ = std::max(type.nesting_, field.type.nesting_);
    type.collated_ |= field.type.collated_;
  }
  if (++type.nesting_ > kMaxNesting) Fail(kNestedTooDeeply, "A type may nest at most {} levels deep.", kMaxNesting);
  type.fields_ = std::make_shared<std::vector<Field>>(std::move(fields));
  return type;
}

DataType DataType::Array(DataType element, bool contains_null) {
  return Nested(TypeId::kArray, {Field{"element", std::move(element), contains_null}});
}

DataType DataType::Map(DataType key, DataType value, bool value_contains_null) {
  DataType entry = Struct({Field{"key", std::move(key), false}, Field{"value", std::move(value), value_contains_null}});
  return Nested(TypeId::kMap, {Field{"entries", std::move(entry), false}});
}

DataType DataType::Struct(std::vector<Field> fields) { return Nested(TypeId::kStruct, std::move(fields)); }

PhysicalType DataType::physical() const {
  if (id_ == TypeId::kDecimal && precision() > kMaxShortPrecision) return PhysicalType::kInt128;
  return TraitsOf(id_).physical;
}

bool DataType::IsOrderable() const {
  if (id_ == TypeId::kMap || id_ == TypeId::kCalendarInterval || id_ == TypeId::kVariant) return false;
  return std::ranges::all_of(fields(), [](const Field& field) { return field.type.IsOrderable(); });
}

bool DataType::Contains(TypeId id) const {
  return id_ == id || std::ranges::any_of(fields(), [id](const Field& field) { return field.type.Contains(id); });
}

std::span<const Field> DataType::fields() const { return fields_ ? *fields_ : std::span<const Field>(); }
const DataType& DataType::element() const { return fields()[0].type; }
const DataType& DataType::key() const { return element().fields()[0].type; }
const DataType& DataType::value() const { return element().fields()[1].type; }

bool DataType::contains_null() const { return (id_ == TypeId::kMap ? element() : *this).fields().back().nullable; }

DataType DataType::AsNullable() const {
  if (id_ == TypeId::kMap) return Map(key().AsNullable(), value().AsNullable());
  if (!IsNested()) return *this;
  std::vector<Field> nullable(fields().begin(), fields().end());
  for (Field& field : nullable) {
    field.type = field.type.AsNullable();
    field.nullable = true;
  }
  return Nested(id_, std::move(nullable));
}

std::string DataType::ToString() const {
  switch (id_) {
    case TypeId::kDecimal:
      return Format("decimal({},{})", precision(), scale());
    case TypeId::kString:
      return collated_ ? Format("string collate {}", CollationName(collation())) : "string";
    case TypeId::kTime:
      return Format("time({})", precision());
    case TypeId::kYearMonthInterval:
    case TypeId::kDayTimeInterval:
      if (start_field() == end_field()) return Format("interval {}", NameOf(start_field()));
      return Format("interval {} to {}", NameOf(start_field()), NameOf(end_field()));
    case TypeId::kArray:
      return Format("array<{}>", element().ToString());
    case TypeId::kMap:
      return Format("map<{},{}>", key().ToString(), value().ToString());
    case TypeId::kStruct: {
      std::vector<std::string> parts;
      for (const Field& field : fields()) parts.push_back(Format("{}:{}", field.name, field.type.ToString()));
      return Format("struct<{}>", JoinText(parts, ","));
    }
    default:
      return std::string(TraitsOf(id_).name);
  }
}

std::string DataType::ToSql() const {
  if (id_ == TypeId::kArray) return Format("ARRAY<{}>", element().ToSql());
  if (id_ == TypeId::kMap) return Format("MAP<{}, {}>", key().ToSql(), value().ToSql());
  if (id_ != TypeId::kStruct) return AsciiUpper(ToString());
  std::vector<std::string> parts;
  for (const Field& field : fields()) {
    parts.push_back(
        Format("{}: {}{}", QuoteIfNeeded(field.name), field.type.ToSql(), field.nullable ? "" : " NOT NULL"));
  }
  return Format("STRUCT<{}>", JoinText(parts, ", "));
}

bool DataType::operator==(const DataType& other) const {
  if (!IsNested() || id_ != other.id_) return SameAs(other);
  return fields_ == other.fields_ || std::ranges::equal(fields(), other.fields());
}

bool DataType::SameAs(const DataType& other) const {
  if (id_ != other.id_ || first_parameter_ != other.first_parameter_ || second_parameter_ != other.second_parameter_) {
    return false;
  }
  const auto same_field = [](const Field& left, const Field& right) {
    return EqualsIgnoreCase(left.name, right.name) && left.type.SameAs(right.type);
  };
  return fields_ == other.fields_ || std::ranges::equal(fields(), other.fields(), same_field);
}

}  // namespace firesteel::core
