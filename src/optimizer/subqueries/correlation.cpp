#include "optimizer/subqueries/correlation.h"

#include <algorithm>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kMapAsOuterColumn{
    "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_REFERENCE_DATA_TYPE", "0A000",
    ErrorKind::kAnalysis};

void CollectAllColumns(const Plan& plan, ColumnSet& columns) {
  ForEachExpr(plan, [&](const ExprPtr& expr) { CollectColumns(*expr, columns); });
  for (const PlanPtr& input : plan.inputs()) CollectAllColumns(*input, columns);
}

}  // namespace

std::vector<Attribute> Decorrelated::KeyColumns() const {
  std::vector<Attribute> columns;
  for (const CorrelatedKey& key : keys) {
    if (!std::ranges::contains(columns, key.inner.id, &Attribute::id)) columns.push_back(key.inner);
  }
  return columns;
}

Correlation::Correlation(const PlanPtr& outer, const Settings& settings)
    : settings_(settings), outer_(outer), outer_ids_(IdsOf(outer->output())), outer_rows_(outer) {}

bool Correlation::ReadsOuter(const Expr& expr) const {
  return AnyExpr(
      expr, [&](const Expr& part) { return part.Is<ColumnRef>() && outer_ids_.contains(part.As<ColumnRef>()->id); });
}

bool Correlation::ReadsInner(const Expr& expr) const { return !ReadsOnly(expr, outer_ids_); }

std::vector<Attribute> Correlation::OuterColumnsAmong(ColumnSet read) const {
  std::vector<Attribute> columns;
  for (const Attribute& column : outer_->output()) {
    if (read.erase(column.id) > 0) columns.push_back(column);
  }
  return columns;
}

std::vector<Attribute> Correlation::OuterColumnsOf(std::span<const ExprPtr> exprs) const {
  ColumnSet read;
  for (const ExprPtr& expr : exprs) CollectColumns(*expr, read);
  return OuterColumnsAmong(std::move(read));
}

std::vector<Attribute> Correlation::OuterColumnsOf(const Plan& plan) const {
  ColumnSet read;
  CollectAllColumns(plan, read);
  return OuterColumnsAmong(std::move(read));
}

ExprPtr Correlation::Equals(const ExprPtr& left, const ExprPtr& right, bool null_matches_null) const {
  return MakeCall(null_matches_null ? "<=>" : "=", {left, right}, settings_);
}

void Correlation::AddKey(Decorrelated& rows, CorrelatedKey key) const {
  const auto same =
      std::ranges::find_if(rows.keys, [&](const CorrelatedKey& other) { return *other.outer == *key.outer; });
  if (same == rows.keys.end()) {
    rows.keys.push_back(std::move(key));
    return;
  }
  // Two columns that equal one outer value equal each other, which may be what joins their tables.
  const ExprPtr link = Equals(MakeColumnRef(same->inner), MakeColumnRef(key.inner), key.null_matches_null);
  rows.plan = FilterBy({&link, 1}, rows.plan);
}

bool Correlation::TakeAsKey(Decorrelated& rows, const Expr& conjunct) const {
  if (!IsCallTo(conjunct, "=") && !IsCallTo(conjunct, "<=>")) return false;
  const size_t outer_side = ReadsOuter(*conjunct.child(0)) ? 0 : 1;
  const ExprPtr& outer = conjunct.child(outer_side);
  const ExprPtr& inner = conjunct.child(1 - outer_side);
  if (ReadsInner(*outer) || ReadsOuter(*inner) || !ReadsInner(*inner)) return false;
  if (!outer->type().SameAs(inner->type())) return false;

  NamedExpr column = NameExpr("key", inner);
  if (const auto* reference = inner->As<ColumnRef>()) {
    column.column.id = reference->id;
    column.column.name = reference->name;
  } else {
    rows.plan = WithColumns(rows.plan, {column});
  }
  AddKey(rows, {.outer = outer, .inner = column.column, .null_matches_null = IsCallTo(conjunct, "<=>")});
  return true;
}

void Correlation::Restrict(Decorrelated& rows, std::span<const ExprPtr> conjuncts) const {
  std::vector<ExprPtr> local;
  std::vector<ExprPtr> correlated;
  for (const ExprPtr& conjunct : conjuncts) (ReadsOuter(*conjunct) ? correlated : local).push_back(conjunct);
  rows.plan = FilterBy(local, rows.plan);
  for (const ExprPtr& conjunct : correlated) {
    if (!TakeAsKey(rows, *conjunct)) rows.others.push_back(conjunct);
  }
}

std::vector<ExprPtr> Correlation::Conditions(const Decorrelated& rows) const {
  std::vector<ExprPtr> conditions;
  for (const CorrelatedKey& key : rows.keys) {
    conditions.push_back(Equals(key.outer, MakeColumnRef(key.inner), key.null_matches_null));
  }
  conditions.insert(conditions.end(), rows.others.begin(), rows.others.end());
  return conditions;
}

Decorrelated Correlation::Domain(std::span<const Attribute> columns) {
  Definitions copies;
  const PlanPtr outer = outer_rows_.Read(copies);
  Decorrelated domain;
  Aggregate distinct;
  for (const Attribute& column : columns) {
    if (!column.type.IsOrderable()) {
      Fail(kMapAsOuterColumn,
           "This subquery cannot read the outer column {}, since values of type {} cannot be compared.",
           QuoteName(column.name), column.type.ToSql());
    }
    distinct.keys.push_back(NameExpr(column.name, copies.at(column.id)));
    domain.keys.push_back(
        {.outer = MakeColumnRef(column), .inner = distinct.keys.back().column, .null_matches_null = true});
  }
  domain.plan = MakePlan(std::move(distinct), {outer});
  return domain;
}

Definitions StandIns(const Decorrelated& rows) {
  Definitions stand_ins;
  for (const CorrelatedKey& key : rows.keys) {
    if (const auto* column = key.outer->As<ColumnRef>()) stand_ins.emplace(column->id, MakeColumnRef(key.inner));
  }
  return stand_ins;
}

std::vector<ExprPtr> SubstituteAll(std::vector<ExprPtr> exprs, const Definitions& definitions) {
  for (ExprPtr& expr : exprs) expr = Substitute(expr, definitions);
  return exprs;
}

PlanPtr WithColumns(const PlanPtr& plan, std::vector<NamedExpr> columns) {
  if (columns.empty()) return plan;
  Project project;
  for (const Attribute& column : plan->output()) project.columns.push_back(PassThrough(column));
  std::ranges::move(columns, std::back_inserter(project.columns));
  return MakePlan(std::move(project), {plan});
}

PlanPtr MakeJoin(JoinType type, const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> conjuncts) {
  return MakePlan(Join{.type = type, .condition = conjuncts.empty() ? nullptr : MakeAnd(conjuncts)}, {left, right});
}

}  // namespace firesteel::core
