#include "sql/parameters.h"

#include <algorithm>
#include <array>

#include "sql/grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnboundParameter{"UNBOUND_SQL_PARAMETER", "42P02", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidArgument{"INVALID_SQL_ARG", "42K08", ErrorKind::kAnalysis};

constexpr auto kConstructors =
    std::to_array<std::string_view>({"array", "map", "struct", "named_struct", "map_from_arrays", "map_from_entries"});

/// Clients write a typed literal as a cast of an untyped one.
bool IsValue(const ExprPtr& expr) {
  const auto* call = expr->As<UnresolvedCall>();
  const bool is_allowed = call != nullptr ? std::ranges::contains(kConstructors, call->name)
                                          : expr->Is<Literal>() || expr->Is<Alias>() || expr->Is<UnresolvedCast>();
  return is_allowed && std::ranges::all_of(expr->children(), IsValue);
}

ExprPtr TakeNamed(Cursor& sql, const std::string& name) {
  if (sql.parameters() == nullptr) return nullptr;
  const auto found = sql.parameters()->named.find(name);
  return found == sql.parameters()->named.end() ? nullptr : found->second;
}

ExprPtr TakePositional(Cursor& sql) {
  const size_t index = sql.CountPositionalMarker();
  const bool is_given = sql.parameters() != nullptr && index < sql.parameters()->positional.size();
  return is_given ? sql.parameters()->positional[index] : nullptr;
}

}  // namespace

bool AtParameter(const Cursor& sql) { return sql.Peek().Is("?") || (sql.Peek().Is(":") && sql.Peek(1).IsName()); }

ExprPtr ParseParameter(Cursor& sql) {
  const Token marker = sql.Take();
  const ExprPtr value = marker.Is("?") ? TakePositional(sql) : TakeNamed(sql, ParseName(sql));
  const Origin origin = sql.Since(marker.begin);
  const std::string_view written = sql.text().substr(origin.begin, origin.end - origin.begin);
  if (value == nullptr) FailAt(origin, kUnboundParameter, "No value is given for the parameter {}.", written);
  if (!IsValue(value)) {
    FailAt(origin, kInvalidArgument, "The parameter {} must be a literal, or an array, map or struct of literals.",
           written);
  }
  return value;
}

}  // namespace firesteel::core
