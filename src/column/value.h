#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "base/int128.h"
#include "column/data_type.h"

namespace firesteel::core {

/// One typed value, or NULL: a literal, a constant argument or a cell of a result. Too slow for per-row work.
class Value {
 public:
  /// The NULL of type VOID.
  Value() = default;

  static Value Null(DataType type) { return {std::move(type), std::monostate{}}; }
  static Value Boolean(bool value) { return FromInteger(TypeId::kBoolean, value ? 1 : 0); }
  static Value Int(int32_t value) { return FromInteger(TypeId::kInt, value); }
  static Value Long(int64_t value) { return FromInteger(TypeId::kLong, value); }
  static Value Double(double value) { return FromFloating(TypeId::kDouble, value); }
  static Value String(std::string value) { return FromBytes(TypeId::kString, std::move(value)); }

  /// Any type that is stored as an integer, decimals and dates too.
  static Value FromInteger(DataType type, Int128 value) { return {std::move(type), value}; }
  static Value FromFloating(DataType type, double value) { return {std::move(type), value}; }
  static Value FromBytes(DataType type, std::string value) { return {std::move(type), std::move(value)}; }

  /// An array's elements, a struct's fields, or a map's entries as structs of key and value.
  static Value FromChildren(DataType type, std::vector<Value> children);

  const DataType& type() const { return type_; }
  bool is_null() const { return std::holds_alternative<std::monostate>(data_); }

  bool AsBoolean() const { return AsInt128() != 0; }
  int64_t AsInt64() const { return static_cast<int64_t>(AsInt128()); }
  Int128 AsInt128() const;
  double AsDouble() const;
  const std::string& AsString() const;
  const std::vector<Value>& children() const;

  /// Whether type and bits are the same, so 0.0 differs from -0.0. SQL's equality is in compare.h.
  bool operator==(const Value& other) const;
  uint64_t Hash() const;

 private:
  using Children = std::shared_ptr<const std::vector<Value>>;
  using Data = std::variant<std::monostate, Int128, double, std::string, Children>;

  Value(DataType type, Data data) : type_(std::move(type)), data_(std::move(data)) {}

  DataType type_;
  Data data_;
};

}  // namespace firesteel::core
