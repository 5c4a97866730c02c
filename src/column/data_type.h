#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace firesteel::core {

/// Spark's types. Numeric ids are in widening order.
enum class TypeId : uint8_t {
  kNull,
  kBoolean,
  kByte,
  kShort,
  kInt,
  kLong,
  kDecimal,  ///< The unscaled value.
  kFloat,
  kDouble,
  kString,
  kBinary,
  kDate,               ///< Days since 1970-01-01.
  kTimestamp,          ///< Microseconds since 1970-01-01 UTC.
  kTimestampNtz,       ///< Microseconds since 1970-01-01 on a wall clock.
  kTime,               ///< Nanoseconds since midnight.
  kYearMonthInterval,  ///< Months.
  kDayTimeInterval,    ///< Microseconds.
  kCalendarInterval,   ///< A CalendarInterval, packed into 128 bits.
  kVariant,            ///< A value and its metadata in the Variant encoding, as one byte string.
  kArray,
  kMap,
  kStruct,
};

/// How values are stored. Kernels are instantiated per physical type, never per logical type.
enum class PhysicalType : uint8_t {
  kInt8,    ///< int8_t: BYTE, BOOLEAN (0 or 1) and VOID
  kInt16,   ///< int16_t
  kInt32,   ///< int32_t: INT, DATE and year-month intervals
  kInt64,   ///< int64_t: BIGINT, times, timestamps, day-time intervals and decimals of up to 18 digits
  kInt128,  ///< Int128: longer decimals and calendar intervals
  kFloat,
  kDouble,
  kString,  ///< StringRef: STRING, BINARY and VARIANT
  kList,    ///< ListEntry: ARRAY, and MAP as a list of (key, value) structs
  kStruct,  ///< No values of its own
};

size_t ByteWidth(PhysicalType type);

enum class IntervalField : uint8_t { kYear, kMonth, kDay, kHour, kMinute, kSecond };

/// How strings compare. collation.h names and applies it.
enum class CollationId : uint16_t { kBinary = 0 };

struct Field;

/// An immutable type. Cheap to copy.
class DataType {
 public:
  static constexpr int kMaxPrecision = 38;
  static constexpr int kMaxShortPrecision = 18;
  static constexpr int kMaxTimePrecision = 6;
  static constexpr int kMaxNesting = 1000;

  DataType() = default;

  /// Any type that needs no parameters. Decimals get (10, 0), times 6 digits, and intervals all their fields.
  explicit(false) DataType(TypeId id);

  /// Throws unless 0 <= scale <= precision <= 38.
  static DataType Decimal(int precision, int scale);
  static DataType String(CollationId collation);
  /// Throws unless 0 <= precision <= 6.
  static DataType Time(int precision);
  static DataType Interval(IntervalField start, IntervalField end);
  static DataType Array(DataType element, bool contains_null = true);
  static DataType Map(DataType key, DataType value, bool value_contains_null = true);
  static DataType Struct(std::vector<Field> fields);

  TypeId id() const { return id_; }
  PhysicalType physical() const;

  bool Is(TypeId id) const { return id_ == id; }
  bool IsIntegral() const { return id_ >= TypeId::kByte && id_ <= TypeId::kLong; }
  bool IsFloating() const { return id_ == TypeId::kFloat || id_ == TypeId::kDouble; }
  bool IsNumeric() const { return id_ >= TypeId::kByte && id_ <= TypeId::kDouble; }
  bool IsDatetime() const { return id_ >= TypeId::kDate && id_ <= TypeId::kTimestampNtz; }
  bool IsAnsiInterval() const { return id_ == TypeId::kYearMonthInterval || id_ == TypeId::kDayTimeInterval; }
  bool IsNested() const { return id_ >= TypeId::kArray; }

  /// Whether values can be sorted and compared: no map, variant or calendar interval at any depth.
  bool IsOrderable() const;

  /// Whether this type, or one at any depth inside it, has this id.
  bool Contains(TypeId id) const;

  /// Whether a string at any depth has another collation than the binary one.
  bool IsCollated() const { return collated_; }

  /// Of a string.
  CollationId collation() const { return static_cast<CollationId>(first_parameter_ | (second_parameter_ << 8U)); }

  int precision() const { return first_parameter_; }
  int scale() const { return second_parameter_; }
  IntervalField start_field() const { return static_cast<IntervalField>(first_parameter_); }
  IntervalField end_field() const { return static_cast<IntervalField>(second_parameter_); }

  /// A struct's fields. An array has one, its element; a map has one, the struct of its key and value.
  std::span<const Field> fields() const;
  const DataType& element() const;
  const DataType& key() const;
  const DataType& value() const;

  /// Whether an array's elements or a map's values may be NULL.
  bool contains_null() const;

  /// This type with everything inside it nullable.
  DataType AsNullable() const;

  /// Spark's simpleString: "bigint", "array<struct<a:int>>".
  std::string ToString() const;

  /// Spark's sql: "BIGINT", "ARRAY<STRUCT<a: INT>>".
  std::string ToSql() const;

  /// Exact: names and nullability count.
  bool operator==(const DataType& other) const;

  /// Equal but for nullability, metadata and the case of field names.
  bool SameAs(const DataType& other) const;

 private:
  static DataType Nested(TypeId id, std::vector<Field> fields);

  TypeId id_ = TypeId::kNull;
  uint8_t first_parameter_ = 0;
  uint8_t second_parameter_ = 0;
  bool collated_ = false;
  uint16_t nesting_ = 0;
  std::shared_ptr<const std::vector<Field>> fields_;
};

struct Field {
  std::string name;
  DataType type;
  bool nullable = true;
  std::string metadata;  ///< A JSON object, or empty.

  bool operator==(const Field&) const = default;
};

using Schema = std::vector<Field>;

}  // namespace firesteel::core
