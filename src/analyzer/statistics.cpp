// summary(), describe() and DataFrame.stat. Each but crosstab() is one aggregation of all rows.
#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "analyzer/lowering.h"
#include "eval/binding.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnknownStatistic{"UNRECOGNIZED_STATISTIC", "42704", ErrorKind::kIllegalArgument};

/// In the SQL, _1 is the column and _2 is the column as a number.
constexpr auto kNamedStatistics = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"count", "count(_1)"},
    {"count_distinct", "count(DISTINCT _1)"},
    {"approx_count_distinct", "approx_count_distinct(_1)"},
    {"mean", "avg(_2)"},
    {"stddev", "stddev(_2)"},
    {"min", "min(_1)"},
    {"max", "max(_1)"},
});

ExprPtr FractionsLiteral(std::span<const double> fractions) {
  std::vector<Value> values;
  for (const double fraction : fractions) {
    const bool is_valid = fraction >= 0 && fraction <= 1;
    if (!is_valid) Fail(kInvalidOperand, "A percentile must be from 0 to 1, but is {}.", fraction);
    values.push_back(Value::Double(fraction));
  }
  return MakeLiteral(Value::FromChildren(DataType::Array(TypeId::kDouble, false), std::move(values)));
}

/// The SQL of a statistic. A percentile adds itself to `fractions`, which are _3, so that one sketch gives all.
std::string StatisticSql(std::string_view name, std::vector<double>& fractions) {
  for (const auto& [known, sql] : kNamedStatistics) {
    if (EqualsIgnoreCase(name, known)) return std::string(sql);
  }
  double percent = 0;
  const auto [rest, error] = std::from_chars(name.data(), name.data() + name.size(), percent);
  if (error != std::errc() || name.substr(static_cast<size_t>(rest - name.data())) != "%") {
    Fail(kUnknownStatistic,
         "'{}' is no statistic. Use count, count_distinct, approx_count_distinct, mean, stddev, min, max, or a "
         "percentile such as 75%.",
         name);
  }
  fractions.push_back(percent / 100);
  return Format("percentile_approx(_2, _3)[{}]", fractions.size() - 1);
}

Relation BindSummary(const PlanBinder& query, const UnresolvedSummary& summary, const Plan& node) {
  std::vector<std::string> names = summary.statistics;
  if (names.empty()) names = {"count", "mean", "stddev", "min", "25%", "50%", "75%", "max"};
  Expand rows{.columns = {NewAttribute("summary", TypeId::kString)}};
  std::vector<double> fractions;
  std::vector<std::string> formulas;
  for (const std::string& name : names) {
    formulas.push_back(Format("CAST({} AS STRING)", StatisticSql(name, fractions)));
    rows.projections.push_back({MakeLiteral(Value::String(name))});
  }
  const ExprPtr percentiles = FractionsLiteral(fractions);

  const Relation input = query.Bind(node.input());
  TotalsBinder totals(query, input);
  for (const ColumnPtr& column : input.scope->columns()) {
    const ExprPtr& value = column->reference;
    const bool is_text = value->type().Is(TypeId::kString);
    if (!is_text && !value->type().IsNumeric()) continue;
    const ExprPtr number = is_text ? MakeCast(value, TypeId::kDouble, ErrorMode::kTry) : value;
    rows.columns.push_back(NewAttribute(column->attribute.name, TypeId::kString));
    for (size_t row = 0; row < formulas.size(); ++row) {
      rows.projections[row].push_back(BindSql(totals.binder(), formulas[row], {value, number, percentiles}));
    }
  }
  const PlanPtr one_row = rows.columns.size() > 1 ? totals.Build() : MakeOneRow().plan;
  return DeriveRelation(input, MakePlan(std::move(rows), {one_row}, node.origin()));
}

std::string WrittenName(const Expr& column) {
  const auto* name = column.As<UnresolvedColumn>();
  if (name == nullptr) Fail(kInvalidOperand, "This statistic takes the names of columns.");
  return JoinText(name->parts, ".");
}

ExprPtr TextOrNull(const ExprPtr& column) {
  return MakeUnresolvedCall(
      "coalesce", {MakeUnresolved(UnresolvedCast{TypeId::kString}, {column}), MakeLiteral(Value::String("null"))});
}

Relation BindCrosstab(const PlanBinder& query, const UnresolvedCrosstab& crosstab, const Plan& node) {
  const UnresolvedPivot pivot{.keys = std::vector{TextOrNull(crosstab.rows)},
                              .column = TextOrNull(crosstab.columns),
                              .aggregates = {MakeUnresolvedCall("count", {MakeLiteral(Value::Int(1))})}};
  const Relation counts = query.Bind(MakePlan(pivot, node.inputs(), node.origin()));
  ExprBinder binder(query, counts, Clause::kOther);
  const Columns& columns = counts.scope->columns();
  const std::string corner = Format("{}_{}", WrittenName(*crosstab.rows), WrittenName(*crosstab.columns));
  Project table{{NamedExpr{NewAttribute(corner, TypeId::kString), columns.front()->reference}}};
  for (const ColumnPtr& column : std::span(columns).subspan(1)) {
    std::string name = column->attribute.name;
    std::erase(name, '`');
    table.columns.push_back(NameExpr(std::move(name), BindSql(binder, "coalesce(_1, 0L)", {column->reference})));
  }
  return DeriveRelation(counts, MakePlan(std::move(table), {counts.plan}));
}

std::vector<ExprPtr> BindAsDoubles(ExprBinder& binder, std::span<const ExprPtr> columns) {
  std::vector<ExprPtr> numbers;
  for (const Term& column : binder.BindList(columns)) {
    if (!column.expr->type().IsNumeric()) {
      Fail(kInvalidOperand, "This statistic needs numbers, but \"{}\" is {}.", column.text,
           column.expr->type().ToSql());
    }
    numbers.push_back(MakeCast(column.expr, TypeId::kDouble, binder.query.mode));
  }
  return numbers;
}

Relation OneRowOf(TotalsBinder& totals, std::vector<NamedExpr> columns) {
  return DeriveRelation(totals.binder().input, MakePlan(Project{std::move(columns)}, {totals.Build()}));
}

/// Unlike the aggregates of these names, both take NULL as 0.
Relation BindPairStatistic(const PlanBinder& query, const UnresolvedPairStatistic& statistic, const Plan& node) {
  const Relation input = query.Bind(node.input());
  TotalsBinder totals(query, input);
  const std::vector<ExprPtr> pair = BindAsDoubles(totals.binder(), statistic.columns);
  if (pair.size() != 2) Fail(kInvalidOperand, "This statistic takes two columns.");
  const bool is_covariance = statistic.kind == UnresolvedPairStatistic::Kind::kCovariance;
  const std::string_view sql = is_covariance
                                   ? "coalesce(covar_samp(coalesce(_1, 0D), coalesce(_2, 0D)), 0D)"
                                   : "coalesce(corr(coalesce(_1, 0D), coalesce(_2, 0D)), CAST('NaN' AS DOUBLE))";
  return OneRowOf(totals, {NameExpr(is_covariance ? "cov" : "corr", BindSql(totals.binder(), sql, pair))});
}

Relation BindQuantiles(const PlanBinder& query, const UnresolvedQuantiles& wanted, const Plan& node) {
  const Relation input = query.Bind(node.input());
  TotalsBinder totals(query, input);
  const ExprPtr fractions = FractionsLiteral(wanted.probabilities);
  const ExprPtr error = MakeLiteral(Value::Double(wanted.relative_error));
  std::vector<ExprPtr> lists;
  for (const ExprPtr& number : BindAsDoubles(totals.binder(), wanted.columns)) {
    lists.push_back(BindSql(totals.binder(), "coalesce(approx_quantiles(_1, _2, _3) FILTER (WHERE NOT isnan(_1)), _4)",
                            {number, fractions, error, FractionsLiteral({})}));
  }
  return OneRowOf(totals, {NameExpr("approx_quantile", MakeCall("array", std::move(lists), query.settings))});
}

Relation BindFrequentItems(const PlanBinder& query, const UnresolvedFrequentItems& wanted, const Plan& node) {
  const bool is_valid = wanted.support >= 1e-4 && wanted.support <= 1;
  if (!is_valid) Fail(kInvalidOperand, "The support must be from 0.0001 to 1, but is {}.", wanted.support);
  const Relation input = query.Bind(node.input());
  TotalsBinder totals(query, input);
  const ExprPtr capacity = MakeLiteral(Value::Int(static_cast<int32_t>(1 / wanted.support)));
  std::vector<NamedExpr> lists;
  for (const ExprPtr& column : wanted.columns) {
    const ExprPtr items = totals.binder().Bind(MakeUnresolvedCall("collect_frequent_items", {column, capacity})).expr;
    lists.push_back(NameExpr(WrittenName(*column) + "_freqItems", items));
  }
  return OneRowOf(totals, std::move(lists));
}

const std::array kRules{PlanRule(BindSummary), PlanRule(BindCrosstab), PlanRule(BindPairStatistic),
                        PlanRule(BindQuantiles), PlanRule(BindFrequentItems)};

}  // namespace
}  // namespace firesteel::core
