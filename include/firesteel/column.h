#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "firesteel/row.h"

namespace firesteel {

namespace core {
class Expr;
}
class WindowSpec;
struct ColumnOrValue;

/// An expression. Its names are resolved when a DataFrame uses it. Immutable, and cheap to copy.
class Column {
 public:
  Column alias(const std::string& name) const;
  /// For a generator that gives several columns, such as posexplode.
  Column aliases(const std::vector<std::string>& names) const;

  /// `type` is written as in SQL: "decimal(10,2)".
  Column cast(const std::string& type) const;
  Column try_cast(const std::string& type) const;

  /// These are for orderBy() only. NULLs come first in ascending order, and last in descending.
  Column asc() const { return sorted(true, true); }
  Column desc() const { return sorted(false, false); }
  Column asc_nulls_last() const { return sorted(true, false); }
  Column desc_nulls_first() const { return sorted(false, true); }

  Column isNull() const;
  Column isNotNull() const;
  Column eqNullSafe(const ColumnOrValue& other) const;
  Column isin(const std::vector<ColumnOrValue>& items) const;
  Column between(const ColumnOrValue& low, const ColumnOrValue& high) const;
  Column like(const ColumnOrValue& pattern) const;
  Column rlike(const ColumnOrValue& pattern) const;
  Column contains(const ColumnOrValue& part) const;
  Column startsWith(const ColumnOrValue& prefix) const;
  Column endsWith(const ColumnOrValue& suffix) const;

  /// A struct's field, an array's element or a map's value.
  Column operator[](const ColumnOrValue& key) const;

  /// These continue a functions::when().
  Column when(const Column& condition, const ColumnOrValue& value) const;
  Column otherwise(const ColumnOrValue& value) const;

  Column over(const WindowSpec& window) const;

  Column operator-() const;
  Column operator!() const;
  friend Column operator+(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator-(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator*(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator/(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator%(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator==(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator!=(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator<(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator<=(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator>(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator>=(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator&&(const ColumnOrValue& left, const ColumnOrValue& right);
  friend Column operator||(const ColumnOrValue& left, const ColumnOrValue& right);

 private:
  friend struct Internals;
  struct Order {
    bool ascending;
    bool nulls_first;
  };

  explicit Column(std::shared_ptr<const core::Expr> expr) : expr_(std::move(expr)) {}
  Column sorted(bool ascending, bool nulls_first) const;

  std::shared_ptr<const core::Expr> expr_;
  std::optional<Order> order_;
};

namespace functions {

/// "a", "t.a", "a.field", "*" or "t.*". Backticks protect a name that has a dot.
Column col(const std::string& name);
Column lit(const Value& value);

}  // namespace functions

// Parameter types that let a call be written as it is in Spark.

/// A string stands for itself.
struct ColumnOrValue {
  explicit(false) ColumnOrValue(Column given) : column(std::move(given)) {}
  template <std::convertible_to<Value> T>
  explicit(false) ColumnOrValue(T value) : column(functions::lit(std::move(value))) {}

  Column column;
};

/// A string names a column.
struct ColumnOrName {
  explicit(false) ColumnOrName(Column given) : column(std::move(given)) {}
  explicit(false) ColumnOrName(const char* name) : column(functions::col(name)) {}
  explicit(false) ColumnOrName(const std::string& name) : column(functions::col(name)) {}

  Column column;
};

/// One item, several in braces, or a vector of them.
template <typename Item>
struct OneOrMany {
  OneOrMany() = default;
  explicit(false) OneOrMany(std::initializer_list<Item> many) : items(many) {}
  template <std::convertible_to<Item> T>
  explicit(false) OneOrMany(T one) : items{Item(std::move(one))} {}
  template <std::convertible_to<Item> T>
  explicit(false) OneOrMany(const std::vector<T>& many) : items(many.begin(), many.end()) {}

  std::vector<Item> items;
};

using Columns = OneOrMany<ColumnOrName>;
using Strings = OneOrMany<std::string>;

}  // namespace firesteel
