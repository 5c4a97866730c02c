#include "analyzer/lowering.h"

#include <utility>

#include "analyzer/calls.h"
#include "analyzer/columns.h"
#include "analyzer/special_forms.h"

namespace firesteel::core {
namespace {

std::vector<Term> AsTerms(std::span<const ExprPtr> exprs) {
  std::vector<Term> terms;
  terms.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) {
    const auto* column = expr->As<ColumnRef>();
    terms.push_back({.expr = expr, .text = column != nullptr ? column->name : "the value"});
  }
  return terms;
}

}  // namespace

ExprPtr BindOver(ExprBinder& binder, const ExprPtr& written, std::span<const ExprPtr> operands) {
  const std::vector<Term> terms = AsTerms(operands);
  const ScopedValue in_macro(binder.macro_arguments, std::span<const Term>(terms));
  return binder.Bind(written).expr;
}

ExprPtr BindSql(ExprBinder& binder, std::string_view sql, const std::vector<ExprPtr>& operands) {
  return BindOver(binder, ParseBuiltInSql(sql, {}), operands);
}

ExprPtr BindCheckedCast(ExprBinder& binder, const ExprPtr& value, const DataType& type) {
  const ExprPtr operand = MakeUnresolved(UnresolvedColumn{.parts = {"_1"}});
  return BindOver(binder, MakeUnresolved(UnresolvedCast{type}, {operand}), {&value, 1});
}

ExprPtr MakeTuple(const PlanBinder& query, std::span<const ExprPtr> fields) {
  return MakeStruct(query, AsTerms(fields), {});
}

ExprPtr TupleField(const ExprPtr& tuple, size_t index) { return FieldOf({.expr = tuple}, index, {}).expr; }

std::vector<Term> BindColumnsOrAll(ExprBinder& binder, std::span<const ExprPtr> columns) {
  return columns.empty() ? ExpandStar(binder, UnresolvedStar(), {}) : binder.BindList(columns);
}

Columns UnreadColumns(const Scope& scope, std::span<const ExprPtr> exprs) {
  ColumnSet read;
  for (const ExprPtr& expr : exprs) CollectColumns(*expr, read);
  Columns columns = scope.columns();
  std::erase_if(columns, [&](const ColumnPtr& column) { return read.contains(column->attribute.id); });
  return columns;
}

Relation DeriveRelation(const Relation& input, PlanPtr plan) {
  Relation derived = Combine({&input, 1});
  derived.scope = MakeScope(MakeColumns(plan->output()));
  derived.plan = std::move(plan);
  return derived;
}

TotalsBinder::TotalsBinder(const PlanBinder& query, const Relation& input)
    : binder_(query, input, Clause::kSelect), aggregation_(input.plan) {
  binder_.aggregation = &aggregation_;
}

}  // namespace firesteel::core
