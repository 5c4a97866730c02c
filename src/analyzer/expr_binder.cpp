#include "analyzer/expr_binder.h"

#include <algorithm>

#include "analyzer/collations.h"
#include "analyzer/columns.h"
#include "plan/memory_table.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotSortable{"DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "42K09", ErrorKind::kAnalysis};

}  // namespace

void Contents::Add(const Contents& part) {
  aggregate = aggregate || part.aggregate;
  window = window || part.window;
  copies = std::max(copies, part.copies);
}

Term TermOf(const ColumnPtr& column) {
  const Attribute& attribute = column->attribute;
  return {.expr = column->reference,
          .text = attribute.name,
          .field_name = attribute.name,
          .column = column,
          .metadata = attribute.metadata};
}

std::vector<ExprPtr> ExprsOf(std::span<const Term> terms) {
  std::vector<ExprPtr> exprs;
  exprs.reserve(terms.size());
  for (const Term& term : terms) exprs.push_back(term.expr);
  return exprs;
}

std::vector<std::string> TextsOf(std::span<const Term> terms) {
  std::vector<std::string> texts;
  texts.reserve(terms.size());
  for (const Term& term : terms) texts.push_back(term.text);
  return texts;
}

ExprBinder::ExprBinder(const PlanBinder& plan_binder, const Relation& input_relation, Clause first_clause)
    : query(plan_binder), input(input_relation), clause(first_clause) {}

Term ExprBinder::Bind(const ExprPtr& expr) {
  const Contents siblings = std::exchange(seen, {});
  Term term = WithOrigin(expr->origin(), [&] {
    query.analysis.CountNode();
    return ExprRule::Apply(*this, *expr);
  });
  term.expr = ApplyDefaultCollation(*expr, std::move(term.expr), settings());
  if (aggregation != nullptr && !in_aggregate) term.expr = aggregation->WithGroupingNulls(term.expr);
  term.contents.Add(seen);
  seen = siblings;
  seen.Add(term.contents);
  return term;
}

std::vector<Term> ExprBinder::BindList(std::span<const ExprPtr> exprs) {
  std::vector<Term> terms;
  terms.reserve(exprs.size());
  for (const ExprPtr& expr : exprs) {
    if (IsStarOrRegex(*expr)) {
      std::vector<Term> expanded = WithOrigin(expr->origin(), [&] { return ExpandStarOrRegex(*this, *expr); });
      std::ranges::move(expanded, std::back_inserter(terms));
    } else {
      terms.push_back(Bind(expr));
    }
  }
  return terms;
}

std::optional<Term> ExprBinder::FindIn(const Scope& scope, const UnresolvedColumn& name, const Origin& origin) const {
  // In a subquery, the DataFrame may be the outer one.
  if (name.frame_id.has_value() && query.outer_scope != nullptr && !HasFrame(input.frames, *name.frame_id)) {
    return std::nullopt;
  }
  const std::optional<ColumnMatch> match =
      name.frame_id.has_value() ? FindFrameColumn(input.frames, *name.frame_id, name.parts, scope, query.case_sensitive)
                                : scope.Find(name.parts, query.case_sensitive);
  if (!match.has_value()) return std::nullopt;
  Term term = TermOf(match->column);
  term.expr = MakeColumnRef(match->column->attribute, origin);
  // Spark names the result as the reference spells it.
  term.field_name = term.text = name.parts[match->parts_used - 1];
  return ExtractFields(query, std::move(term), std::span(name.parts).subspan(match->parts_used), origin);
}

Relation MakeOneRow() { return MakeRelation(MakeScan(MakeOneRowTable())); }

Term BindPredicate(ExprBinder& binder, const ExprPtr& predicate, const ErrorClass& not_boolean) {
  Term term = binder.Bind(predicate);
  if (!term.expr->type().Is(TypeId::kBoolean)) {
    FailAt(predicate->origin(), not_boolean, "The condition \"{}\" is {}, but must be BOOLEAN.", term.text,
           term.expr->type().ToSql());
  }
  return term;
}

void CheckSortable(const Term& key, const Origin& origin) {
  if (key.expr->type().IsOrderable()) return;
  FailAt(origin, kNotSortable, "Cannot sort by \"{}\": values of type {} have no order.", key.text,
         key.expr->type().ToSql());
}

std::optional<int64_t> AsPosition(const Expr& item) {
  const auto* literal = item.As<Literal>();
  if (literal == nullptr || !literal->value.type().Is(TypeId::kInt) || literal->value.is_null()) return std::nullopt;
  return literal->value.AsInt64();
}

}  // namespace firesteel::core
