#include "plan/pipes.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analyzer/columns.h"
#include "analyzer/select_list.h"
#include "analyzer/set_operations.h"
#include "analyzer/time_windows.h"

namespace firesteel::core {
namespace {

using Kind = UnresolvedPipe::Kind;

constexpr ErrorClass kUnexpectedAggregate{"PIPE_OPERATOR_CONTAINS_AGGREGATE_FUNCTION", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kMissingAggregate{"PIPE_OPERATOR_AGGREGATE_EXPRESSION_CONTAINS_NO_AGGREGATE_FUNCTION", "0A000",
                                       ErrorKind::kAnalysis};

/// Unlike in SELECT, it cannot be a star.
void AddExpression(SelectList& list, const ExprPtr& item) {
  list.Add(item, IsStarOrRegex(*item) ? std::optional(list.binder().Bind(item)) : std::nullopt);
}

void AddExtending(SelectList& list, std::span<const ExprPtr> items) {
  for (const ColumnPtr& column : list.binder().input.scope->columns()) list.Add(column);
  for (const ExprPtr& item : items) AddExpression(list, item);
}

void AddReplacing(SelectList& list, const ExprPtr& alias) {
  const Scope& scope = *list.binder().input.scope;
  const std::vector<std::string>& name = alias->As<Alias>()->names;
  const std::optional<ColumnMatch> replaced = scope.Find(name, list.binder().query.case_sensitive);
  if (!replaced.has_value()) scope.FailUnresolved(name);
  for (const ColumnPtr& column : scope.columns()) {
    if (column->attribute.id == replaced->column->attribute.id) {
      list.Add(alias);
    } else {
      list.Add(column);
    }
  }
}

/// A position counts the input's columns.
Term BindKey(ExprBinder& binder, const ExprPtr& key) {
  const ScopedValue in_group_by(binder.clause, Clause::kGroupBy);
  const std::optional<int64_t> position = AsPosition(*key);
  if (!position.has_value() || !binder.settings().Get(kGroupsByPosition)) return binder.Bind(key);
  const Columns& columns = binder.input.scope->columns();
  if (*position < 1 || std::cmp_greater(*position, columns.size())) {
    FailAt(key->origin(), kKeyPositionOutOfRange, "GROUP BY {} names no column: there are {}.", *position,
           columns.size());
  }
  return TermOf(columns[static_cast<size_t>(*position - 1)]);
}

void AddAggregating(SelectList& list, const UnresolvedPipe& pipe) {
  std::vector<NamedExpr> keys;
  for (const ExprPtr& written : pipe.keys) {
    Term key = BindKey(list.binder(), written);
    keys.push_back(NameExpr(key.ColumnName(), key.expr));
    list.Add(written, std::move(key));
  }
  list.aggregation().GroupBy(keys, std::nullopt);
  for (const ExprPtr& item : pipe.items) {
    const size_t first = list.items().size();
    AddExpression(list, item);
    const auto is_plain = [](const Term& term) {
      return term.column == nullptr && (!term.contents.aggregate || term.contents.window);
    };
    const bool is_column = item->Is<UnresolvedColumn>();
    if (is_column || std::ranges::any_of(std::span(list.items()).subspan(first), is_plain)) {
      FailAt(item->origin(), kMissingAggregate,
             "Each item of AGGREGATE must hold an aggregate. Move this to GROUP BY.");
    }
  }
  list.Group(nullptr);
}

Relation BindPipe(const PlanBinder& query, const UnresolvedPipe& pipe, const Plan& node) {
  if (const PlanPtr windowed = ComputeTimeWindowsBelow(query, node)) return query.Bind(windowed);
  const Relation input = query.Bind(node.input());
  SelectList list(query, input, pipe.windows);
  switch (pipe.kind) {
    case Kind::kSelect:
      for (const ExprPtr& item : pipe.items) list.Add(item);
      break;
    case Kind::kExtend:
      AddExtending(list, pipe.items);
      break;
    case Kind::kSet:
      AddReplacing(list, pipe.items.front());
      break;
    case Kind::kAggregate:
      AddAggregating(list, pipe);
      break;
  }
  if (pipe.kind != Kind::kAggregate && list.aggregation().call_count() > 0) {
    Fail(kUnexpectedAggregate, "Among pipe operators, only AGGREGATE can hold an aggregate.");
  }
  Relation result = std::move(list).Build();
  return pipe.distinct ? Distinct(std::move(result)) : result;
}

Relation BindBoundary(const PlanBinder& query, const PipeBoundary& /*boundary*/, const Plan& node) {
  Relation relation = query.Bind(node.input());
  relation.underlying = nullptr;
  return relation;
}

const std::array kRules{PlanRule(BindPipe), PlanRule(BindBoundary)};

}  // namespace
}  // namespace firesteel::core
