#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace firesteel {

namespace core {
class Value;
}
struct Internals;
class Row;

/// One value of any type, or NULL: a literal, or a cell of a row. Immutable, and cheap to copy.
class Value {
 public:
  explicit(false) Value(std::nullptr_t);
  explicit(false) Value(bool value);
  explicit(false) Value(int value);
  explicit(false) Value(long value);
  explicit(false) Value(long long value);
  explicit(false) Value(float value);
  explicit(false) Value(double value);
  explicit(false) Value(const char* text);
  explicit(false) Value(std::string text);

  /// Elements, keys and values are each brought to their widest type.
  static Value array(const std::vector<Value>& elements);
  static Value map(const std::vector<std::pair<Value, Value>>& entries);
  static Value structOf(const std::vector<Value>& fields);

  bool isNull() const;
  /// As in a schema: "bigint", "array<string>".
  std::string dataType() const;

  // Each of these throws for NULL and for a type that it does not name.

  bool asBoolean() const;
  /// TINYINT, SMALLINT or INT.
  int32_t asInt() const;
  /// Any integral type.
  int64_t asLong() const;
  /// Any numeric type, as the nearest double. toString() gives a decimal exactly.
  double asDouble() const;
  /// STRING or BINARY.
  std::string asString() const;
  /// A DATE, in days since 1970-01-01.
  int32_t asDate() const;
  /// A TIMESTAMP or TIMESTAMP_NTZ, in microseconds since 1970-01-01.
  int64_t asTimestamp() const;
  std::vector<Value> asList() const;
  std::vector<std::pair<Value, Value>> asMap() const;
  Row asStruct() const;

  /// As show() prints it, with timestamps in the machine's time zone.
  std::string toString() const;

 private:
  friend struct Internals;
  explicit Value(std::shared_ptr<const core::Value> value) : value_(std::move(value)) {}

  std::shared_ptr<const core::Value> value_;
};

/// A field of a row, by its position from zero or by its exact name.
struct FieldKey {
  explicit(false) FieldKey(int position) : key(static_cast<size_t>(position)) {}
  explicit(false) FieldKey(size_t position) : key(position) {}
  explicit(false) FieldKey(const char* name) : key(std::string(name)) {}
  explicit(false) FieldKey(std::string name) : key(std::move(name)) {}

  std::variant<size_t, std::string> key;
};

/// A row of a result, or a struct inside one. Immutable, and cheap to copy.
class Row {
 public:
  size_t size() const;
  std::vector<std::string> fieldNames() const;

  /// Throws if there is no such field.
  Value get(const FieldKey& field) const;
  Value operator[](const FieldKey& field) const { return get(field); }

  bool isNullAt(const FieldKey& field) const { return get(field).isNull(); }
  bool getBoolean(const FieldKey& field) const { return get(field).asBoolean(); }
  int32_t getInt(const FieldKey& field) const { return get(field).asInt(); }
  int64_t getLong(const FieldKey& field) const { return get(field).asLong(); }
  double getDouble(const FieldKey& field) const { return get(field).asDouble(); }
  std::string getString(const FieldKey& field) const { return get(field).asString(); }
  int32_t getDate(const FieldKey& field) const { return get(field).asDate(); }
  int64_t getTimestamp(const FieldKey& field) const { return get(field).asTimestamp(); }
  std::vector<Value> getList(const FieldKey& field) const { return get(field).asList(); }
  std::vector<std::pair<Value, Value>> getMap(const FieldKey& field) const { return get(field).asMap(); }
  Row getStruct(const FieldKey& field) const { return get(field).asStruct(); }

  /// "{1, Toy Story, NULL}"
  std::string toString() const { return fields_.toString(); }

 private:
  friend class Value;
  explicit Row(Value fields) : fields_(std::move(fields)) {}

  Value fields_;
};

}  // namespace firesteel
