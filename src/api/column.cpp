#include "firesteel/column.h"

#include "api/internals.h"
#include "base/threads.h"
#include "catalog/column_names.h"
#include "firesteel/functions.h"
#include "formats/type_strings.h"
#include "sql/parser.h"

namespace firesteel {
namespace {

using functions::call_function;

Column Binary(const std::string& name, const ColumnOrValue& left, const ColumnOrValue& right) {
  return call_function(name, {left.column, right.column});
}

/// A chain of one connective is one node, so that a long one is not a deep one.
template <typename Connective>
Column Connect(const ColumnOrValue& left, const ColumnOrValue& right) {
  const core::ExprPtr& first = Internals::Unwrap(left.column);
  std::vector<core::ExprPtr> operands = first->Is<Connective>() ? first->children() : std::vector{first};
  operands.push_back(Internals::Unwrap(right.column));
  return MakeColumn(Connective{}, std::move(operands));
}

Column ContinueCase(const core::Expr& so_far, const std::vector<ColumnOrValue>& more) {
  const auto* call = so_far.As<core::UnresolvedCall>();
  if (call == nullptr || call->name != "when" || so_far.children().size() % 2 != 0) {
    Raise(kInvalidArgument, "when() and otherwise() can only follow when().");
  }
  std::vector<core::ExprPtr> operands = so_far.children();
  for (const ColumnOrValue& operand : more) operands.push_back(Internals::Unwrap(operand.column));
  return MakeColumn(*call, std::move(operands));
}

Column CastTo(const Column& column, const std::string& type, bool is_try) {
  return MakeColumn(core::UnresolvedCast{Guarded([&] { return core::ParseType(type); }), is_try},
                    {Internals::Unwrap(column)});
}

template <typename Items>
std::vector<core::ExprPtr> UnwrapEach(const Items& items) {
  std::vector<core::ExprPtr> exprs;
  exprs.reserve(items.size());
  for (const auto& item : items) exprs.push_back(Internals::Unwrap(item.column));
  return exprs;
}

}  // namespace

const core::ExprPtr& Internals::Unwrap(const Column& column) {
  if (column.order_.has_value())
    Raise(kInvalidArgument, "A column with asc() or desc() can only be given to orderBy().");
  return column.expr_;
}

std::vector<core::ExprPtr> Internals::Unwrap(const Columns& columns) { return UnwrapEach(columns.items); }
std::vector<core::ExprPtr> Internals::Unwrap(const std::vector<ColumnOrValue>& columns) { return UnwrapEach(columns); }

std::vector<core::SortKey> Internals::SortKeys(const Columns& columns) {
  std::vector<core::SortKey> keys;
  for (const auto& [column] : columns.items) {
    const Column::Order order = column.order_.value_or(Column::Order{.ascending = true, .nulls_first = true});
    keys.push_back({column.expr_, {order.ascending, order.nulls_first}});
  }
  return keys;
}

Column NamedColumn(const std::string& name, std::optional<int64_t> frame_id) {
  std::vector<std::string> parts = Guarded([&] { return core::SplitColumnName(name); });
  if (name != "*" && !name.ends_with(".*")) return MakeColumn(core::UnresolvedColumn{std::move(parts), frame_id});
  parts.pop_back();
  return MakeColumn(core::UnresolvedStar{.qualifier = std::move(parts), .frame_id = frame_id});
}

Column ParseColumn(const std::string& sql, const core::Settings& settings) {
  core::ExprPtr expr;
  Guarded([&] { core::RunOnDeepStack([&] { expr = core::ParseExpression(sql, settings); }); });
  return Internals::Wrap(expr);
}

namespace functions {

Column col(const std::string& name) { return NamedColumn(name, std::nullopt); }
Column lit(const Value& value) { return Internals::Wrap(core::MakeLiteral(Internals::Unwrap(value))); }
Column expr(const std::string& sql) { return ParseColumn(sql, {}); }

Column call_function(const std::string& name, const Columns& arguments) {
  return MakeColumn(core::UnresolvedCall{.name = name}, Internals::Unwrap(arguments));
}

Column count_distinct(const Columns& columns) {
  return MakeColumn(core::UnresolvedCall{.name = "count", .distinct = true}, Internals::Unwrap(columns));
}

Column sum_distinct(const ColumnOrName& column) {
  return MakeColumn(core::UnresolvedCall{.name = "sum", .distinct = true}, {Internals::Unwrap(column.column)});
}

}  // namespace functions

Column Column::alias(const std::string& name) const { return aliases({name}); }

Column Column::aliases(const std::vector<std::string>& names) const {
  if (names.empty()) Raise(kInvalidArgument, "aliases() needs at least one name.");
  return MakeColumn(core::Alias{.names = names}, {Internals::Unwrap(*this)});
}

Column Column::cast(const std::string& type) const { return CastTo(*this, type, false); }
Column Column::try_cast(const std::string& type) const { return CastTo(*this, type, true); }

Column Column::sorted(bool ascending, bool nulls_first) const {
  Column key = *this;
  key.order_ = Order{ascending, nulls_first};
  return key;
}

Column Column::isNull() const { return call_function("isnull", *this); }
Column Column::isNotNull() const { return call_function("isnotnull", *this); }
Column Column::eqNullSafe(const ColumnOrValue& other) const { return Binary("<=>", *this, other); }
Column Column::between(const ColumnOrValue& low, const ColumnOrValue& high) const {
  return *this >= low && *this <= high;
}
Column Column::like(const ColumnOrValue& pattern) const { return Binary("like", *this, pattern); }
Column Column::rlike(const ColumnOrValue& pattern) const { return Binary("rlike", *this, pattern); }
Column Column::contains(const ColumnOrValue& part) const { return Binary("contains", *this, part); }
Column Column::startsWith(const ColumnOrValue& prefix) const { return Binary("startswith", *this, prefix); }
Column Column::endsWith(const ColumnOrValue& suffix) const { return Binary("endswith", *this, suffix); }

Column Column::isin(const std::vector<ColumnOrValue>& items) const {
  std::vector<core::ExprPtr> operands = Internals::Unwrap(items);
  operands.insert(operands.begin(), Internals::Unwrap(*this));
  return MakeColumn(core::UnresolvedCall{.name = "in"}, std::move(operands));
}

Column Column::operator[](const ColumnOrValue& key) const {
  return MakeColumn(core::UnresolvedExtract{}, {Internals::Unwrap(*this), Internals::Unwrap(key.column)});
}

Column Column::when(const Column& condition, const ColumnOrValue& value) const {
  return ContinueCase(*Internals::Unwrap(*this), {condition, value});
}

Column Column::otherwise(const ColumnOrValue& value) const { return ContinueCase(*Internals::Unwrap(*this), {value}); }

Column Column::over(const WindowSpec& window) const {
  if (!expr_->Is<core::UnresolvedCall>()) Raise(kInvalidArgument, "over() must come right after a function call.");
  return MakeColumn(core::UnresolvedWindow{Internals::Unwrap(window)}, {Internals::Unwrap(*this)});
}

Column Column::operator-() const { return call_function("negative", *this); }
Column Column::operator!() const { return call_function("not", *this); }
Column operator+(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("+", left, right); }
Column operator-(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("-", left, right); }
Column operator*(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("*", left, right); }
Column operator/(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("/", left, right); }
Column operator%(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("%", left, right); }
Column operator==(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("=", left, right); }
Column operator!=(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("!=", left, right); }
Column operator<(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("<", left, right); }
Column operator<=(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary("<=", left, right); }
Column operator>(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary(">", left, right); }
Column operator>=(const ColumnOrValue& left, const ColumnOrValue& right) { return Binary(">=", left, right); }
Column operator&&(const ColumnOrValue& left, const ColumnOrValue& right) { return Connect<core::And>(left, right); }
Column operator||(const ColumnOrValue& left, const ColumnOrValue& right) { return Connect<core::Or>(left, right); }

}  // namespace firesteel
