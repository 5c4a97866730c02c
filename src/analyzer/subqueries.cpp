#include "plan/subqueries.h"

#include <algorithm>
#include <array>

#include "analyzer/collations.h"
#include "analyzer/outer_scope.h"
#include "catalog/names.h"
#include "column/collation.h"
#include "functions/coercion.h"
#include "plan/lambdas.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSeveralColumns{"INVALID_SUBQUERY_EXPRESSION.SCALAR_SUBQUERY_RETURN_MORE_THAN_ONE_OUTPUT_COLUMN",
                                     "42823", ErrorKind::kAnalysis};
constexpr ErrorClass kWidthsDiffer{"DATATYPE_MISMATCH.IN_SUBQUERY_LENGTH_MISMATCH", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kTypesDiffer{"DATATYPE_MISMATCH.IN_SUBQUERY_DATA_TYPE_MISMATCH", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNotComparable{"DATATYPE_MISMATCH.INVALID_ORDERING_TYPE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kSubqueryInLambda{"UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.HIGHER_ORDER_FUNCTION", "0A000",
                                       ErrorKind::kAnalysis};
constexpr ErrorClass kMixedAggregate{
    "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.AGGREGATE_FUNCTION_MIXED_OUTER_LOCAL_REFERENCES", "0A000",
    ErrorKind::kAnalysis};
constexpr ErrorClass kMisplacedOuterAggregate{"UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.CORRELATED_REFERENCE", "0A000",
                                              ErrorKind::kAnalysis};
constexpr ErrorClass kSearchInSortKey{"UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_IN_EXISTS_SUBQUERY",
                                      "0A000", ErrorKind::kAnalysis};

/// The names in `expr` that are not parameters of a lambda inside it.
void CollectNames(const ExprPtr& expr, bool case_sensitive, std::vector<ExprPtr>& names) {
  if (expr->Is<UnresolvedColumn>()) names.push_back(expr);
  const auto* lambda = expr->As<UnresolvedLambda>();
  std::vector<ExprPtr> inside;
  for (const ExprPtr& child : expr->children()) CollectNames(child, case_sensitive, lambda != nullptr ? inside : names);
  std::ranges::copy_if(inside, std::back_inserter(names), [&](const ExprPtr& name) {
    return std::ranges::none_of(lambda->parameters, [&](const std::string& parameter) {
      return SameName(parameter, name->As<UnresolvedColumn>()->parts.front(), case_sensitive);
    });
  });
}

/// The type at which IN compares the two. Structs compare by position.
DataType ComparedType(const Term& value, const Attribute& column, bool ansi) {
  const DataType& type = value.expr->type();
  std::optional<DataType> wider = WiderType(type, column.type, ansi);
  if (!wider.has_value() && type.Is(TypeId::kStruct) && column.type.Is(TypeId::kStruct) &&
      std::ranges::equal(type.fields(), column.type.fields(), &DataType::SameAs, &Field::type, &Field::type)) {
    wider = type.AsNullable();
  }
  if (!wider.has_value()) {
    Fail(kTypesDiffer, "IN cannot compare \"{}\", which is {}, with the subquery's column {}, which is {}.", value.text,
         type.ToSql(), QuoteName(column.name), column.type.ToSql());
  }
  if (!wider->IsOrderable()) Fail(kNotComparable, "IN cannot compare values of type {}.", wider->ToSql());
  return *wider;
}

/// Casts the values and the query's columns to the types at which they are compared.
PlanPtr MatchTypes(const PlanBinder& query, std::span<Term> values, const PlanPtr& plan) {
  if (values.size() != plan->output().size()) {
    Fail(kWidthsDiffer, "IN looks for {} values at once, but the subquery gives {}.", values.size(),
         plan->output().size());
  }
  Project project;
  for (size_t i = 0; i < values.size(); ++i) {
    const Attribute& column = plan->output()[i];
    Term listed{.expr = MakeColumnRef(column)};
    UnifyCollations(std::array{&values[i], &listed});
    const DataType type = ComparedType(values[i], NameExpr(column.name, listed.expr).column, query.ansi());
    values[i].expr = MakeCast(values[i].expr, type, query.mode);
    project.columns.push_back(NameExpr(column.name, MakeCast(MakeColumnRef(column), type, query.mode)));
  }
  return MakePlan(std::move(project), {plan});
}

std::string RowText(std::span<const Term> values) {
  if (values.size() == 1) return values.front().text;
  std::vector<std::string> fields;
  for (const Term& value : values) fields.push_back(Format("'{}', {}", value.ColumnName(), value.text));
  return Format("named_struct({})", JoinText(fields, ", "));
}

/// Equal subqueries get one plan. The expressions around them are then equal too, as GROUP BY needs.
PlanPtr Shared(ExprBinder& binder, SubqueryKind kind, const PlanPtr& plan) {
  const auto [entry, is_new] = binder.query.analysis.subqueries.try_emplace(FingerprintOf(*plan), plan);
  // A sort key may repeat an item of the SELECT list.
  if (is_new && kind != SubqueryKind::kScalar && binder.clause == Clause::kOrderBy && !binder.in_aggregate) {
    Fail(kSearchInSortKey, "ORDER BY cannot hold IN or EXISTS with a subquery. Select it, and sort by its name.");
  }
  return entry->second;
}

Term BindIn(ExprBinder& binder, const Expr& node, const PlanPtr& query, const OuterScope& scope) {
  std::vector<Term> values = binder.BindList(node.children());
  PlanPtr plan = Shared(binder, SubqueryKind::kIn, MatchTypes(binder.query, values, query));
  const bool nullable = std::ranges::any_of(plan->output(), &Attribute::nullable) ||
                        std::ranges::any_of(ExprsOf(values), &Expr::nullable);
  std::vector<ExprPtr> children = scope.arguments();
  for (const Term& value : values) children.push_back(value.expr);
  return {.expr = MakeExpr(Subquery{SubqueryKind::kIn, std::move(plan)}, std::move(children), TypeId::kBoolean,
                           nullable, node.origin()),
          .text = Format("({} IN (listquery({})))", RowText(values), scope.Text())};
}

Term BindSubquery(ExprBinder& binder, const UnresolvedSubquery& subquery, const Expr& node) {
  if (binder.lambda_scope != nullptr) {
    Fail(kSubqueryInLambda, "A lambda cannot hold a subquery. Compute it in a SELECT first, and use its name.");
  }
  OuterScope scope(binder);
  PlanBinder inner = binder.query;
  inner.outer_scope = &scope;
  const Relation relation = inner.Bind(subquery.query);
  binder.query.analysis.subquery_size += relation.size;
  const PlanPtr plan = VisiblePlan(relation);
  if (subquery.kind == SubqueryKind::kIn) return BindIn(binder, node, plan, scope);

  const bool is_scalar = subquery.kind == SubqueryKind::kScalar;
  if (is_scalar && plan->output().size() != 1) {
    Fail(kSeveralColumns, "A subquery that stands for a value must give one column, not {}.", plan->output().size());
  }
  const DataType type = is_scalar ? plan->output().front().type : TypeId::kBoolean;
  return {.expr = MakeExpr(Subquery{subquery.kind, Shared(binder, subquery.kind, plan)}, scope.arguments(), type,
                           is_scalar, node.origin()),
          .text = Format("{}({})", is_scalar ? "scalarsubquery" : "exists", scope.Text())};
}

const ExprRule kSubqueryRule(BindSubquery);

}  // namespace

std::optional<Term> FindOwnColumn(const ExprBinder& binder, const UnresolvedColumn& name, const Origin& origin) {
  return binder.find_column ? binder.find_column(name, origin) : binder.FindIn(*binder.input.scope, name, origin);
}

std::optional<Term> OuterScope::Find(const UnresolvedColumn& name, const Origin& origin) {
  std::optional<Term> value = FindOwnColumn(outer_, name, origin);
  if (!value.has_value()) return std::nullopt;
  if (outer_.aggregation != nullptr && !outer_.in_aggregate) {
    value->expr = outer_.aggregation->WithGroupingNulls(value->expr);
  }
  return Import(*value);
}

Relation OuterScope::InNode(const std::function<Relation()>& bind) {
  const ScopedValue entered(node_, ++node_count_);
  return bind();
}

std::string OuterScope::Text() const {
  std::vector<std::string> texts;
  for (const auto& [node, text] : texts_by_node_) texts.push_back(text);
  return JoinText(texts, ", ");
}

Term OuterScope::Import(const Term& value) {
  const DataType& type = value.expr->type();
  // A subquery runs once for equal arguments, yet can tell apart strings that only their collation calls equal.
  const ExprPtr passed = MakeCast(value.expr, WithoutCollations(type), ErrorMode::kAnsi);
  const auto is_same = [&](const ExprPtr& argument) { return *argument == *passed; };
  const auto index = static_cast<size_t>(std::ranges::find_if(arguments_, is_same) - arguments_.begin());
  if (index == arguments_.size()) arguments_.push_back(passed);
  texts_by_node_.emplace(node_, value.text);
  outer_.seen.Add(value.contents);

  std::vector<std::string> full_name = value.column != nullptr ? value.column->qualifier : std::vector<std::string>();
  full_name.push_back(value.text);
  const ExprPtr received = MakeExpr(OuterRef{index}, {}, passed->type(), passed->nullable(), value.expr->origin());
  return {.expr = MakeCast(received, type, ErrorMode::kAnsi),
          .text = Format("outer({})", JoinText(full_name, ".")),
          .name = value.ColumnName(),
          .field_name = value.field_name,
          .metadata = value.metadata};
}

std::optional<Term> BindOuterAggregate(ExprBinder& binder, const Expr& call) {
  OuterScope* scope = binder.query.outer_scope;
  if (scope == nullptr) return std::nullopt;
  const ExprPtr written = call.WithChildren(call.children());
  std::vector<ExprPtr> names;
  CollectNames(written, binder.query.case_sensitive, names);
  bool reads_own = false;
  bool reads_outer = false;
  for (const ExprPtr& name : names) {
    const ScopedValue own_aggregate(binder.in_aggregate, binder.aggregation != nullptr);
    if (FindOwnColumn(binder, *name->As<UnresolvedColumn>(), name->origin()).has_value()) {
      reads_own = true;
    } else if (FindOwnColumn(scope->outer(), *name->As<UnresolvedColumn>(), name->origin()).has_value()) {
      reads_outer = true;
    }
  }
  if (!reads_outer) return std::nullopt;
  if (reads_own) Fail(kMixedAggregate, "An aggregate cannot read columns of both a subquery and the query around it.");
  if (binder.clause != Clause::kWhere && binder.clause != Clause::kHaving) {
    Fail(kMisplacedOuterAggregate, "A subquery can aggregate the outer query's columns only in WHERE and HAVING.");
  }
  return scope->Import(scope->outer().Bind(written));
}

}  // namespace firesteel::core
