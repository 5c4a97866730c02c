#include "optimizer/subqueries/searches.h"

#include <algorithm>
#include <utility>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"

namespace firesteel::core {
namespace {

using Tests = std::vector<std::vector<ExprPtr>>;

/// Each set of columns that may be NULL together takes a join of its own.
constexpr size_t kMaxColumnsForPatterns = 3;

ExprPtr IsNull(const ExprPtr& value, const Correlation& correlation) {
  return MakeCall("isnull", {value}, correlation.settings());
}

/// nullptr if none can be.
ExprPtr AnyIsNull(std::span<const ExprPtr> values, const Correlation& correlation) {
  std::vector<ExprPtr> tests;
  for (const ExprPtr& value : values) {
    if (value->nullable()) tests.push_back(IsNull(value, correlation));
  }
  return tests.empty() ? nullptr : MakeOr(tests);
}

/// For each set of `values`: those are NULL, and in the other places the sides are equal.
void AddPatterns(std::span<const ExprPtr> values, const std::vector<ExprPtr>& equalities,
                 const Correlation& correlation, Tests& tests) {
  Tests patterns{equalities};
  for (size_t column = 0; column < values.size(); ++column) {
    if (!values[column]->nullable()) continue;
    for (std::vector<ExprPtr> pattern : Tests(patterns)) {
      pattern[column] = IsNull(values[column], correlation);
      patterns.push_back(std::move(pattern));
    }
  }
  tests.insert(tests.end(), patterns.begin() + 1, patterns.end());
}

/// `guards`, and that no equality is false.
std::vector<ExprPtr> NoneDiffers(std::vector<ExprPtr> guards, std::span<const ExprPtr> equalities) {
  const ExprPtr unknown = MakeLiteral(Value::Boolean(true));
  for (const ExprPtr& equal : equalities) {
    guards.push_back(equal->nullable() ? MakeExpr(Coalesce{}, {equal, unknown}, TypeId::kBoolean, false) : equal);
  }
  return guards;
}

}  // namespace

std::optional<Decorrelated> OnlyExtremes(const Decorrelated& rows, const Correlation& correlation) {
  const auto reads_inner = [&](const ExprPtr& expr) { return correlation.ReadsInner(*expr); };
  if (std::ranges::count_if(rows.others, reads_inner) != 1) return std::nullopt;
  Decorrelated extremes = rows;
  ExprPtr& test = *std::ranges::find_if(extremes.others, reads_inner);
  const bool is_inequality = IsCallTo(*test, "not") && IsCallTo(*test->child(), "=");
  const Expr& comparison = is_inequality ? *test->child() : *test;
  if (!is_inequality && (!IsComparison(*test) || IsCallTo(*test, "=") || IsCallTo(*test, "<=>"))) return std::nullopt;
  const size_t side = reads_inner(comparison.child(0)) ? 0 : 1;
  const ExprPtr& inner = comparison.child(side);
  if (correlation.ReadsOuter(*inner) || reads_inner(comparison.child(1 - side))) return std::nullopt;

  Aggregate aggregate;
  for (const Attribute& key : rows.KeyColumns()) aggregate.keys.push_back(PassThrough(key));
  std::vector<ExprPtr> tests;
  for (const char* function : {"min", "max"}) {
    aggregate.aggregates.push_back(
        {.column = NewAttribute(function, inner->type()), .function = function, .arguments = {inner}});
    std::vector<ExprPtr> operands = comparison.children();
    operands[side] = MakeColumnRef(aggregate.aggregates.back().column);
    tests.push_back(MakeCall(comparison.As<Call>()->function, std::move(operands), correlation.settings()));
    if (is_inequality) tests.back() = MakeCall("not", {tests.back()}, correlation.settings());
  }
  test = MakeOr(tests);
  extremes.plan = MakePlan(std::move(aggregate), {rows.plan});
  return extremes;
}

Tests TestsForUnknownEquality(std::span<const ExprPtr> left, std::span<const ExprPtr> right,
                              const Correlation& correlation) {
  std::vector<ExprPtr> equalities;
  for (size_t i = 0; i < left.size(); ++i) equalities.push_back(correlation.Equals(left[i], right[i]));
  Tests tests;
  std::vector<ExprPtr> guards;
  for (const std::span<const ExprPtr> side : {left, right}) {
    const ExprPtr has_null = AnyIsNull(side, correlation);
    if (has_null == nullptr) continue;
    if (std::cmp_greater(std::ranges::count_if(side, &Expr::nullable), kMaxColumnsForPatterns)) {
      tests.push_back(NoneDiffers({has_null}, equalities));
    } else {
      AddPatterns(side, equalities, correlation, tests);
      guards.push_back(has_null);
    }
  }
  // The patterns miss a pair with NULLs in different places on the two sides.
  if (guards.size() == 2 && left.size() > 1) tests.push_back(NoneDiffers(std::move(guards), equalities));
  return tests;
}

}  // namespace firesteel::core
