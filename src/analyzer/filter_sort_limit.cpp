#include <algorithm>
#include <array>
#include <limits>

#include "analyzer/calls.h"
#include "analyzer/columns.h"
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

const Setting<bool> kSortsByPosition{"spark.sql.orderByOrdinal", "true"};
const Setting<bool> kPositionsFirst{"spark.sql.prioritizeOrdinalResolutionInSort.enabled", "true"};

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
      ++scope_count_;
    }
    if (aggregated_ != nullptr) binder_.aggregation = &aggregation_.emplace(*aggregated_->aggregation);
    binder_.definitions = &definitions_;
    binder_.find_column = [this](const UnresolvedColumn& name, const Origin& origin) { return Find(name, origin); };
  }
  ReachingBinder(const ReachingBinder&) = delete;
  ReachingBinder& operator=(const ReachingBinder&) = delete;

  ExprBinder& binder() { return binder_; }

  /// Where the names in `key` do not fit the input's columns, all of them are tried on those that underlie it.
  Term BindSortKey(const ExprPtr& key) {
    std::optional<QueryError> misfit;
    for (size_t skipped = 0;; ++skipped) {
      const ScopedValue skipping(skipped_scopes_, skipped);
      try {
        return binder_.Bind(key);
      } catch (const QueryError& error) {
        if (misfit.has_value() && error.error_class().name == kUnresolvedColumn.name) {
          throw QueryError(kUnresolvedColumn, misfit->message(), misfit->origin());
        }
        if (!IsMisfit(error) || skipped == scope_count_) throw;
        if (!misfit.has_value()) misfit = error;
      }
    }
  }

  /// The input, changed to give all that `exprs` read. They are changed to match.
  Relation Supply(std::span<ExprPtr> exprs) {
    Relation relation = binder_.input;
    if (aggregation_.has_value()) {
      if (aggregation_->sealed()) CheckNoAggregate(exprs);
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

  void CheckNoAggregate(std::span<const ExprPtr> exprs) const {
    for (const ExprPtr& read : definitions_.Sources(exprs)) {
      if (!aggregation_->IsCallResult(*read)) continue;
      Fail(kMisplacedExpression, "An aggregate cannot stand here. {}", kSealedAdvice);
    }
  }

  void CheckPlainKey(const Term& term, const Origin& origin) const {
    for (const ExprPtr& read : definitions_.Sources({&term.expr, 1})) {
      if (aggregation_->FindKey(read).has_value()) continue;
      FailAt(origin, kUnresolvedColumn, "{} is gone after the aggregation. {}", QuoteName(term.text), kSealedAdvice);
    }
  }

  std::optional<Term> Find(const UnresolvedColumn& name, const Origin& origin) const {
    if (binder_.in_aggregate && !aggregation_->sealed()) return binder_.FindIn(*aggregated_->scope, name, origin);
    std::optional<Term> term;
    if (skipped_scopes_ == 0) term = binder_.FindIn(*binder_.input.scope, name, origin);
    size_t depth = 0;
    for (const Underlying* below = binder_.input.underlying.get(); below != nullptr && !term;
         below = below->next.get()) {
      if (++depth < skipped_scopes_) continue;
      term = binder_.FindIn(*below->scope, name, origin);
      if (term.has_value() && below == aggregated_ && aggregation_->sealed()) CheckPlainKey(*term, origin);
    }
    return term;
  }

  static constexpr std::string_view kSealedAdvice =
      "After window functions or this HAVING, compute the value in the SELECT list and use its name.";

  ExprBinder binder_;
  Definitions definitions_;
  const Underlying* aggregated_ = nullptr;
  std::optional<Aggregation> aggregation_;
  size_t scope_count_ = 1;
  size_t skipped_scopes_ = 0;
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
bool SortsByAll(const ExprBinder& binder, const UnresolvedSort& sort) {
  const auto* name = sort.from_sql && sort.keys.size() == 1 ? sort.keys.front().expr->As<UnresolvedColumn>() : nullptr;
  return name != nullptr && name->parts.size() == 1 && EqualsIgnoreCase(name->parts.front(), "all") &&
         !binder.find_column(*name, sort.keys.front().expr->origin()).has_value();
}

/// What positions count: the items, and in older Sparks also the dropped columns that the other keys read.
std::vector<Term> NumberedTerms(ExprBinder& binder, std::span<const Term> keys) {
  std::vector<Term> terms = ExpandStar(binder, UnresolvedStar(), {});
  if (binder.settings().Get(kPositionsFirst)) return terms;
  for (const Term& key : keys) {
    const auto is_key = [&](const Term& term) { return term.column == key.column; };
    if (key.column != nullptr && std::ranges::none_of(terms, is_key)) terms.push_back(key);
  }
  return terms;
}

std::vector<Term> BindSortKeys(ReachingBinder& reaching, const UnresolvedSort& sort) {
  const bool by_position = sort.from_sql && reaching.binder().settings().Get(kSortsByPosition);
  const auto position_of = [&](const SortKey& key) { return by_position ? AsPosition(*key.expr) : std::nullopt; };
  std::vector<Term> terms;
  for (const SortKey& key : sort.keys) terms.push_back(position_of(key) ? Term() : reaching.BindSortKey(key.expr));
  const std::vector<Term> numbered = by_position ? NumberedTerms(reaching.binder(), terms) : std::vector<Term>();
  for (size_t i = 0; i < terms.size(); ++i) {
    const std::optional<int64_t> position = position_of(sort.keys[i]);
    if (!position.has_value()) continue;
    if (*position < 1 || std::cmp_greater(*position, numbered.size())) {
      FailAt(sort.keys[i].expr->origin(), kPositionOutOfRange, "ORDER BY {} names no item: the SELECT list has {}.",
             *position, numbered.size());
    }
    terms[i] = numbered[static_cast<size_t>(*position - 1)];
  }
  return terms;
}

Relation BindSort(const PlanBinder& query, const UnresolvedSort& written, const Plan& node) {
  Relation relation = query.Bind(node.input());
  ReachingBinder reaching(query, relation, Clause::kOrderBy);
  ExprBinder& binder = reaching.binder();
  const bool by_all = SortsByAll(binder, written);
  std::vector<ExprPtr> exprs;
  Sort sort;
  for (const Term& key : by_all ? ExpandStar(binder, UnresolvedStar(), {}) : BindSortKeys(reaching, written)) {
    const SortKey& source = written.keys[by_all ? 0 : exprs.size()];
    CheckSortable(key, source.expr->origin());
    exprs.push_back(key.expr->deterministic() ? key.expr : binder.definitions->Define(key.expr));
    sort.keys.push_back({.direction = source.direction});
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
  if (written.count == nullptr && written.offset == nullptr) {
    // LIMIT ALL only lifts the limit on a recursion's rows.
    relation.plan = LimitRecursion(relation.plan, std::numeric_limits<int64_t>::max());
    return relation;
  }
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
