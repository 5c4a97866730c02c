#include <array>

#include "analyzer/expr_binder.h"
#include "analyzer/local_rows.h"
#include "eval/evaluator.h"
#include "plan/recursion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPositionOutOfRange{"ORDER_BY_POS_OUT_OF_RANGE", "42805", ErrorKind::kAnalysis};
constexpr ErrorClass kLimitNotConstant{"INVALID_LIMIT_LIKE_EXPRESSION.IS_UNFOLDABLE", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kLimitNotInt{"INVALID_LIMIT_LIKE_EXPRESSION.DATA_TYPE", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kLimitIsNull{"INVALID_LIMIT_LIKE_EXPRESSION.IS_NULL", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kLimitIsNegative{"INVALID_LIMIT_LIKE_EXPRESSION.IS_NEGATIVE", "42K0E", ErrorKind::kAnalysis};

PlanPtr ReplaceAggregate(const PlanPtr& plan, const PlanPtr& aggregate) {
  return plan->Is<Aggregate>() ? aggregate : plan->WithInputs({ReplaceAggregate(plan->input(), aggregate)});
}

std::shared_ptr<const Underlying> ReplaceAggregation(Underlying chain, const Aggregation& aggregation) {
  if (chain.aggregation != nullptr) {
    chain.aggregation = std::make_shared<Aggregation>(aggregation);
  } else {
    chain.next = ReplaceAggregation(*chain.next, aggregation);
  }
  return std::make_shared<Underlying>(std::move(chain));
}

/// Binds expressions that may reach under the input's projections: to a column that was dropped, or to an aggregate
/// that was not computed.
class ReachingBinder {
 public:
  ReachingBinder(const PlanBinder& query, const Relation& input, Clause clause) : binder_(query, input, clause) {
    for (const Underlying* below = input.underlying.get(); below != nullptr; below = below->next.get()) {
      if (below->aggregation != nullptr) aggregated_ = below;
    }
    if (aggregated_ != nullptr) binder_.aggregation = &aggregation_.emplace(*aggregated_->aggregation);
    binder_.definitions = &definitions_;
    binder_.find_column = [this](const UnresolvedColumn& name, const Origin& origin) { return Find(name, origin); };
  }
  ReachingBinder(const ReachingBinder&) = delete;
  ReachingBinder& operator=(const ReachingBinder&) = delete;

  ExprBinder& binder() { return binder_; }

  /// The input, changed to give all that `exprs` read. They are changed to match.
  Relation Supply(std::span<ExprPtr> exprs) {
    Relation relation = binder_.input;
    if (aggregation_.has_value()) {
      for (ExprPtr& expr : exprs) expr = aggregation_->Lift(expr, definitions_, FailUngrouped);
      if (aggregation_->call_count() > aggregated_->aggregation->call_count()) {
        relation.plan = ReplaceAggregate(relation.plan, aggregation_->Build(definitions_));
        relation.underlying = ReplaceAggregation(*relation.underlying, *aggregation_);
      }
    }
    relation.plan = definitions_.Provide(ExposeColumns(relation.plan, definitions_.Sources(exprs)), exprs);
    return relation;
  }

 private:
  static void FailUngrouped(const Expr& column) {
    FailAt(column.origin(), kUnresolvedColumn, "{} is gone after the aggregation. Group by it, or aggregate it.",
           QuoteName(column.As<ColumnRef>()->name));
  }

  std::optional<Term> Find(const UnresolvedColumn& name, const Origin& origin) const {
    if (binder_.in_aggregate) return binder_.FindIn(*aggregated_->scope, name, origin);
    std::optional<Term> term = binder_.FindIn(*binder_.input.scope, name, origin);
    for (const Underlying* below = binder_.input.underlying.get(); below != nullptr && !term;
         below = below->next.get()) {
      term = binder_.FindIn(*below->scope, name, origin);
    }
    return term;
  }

  ExprBinder binder_;
  Definitions definitions_;
  const Underlying* aggregated_ = nullptr;
  std::optional<Aggregation> aggregation_;
};

Relation BindFilter(const PlanBinder& query, const UnresolvedFilter& filter, const Plan& node) {
  Relation relation = query.Bind(node.input());
  ReachingBinder reaching(query, relation, Clause::kWhere);
  ExprPtr predicate = BindPredicate(reaching.binder(), filter.predicate, kFilterNotBoolean).expr;
  relation = reaching.Supply({&predicate, 1});
  relation.plan = AsSeenByRowFunctions(query, relation.plan, {&predicate, 1});
  relation.plan = MakePlan(Filter{predicate}, {relation.plan}, node.origin());
  return relation;
}

/// ORDER BY ALL, unless a column has that name.
bool SortsByAll(const PlanBinder& query, const UnresolvedSort& sort, const Scope& scope) {
  const auto* name = sort.from_sql && sort.keys.size() == 1 ? sort.keys.front().expr->As<UnresolvedColumn>() : nullptr;
  return name != nullptr && name->parts.size() == 1 && EqualsIgnoreCase(name->parts.front(), "all") &&
         !scope.Find(name->parts, query.case_sensitive).has_value();
}

Term BindSortKey(ExprBinder& binder, const ExprPtr& key, bool from_sql) {
  const std::optional<int64_t> position = from_sql ? AsPosition(*key) : std::nullopt;
  if (!position.has_value()) return binder.Bind(key);
  const Columns& columns = binder.input.scope->columns();
  if (*position < 1 || std::cmp_greater(*position, columns.size())) {
    FailAt(key->origin(), kPositionOutOfRange, "ORDER BY {} names no item: the SELECT list has {}.", *position,
           columns.size());
  }
  return TermOf(columns[static_cast<size_t>(*position - 1)]);
}

Relation BindSort(const PlanBinder& query, const UnresolvedSort& written, const Plan& node) {
  Relation relation = query.Bind(node.input());
  ReachingBinder reaching(query, relation, Clause::kOrderBy);
  ExprBinder& binder = reaching.binder();
  std::vector<ExprPtr> exprs;
  Sort sort;
  const auto add = [&](const Term& key, const SortKey& source) {
    CheckSortable(key, source.expr->origin());
    exprs.push_back(key.expr->deterministic() ? key.expr : binder.definitions->Define(key.expr));
    sort.keys.push_back({.direction = source.direction});
  };
  if (SortsByAll(query, written, *relation.scope)) {
    for (const ColumnPtr& column : relation.scope->columns()) add(TermOf(column), written.keys.front());
  } else {
    for (const SortKey& key : written.keys) add(BindSortKey(binder, key.expr, written.from_sql), key);
  }
  if (exprs.empty()) return relation;
  relation = reaching.Supply(exprs);
  for (size_t i = 0; i < exprs.size(); ++i) sort.keys[i].expr = exprs[i];
  relation.plan = MakePlan(std::move(sort), {relation.plan}, node.origin());
  return relation;
}

int64_t BindRowCount(ExprBinder& binder, const ExprPtr& written, std::string_view word) {
  const Term count = binder.Bind(written);
  const Origin& origin = written->origin();
  if (!count.expr->foldable())
    FailAt(origin, kLimitNotConstant, "{} must be a constant, not \"{}\".", word, count.text);
  if (!count.expr->type().Is(TypeId::kInt)) {
    FailAt(origin, kLimitNotInt, "{} must be an INT, but \"{}\" is {}.", word, count.text, count.expr->type().ToSql());
  }
  const Value value = EvaluateConstant(count.expr, binder.settings());
  if (value.is_null()) FailAt(origin, kLimitIsNull, "{} cannot be NULL.", word);
  if (value.AsInt64() < 0) FailAt(origin, kLimitIsNegative, "{} cannot be negative, but is {}.", word, value.AsInt64());
  return value.AsInt64();
}

Relation BindLimit(const PlanBinder& query, const UnresolvedLimit& written, const Plan& node) {
  Relation relation = query.Bind(node.input());
  ExprBinder binder(query, relation, Clause::kOther);
  Limit limit;
  if (written.count != nullptr) limit.count = BindRowCount(binder, written.count, "LIMIT");
  if (written.offset != nullptr) limit.offset = BindRowCount(binder, written.offset, "OFFSET");
  if (limit.count.has_value()) relation.plan = LimitRecursion(relation.plan, limit.offset + *limit.count);
  relation.plan = MakePlan(limit, {relation.plan}, node.origin());
  return relation;
}

const std::array kRules{PlanRule(BindFilter), PlanRule(BindSort), PlanRule(BindLimit)};

}  // namespace
}  // namespace firesteel::core
