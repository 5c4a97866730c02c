// sample(), randomSplit(), sampleBy() and TABLESAMPLE. Each draws one number for each row, as Spark does.
#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "analyzer/local_rows.h"
#include "analyzer/lowering.h"
#include "plan/partition_nodes.h"
#include "plan/unresolved_frames.h"

namespace firesteel::core {
namespace {

/// Fractions that were computed may miss their limits by this much.
constexpr double kRounding = 1e-6;

ExprPtr DoubleLiteral(double number) { return MakeLiteral(Value::Double(number)); }

ExprPtr SeedLiteral(std::optional<int64_t> seed) {
  return MakeLiteral(Value::Long(seed.has_value() ? *seed : std::random_device()()));
}

/// Adds a column of random numbers to `plan`, and gives a reference to it.
ExprPtr Draw(const ExprPtr& random, PlanPtr& plan) {
  const NamedExpr drawn = NameExpr("drawn", random);
  plan = AppendColumns(plan, {drawn});
  return MakeColumnRef(drawn.column);
}

PlanPtr SortByEverything(const Relation& relation) {
  SortPartitions sort;
  for (const ColumnPtr& column : relation.scope->columns()) {
    if (column->attribute.type.IsOrderable()) sort.keys.push_back({column->reference});
  }
  return sort.keys.empty() ? relation.plan : MakePlan(std::move(sort), {relation.plan});
}

PlanPtr SampleWithReplacement(ExprBinder& binder, PlanPtr plan, double mean, const ExprPtr& seed) {
  const ExprPtr copies = Draw(BindSql(binder, "poisson(_1, _2)", {seed, DoubleLiteral(mean)}), plan);
  plan = MakePlan(Filter{BindSql(binder, "_1 > 0", {copies})}, {plan});
  const Generate repeat{.function = "explode",
                        .arguments = {BindSql(binder, "sequence(1, _1)", {copies})},
                        .columns = {NewAttribute("copy", TypeId::kInt, /*nullable=*/false)}};
  return MakePlan(repeat, {plan});
}

Relation BindSample(const PlanBinder& query, const UnresolvedSample& sample, const Plan& node) {
  const double fraction = sample.upper - sample.lower;
  const bool is_valid = fraction >= -kRounding && (sample.with_replacement || fraction <= 1 + kRounding);
  if (!is_valid) {
    Fail(kInvalidOperand, "The fraction to sample must be {}, but is {}.",
         sample.with_replacement ? "at least 0" : "from 0 to 1", fraction);
  }
  Relation relation = query.Bind(node.input());
  ExprBinder binder(query, relation, Clause::kSelect);
  PlanPtr plan = sample.sorts_first ? SortByEverything(relation) : relation.plan;
  if (sample.with_replacement) {
    relation.plan = SampleWithReplacement(binder, plan, std::max(fraction, 0.0), SeedLiteral(sample.seed));
    return relation;
  }
  const ExprPtr drawn = Draw(BindSql(binder, "rand(_1)", {SeedLiteral(sample.seed)}), plan);
  const ExprPtr is_kept =
      BindSql(binder, "_1 < _3 AND _1 >= _2", {drawn, DoubleLiteral(sample.lower), DoubleLiteral(sample.upper)});
  relation.plan = MakePlan(Filter{is_kept}, {plan}, node.origin());
  return relation;
}

Relation BindSampleBy(const PlanBinder& query, const UnresolvedSampleBy& sample, const Plan& node) {
  Relation relation = query.Bind(node.input());
  ExprBinder binder(query, relation, Clause::kOther);
  const ExprPtr column = binder.Bind(sample.column).expr;
  std::vector<ExprPtr> cases;
  for (const auto& [value, fraction] : sample.strata) {
    const bool is_valid = fraction >= 0 && fraction <= 1;
    if (!is_valid) Fail(kInvalidOperand, "The fraction to sample must be from 0 to 1, but is {}.", fraction);
    cases.push_back(BindSql(binder, "_1 <=> _2", {column, MakeLiteral(value)}));
    cases.push_back(DoubleLiteral(fraction));
  }
  cases.push_back(DoubleLiteral(0));
  const ExprPtr fraction = cases.size() == 1 ? cases.front() : MakeExpr(CaseWhen{}, cases, TypeId::kDouble, false);
  const ExprPtr random = BindSql(binder, "rand(_1)", {SeedLiteral(sample.seed)});
  PlanPtr plan = AsSeenByRowFunctions(query, relation.plan, {&random, 1});
  const ExprPtr drawn = Draw(random, plan);
  relation.plan = MakePlan(Filter{BindSql(binder, "_1 < _2", {drawn, fraction})}, {plan}, node.origin());
  return relation;
}

const std::array kRules{PlanRule(BindSample), PlanRule(BindSampleBy)};

}  // namespace
}  // namespace firesteel::core
