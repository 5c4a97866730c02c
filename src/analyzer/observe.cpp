#include <algorithm>
#include <utility>

#include "analyzer/lowering.h"
#include "plan/memory_table.h"
#include "plan/observations.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass MetricError(std::string_view name) { return {name, "42K0E", ErrorKind::kAnalysis}; }

constexpr ErrorClass kNoName = MetricError("INVALID_OBSERVED_METRICS.MISSING_NAME");
constexpr ErrorClass kWindow = MetricError("INVALID_OBSERVED_METRICS.WINDOW_EXPRESSIONS_UNSUPPORTED");
constexpr ErrorClass kNotAggregated = MetricError("INVALID_OBSERVED_METRICS.NON_AGGREGATE_FUNC_ARG_IS_ATTRIBUTE");
constexpr ErrorClass kRandom = MetricError("INVALID_OBSERVED_METRICS.NON_AGGREGATE_FUNC_ARG_IS_NON_DETERMINISTIC");
constexpr ErrorClass kDistinct = MetricError("INVALID_OBSERVED_METRICS.AGGREGATE_EXPRESSION_WITH_DISTINCT_UNSUPPORTED");
constexpr ErrorClass kFilter = MetricError("INVALID_OBSERVED_METRICS.AGGREGATE_EXPRESSION_WITH_FILTER_UNSUPPORTED");
constexpr ErrorClass kNameInUse{"DUPLICATED_METRICS_NAME", "42710", ErrorKind::kAnalysis};

bool Observes(const Plan& plan, std::string_view name) {
  if (plan.Is<Observe>() && plan.As<Observe>()->name == name) return true;
  return std::ranges::any_of(plan.inputs(), [&](const PlanPtr& input) { return Observes(*input, name); });
}

NamedExpr BindMetric(ExprBinder& binder, const ExprPtr& written) {
  if (AnyExpr(*written, &Expr::Is<UnresolvedWindow>)) Fail(kWindow, "An observed metric cannot use a window.");
  const Term metric = binder.Bind(written);
  if (UnreadColumns(*binder.input.scope, {&metric.expr, 1}).size() < binder.input.scope->columns().size()) {
    Fail(kNotAggregated, "The observed metric \"{}\" may read columns only inside aggregates.", metric.text);
  }
  if (!metric.expr->deterministic()) Fail(kRandom, "The observed metric \"{}\" is random.", metric.text);
  return NameExpr(metric.ColumnName(), metric.expr);
}

Relation BindObserve(const PlanBinder& query, const UnresolvedObserve& written, const Plan& node) {
  if (written.name.empty()) Fail(kNoName, "Observed metrics need a name.");
  Relation relation = query.Bind(node.input());
  if (Observes(*relation.plan, written.name)) Fail(kNameInUse, "Other metrics are named '{}' already.", written.name);
  TotalsBinder totals(query, relation);
  Project metrics;
  for (const ExprPtr& metric : written.metrics) metrics.columns.push_back(BindMetric(totals.binder(), metric));
  const PlanPtr aggregated = totals.Build();
  for (const AggregateCall& call : aggregated->As<Aggregate>()->aggregates) {
    if (call.distinct) Fail(kDistinct, "\"{}\" cannot be observed, because it is DISTINCT.", call.column.name);
    if (call.filter != nullptr) Fail(kFilter, "\"{}\" cannot be observed, because it has a FILTER.", call.column.name);
  }
  Scan lender = *MakeScan(MakeMemoryTable(SchemaOf(aggregated->output()), {}))->As<Scan>();
  lender.columns = aggregated->output();
  const Observe observe{.name = written.name,
                        .frame_id = written.frame_id,
                        .aggregate = *aggregated->As<Aggregate>(),
                        .metrics = MakePlan(std::move(metrics), {MakePlan(std::move(lender))})};
  relation.plan = MakePlan(observe, {relation.plan}, node.origin());
  return relation;
}

const PlanRule kObserveRule(BindObserve);

}  // namespace
}  // namespace firesteel::core
