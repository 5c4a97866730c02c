#include "sql/parameters.h"

#include <algorithm>
#include <array>

#include "sql/command_grammar.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnboundParameter{"UNBOUND_SQL_PARAMETER", "42P02", ErrorKind::kAnalysis};
constexpr ErrorClass kMixedMarkers{"INVALID_QUERY_MIXED_QUERY_PARAMETERS", "42613", ErrorKind::kAnalysis};
constexpr ErrorClass kUnnamedArgument{"ALL_PARAMETERS_MUST_BE_NAMED", "07001", ErrorKind::kAnalysis};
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
  if (sql.parameters()->has_unnamed) Fail(kUnnamedArgument, "With named markers, each argument needs a name. Use AS.");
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

void CheckMarkersAreOfOneKind(const Cursor& sql) {
  const SqlParameters& parameters = *sql.parameters();
  if (parameters.named.empty() || parameters.positional.empty()) return;
  bool has_named = false;
  bool has_positional = false;
  for (size_t ahead = 0; sql.Peek(ahead).kind != TokenKind::kEnd; ++ahead) {
    has_named = has_named || (sql.Peek(ahead).Is(":") && parameters.named.contains(sql.Peek(ahead + 1).text));
    has_positional = has_positional || sql.Peek(ahead).Is("?");
  }
  if (has_named && has_positional) Fail(kMixedMarkers, "A statement takes either ? or :name, not both.");
}

std::optional<Value> EvaluateWhileParsing(const Cursor& sql, const ExprPtr& expr) {
  if (const auto* literal = expr->As<Literal>()) return literal->value;
  if (sql.parameters() == nullptr || !sql.parameters()->evaluate) return std::nullopt;
  return sql.parameters()->evaluate(expr);
}

ExprPtr ParseParameter(Cursor& sql) {
  const Token marker = sql.Take();
  if (marker.Is(":") && AtIdentifierClause(sql)) sql.FailExpecting("the name of a parameter");
  ExprPtr value = marker.Is("?") ? TakePositional(sql) : TakeNamed(sql, ParseName(sql));
  const Origin origin = sql.Since(marker.begin);
  const std::string_view written = sql.text().substr(origin.begin, origin.end - origin.begin);
  if (value == nullptr) FailAt(origin, kUnboundParameter, "No value is given for the parameter {}.", written);
  if (!IsValue(value)) {
    FailAt(origin, kInvalidArgument, "The parameter {} must be a literal, or an array, map or struct of literals.",
           written);
  }
  const auto* literal = value->As<Literal>();
  const bool is_text = literal != nullptr && literal->value.type().Is(TypeId::kString) && !literal->value.is_null();
  if (!is_text || sql.Peek().kind != TokenKind::kString) return value;
  // It joins the strings beside it, as a string in quotes would.
  std::string text = literal->value.AsString() + ParseString(sql);
  return MakeLiteral(Value::String(std::move(text)), sql.Since(marker.begin));
}

}  // namespace firesteel::core
