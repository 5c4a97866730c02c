#include "analyzer/grouping.h"

#include <algorithm>

#include "eval/binding.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNoGroupingSets{"UNSUPPORTED_GROUPING_EXPRESSION", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kNotAKey{"GROUPING_COLUMN_MISMATCH", "42803", ErrorKind::kAnalysis};
constexpr ErrorClass kNotTheKeys{"GROUPING_ID_COLUMN_MISMATCH", "42803", ErrorKind::kAnalysis};

const Aggregation& ExpectGroupingSets(const ExprBinder& binder) {
  if (binder.aggregation == nullptr || !binder.aggregation->grouping_id().has_value() || binder.in_aggregate) {
    Fail(kNoGroupingSets, "grouping() and grouping_id() describe the result of ROLLUP, CUBE or GROUPING SETS only.");
  }
  return *binder.aggregation;
}

/// In ORDER BY, a key may also go by the name that the SELECT list gave it.
std::optional<size_t> FindNamedKey(const ExprBinder& binder, ExprPtr expr) {
  std::optional<size_t> index = binder.aggregation->FindKey(expr);
  if (binder.clause != Clause::kOrderBy) return index;
  for (const Plan* node = binder.input.plan.get(); !index && !node->Is<Aggregate>(); node = node->input().get()) {
    const auto* project = node->As<Project>();
    const auto* column = expr->As<ColumnRef>();
    if (project == nullptr || column == nullptr) continue;
    const auto item =
        std::ranges::find(project->columns, column->id, [](const NamedExpr& named) { return named.column.id; });
    if (item != project->columns.end()) expr = item->expr;
    index = binder.aggregation->FindKey(expr);
  }
  return index;
}

}  // namespace

ExprPtr BindGrouping(const ExprBinder& binder, const Term& key) {
  const Aggregation& aggregation = ExpectGroupingSets(binder);
  const std::optional<size_t> index = FindNamedKey(binder, key.expr);
  if (!index.has_value()) Fail(kNotAKey, "grouping() takes a key of GROUP BY, which \"{}\" is not.", key.text);
  const ExprPtr bit = MakeLiteral(Value::Long(static_cast<int64_t>(BitOfKey(*index, aggregation.keys().size()))));
  const ExprPtr masked = MakeCall("&", {MakeColumnRef(*aggregation.grouping_id()), bit}, binder.settings());
  return MakeCast(MakeCall("=", {masked, bit}, binder.settings()), TypeId::kByte, binder.query.mode);
}

ExprPtr BindGroupingId(const ExprBinder& binder, std::span<const Term> keys) {
  const Aggregation& aggregation = ExpectGroupingSets(binder);
  bool matches = keys.empty() || keys.size() == aggregation.keys().size();
  for (size_t i = 0; matches && i < keys.size(); ++i) matches = FindNamedKey(binder, keys[i].expr) == i;
  if (!matches) Fail(kNotTheKeys, "grouping_id() takes no arguments, or all the keys of GROUP BY in their order.");
  return MakeColumnRef(*aggregation.grouping_id());
}

}  // namespace firesteel::core
