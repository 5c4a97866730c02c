#include "sources/zones.h"

#include <algorithm>

#include "column/compare.h"
#include "optimizer/expr_properties.h"
#include "plan/key_filter.h"

namespace firesteel::core {
namespace {

/// A column compared with literals.
bool ComparesColumn(const Expr& test) {
  if (!IsComparison(test) && !test.Is<InList>()) return false;
  const auto is_column = [](const ExprPtr& operand) { return operand->Is<ColumnRef>(); };
  const auto is_value = [](const ExprPtr& operand) { return operand->Is<Literal>() && !IsNullLiteral(*operand); };
  if (test.Is<InList>() && !is_column(test.child())) return false;
  const auto values = static_cast<size_t>(std::ranges::count_if(test.children(), is_value));
  return std::ranges::any_of(test.children(), is_column) && values + 1 == test.children().size();
}

bool TestsForNull(const Expr& test) {
  return (IsCallTo(test, "isnull") || IsCallTo(test, "isnotnull")) && test.child()->Is<ColumnRef>();
}

/// Whether some value of the zone may stand in the relation to the literal: "<", "<=", "=", "<=>", ">=" or ">".
bool MayCompare(const Zone& zone, std::string_view relation, const Expr& literal, bool is_literal_first) {
  const Vector value = Vector::Constant(literal.As<Literal>()->value, 1);
  const int least = CompareRows(zone.least, 0, value, 0);
  const int greatest = CompareRows(zone.greatest, 0, value, 0);
  if (relation == "=" || relation == "<=>") return least <= 0 && greatest >= 0;
  const bool wants_less = relation.starts_with('<') != is_literal_first;
  const int margin = wants_less ? -least : greatest;
  return relation.ends_with('=') ? margin >= 0 : margin > 0;
}

}  // namespace

bool CanUseStatistics(const Expr& predicate) {
  const auto can_use = [](const ExprPtr& operand) { return CanUseStatistics(*operand); };
  if (predicate.Is<And>()) return std::ranges::any_of(predicate.children(), can_use);
  if (predicate.Is<Or>()) return std::ranges::all_of(predicate.children(), can_use);
  return TestsForNull(predicate) || ComparesColumn(predicate) || predicate.Is<KeyFilter>();
}

bool MayMatch(const Zone& zone, const Expr& test) {
  const auto may_match = [&](const ExprPtr& operand) { return MayMatch(zone, *operand); };
  if (test.Is<And>()) return std::ranges::all_of(test.children(), may_match);
  if (test.Is<Or>()) return std::ranges::any_of(test.children(), may_match);
  if (TestsForNull(test)) return IsCallTo(test, "isnull") ? zone.may_have_nulls : zone.may_have_values;
  if (!ComparesColumn(test) && !test.Is<KeyFilter>()) return true;
  if (!zone.may_have_values || !zone.least.exists()) return zone.may_have_values;
  if (const auto* filter = test.As<KeyFilter>()) {
    const std::optional<Bounds> least = FindBounds(zone.least);
    const std::optional<Bounds> greatest = FindBounds(zone.greatest);
    return !least || !greatest || filter->keys.Overlaps({.min = least->min, .max = greatest->max});
  }
  const std::string_view relation = test.Is<InList>() ? std::string_view("=") : test.As<Call>()->function;
  return std::ranges::any_of(test.children(), [&](const ExprPtr& operand) {
    return operand->Is<Literal>() && MayCompare(zone, relation, *operand, operand == test.child());
  });
}

std::vector<RowRange> Complement(std::vector<RowRange> ruled_out, uint64_t rows) {
  std::ranges::sort(ruled_out, {}, &RowRange::begin);
  ruled_out.emplace_back(rows, rows);
  std::vector<RowRange> left;
  uint64_t next = 0;
  for (const RowRange& range : ruled_out) {
    if (const uint64_t end = std::min(range.begin, rows); next < end) left.emplace_back(next, end);
    next = std::max({next, range.begin, range.end});
  }
  return left;
}

}  // namespace firesteel::core
