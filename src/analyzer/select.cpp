#include <algorithm>

#include "analyzer/calls.h"
#include "analyzer/columns.h"
#include "analyzer/select_list.h"
#include "analyzer/set_operations.h"
#include "analyzer/time_windows.h"
#include "catalog/names.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPositionOfAggregate{"GROUP_BY_POS_AGGREGATE", "42903", ErrorKind::kAnalysis};
constexpr ErrorClass kPositionWithStar{"STAR_GROUP_BY_POS", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kLateralKey{"UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_GROUP_BY", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kCannotInferKeys{"UNRESOLVED_ALL_IN_GROUP_BY", "42803", ErrorKind::kAnalysis};

const Setting<bool> kGroupsByAlias{"spark.sql.groupByAliases", "true"};

NamedExpr AsKey(const Term& term) { return NameExpr(term.ColumnName(), term.expr); }

/// An item's alias, or the last part of t.a.field. Empty for any other.
std::string_view WrittenName(const Expr& item) {
  if (const auto* alias = item.As<Alias>()) return alias->names.front();
  if (const auto* column = item.As<UnresolvedColumn>()) return column->parts.back();
  return {};
}

std::optional<size_t> FindWrittenName(const PlanBinder& query, std::span<const ExprPtr> items, std::string_view name) {
  for (size_t i = 0; i < items.size(); ++i) {
    if (SameName(WrittenName(*items[i]), name, query.case_sensitive)) return i;
  }
  return std::nullopt;
}

[[noreturn]] void FailLateralKey() {
  Fail(kLateralKey, "GROUP BY cannot name an item that uses the alias of another. Repeat that one's expression.");
}

/// Binds GROUP BY, ahead of the items. An item that a key names is bound once, for both.
class KeyBinder {
 public:
  KeyBinder(ExprBinder& binder, const UnresolvedSelect& select)
      : binder_(binder), select_(select), bound_items_(select.items.size()) {}

  std::vector<NamedExpr> BindKeys() {
    const bool by_alias = select_.from_sql && binder_.settings().Get(kGroupsByAlias);
    const bool by_position = select_.from_sql && binder_.settings().Get(kGroupsByPosition);
    const auto find = [&](const UnresolvedColumn& name, const Origin& origin) {
      std::optional<Term> column = binder_.FindIn(*binder_.input.scope, name, origin);
      return column.has_value() || !by_alias ? column : FindAlias(name);
    };
    const ScopedValue in_group_by(binder_.clause, Clause::kGroupBy);
    const ScopedValue finder(binder_.find_column, ExprBinder::ColumnFinder(find));
    std::vector<NamedExpr> keys;
    for (const ExprPtr& key : select_.group_by->keys) {
      if (const std::optional<int64_t> position = by_position ? AsPosition(*key) : std::nullopt) {
        keys.push_back(AsKey(WithOrigin(key->origin(), [&] { return BindPosition(*position); })));
      } else if (select_.group_by->sets.has_value()) {
        keys.push_back(AsKey(binder_.Bind(key)));
      } else {
        std::ranges::transform(binder_.BindList({&key, 1}), std::back_inserter(keys), AsKey);
      }
    }
    return keys;
  }

  std::optional<Term> TakeItem(size_t index) { return std::move(bound_items_[index]); }

 private:
  /// Binds the item as the SELECT list would, but without its other items.
  Term BindItem(size_t index, const ErrorClass& holds_aggregate) {
    std::optional<Term>& item = bound_items_[index];
    if (!item.has_value()) {
      const ScopedValue in_select(binder_.clause, Clause::kSelect);
      const auto find = [&](const UnresolvedColumn& name, const Origin& origin) {
        std::optional<Term> column = binder_.FindIn(*binder_.input.scope, name, origin);
        if (column.has_value()) return column;
        const std::span<const ExprPtr> earlier = std::span(select_.items).first(index);
        const std::optional<size_t> named = FindWrittenName(binder_.query, earlier, name.parts.front());
        if (named.has_value() && earlier[*named]->Is<Alias>()) FailLateralKey();
        return column;
      };
      const ScopedValue finder(binder_.find_column, ExprBinder::ColumnFinder(find));
      item = binder_.Bind(select_.items[index]);
    }
    if (item->contents.aggregate)
      Fail(holds_aggregate, "Cannot group by \"{}\", which holds an aggregate.", item->text);
    if (item->contents.window) Fail(kMisplacedExpression, "Cannot group by the window function \"{}\".", item->text);
    return *item;
  }

  Term BindPosition(int64_t position) {
    if (std::ranges::any_of(select_.items, &Expr::Is<UnresolvedStar>)) {
      Fail(kPositionWithStar, "GROUP BY cannot name an item by its position when the SELECT list has a star.");
    }
    if (position < 1 || std::cmp_greater(position, select_.items.size())) {
      Fail(kKeyPositionOutOfRange, "GROUP BY {} names no item: the SELECT list has {}.", position,
           select_.items.size());
    }
    return BindItem(static_cast<size_t>(position - 1), kPositionOfAggregate);
  }

  std::optional<Term> FindAlias(const UnresolvedColumn& name) {
    if (name.parts.size() != 1) return std::nullopt;
    std::optional<size_t> index = FindWrittenName(binder_.query, select_.items, name.parts.front());
    if (!index.has_value()) index = FindGeneratedName(name.parts.front());
    if (!index.has_value()) return std::nullopt;
    return BindItem(*index, kAggregateInGroupBy);
  }

  /// An item without an alias is named by its text, as in GROUP BY `(a + 1)`.
  std::optional<size_t> FindGeneratedName(const std::string& name) {
    const ScopedValue in_select(binder_.clause, Clause::kSelect);
    const ScopedValue finder(binder_.find_column, ExprBinder::ColumnFinder());
    for (size_t i = 0; i < select_.items.size(); ++i) {
      const Expr& item = *select_.items[i];
      const bool is_computed = WrittenName(item).empty() && !IsStarOrRegex(item) && !IsGeneratorCall(item);
      // Only a literal's text can lack parentheses, so other items need not be bound for such a name.
      const bool may_match = item.Is<Literal>() || (is_computed && name.contains('('));
      if (may_match && SameName(binder_.Bind(select_.items[i]).ColumnName(), name, binder_.query.case_sensitive)) {
        return i;
      }
    }
    return std::nullopt;
  }

  ExprBinder& binder_;
  const UnresolvedSelect& select_;
  std::vector<std::optional<Term>> bound_items_;
};

/// GROUP BY ALL groups by every item that holds no aggregate.
void GroupByAll(SelectList& list) {
  for (const size_t lateral : list.lateral_items()) {
    if (!list.items()[lateral].contents.aggregate) FailLateralKey();
  }
  std::vector<NamedExpr> keys;
  for (const Term& item : list.items()) {
    if (!item.contents.aggregate && !item.contents.window) keys.push_back(AsKey(item));
  }
  if (keys.empty()) {
    const ColumnSet input = IdsOf(list.binder().input.plan->output());
    for (const ExprPtr& source : list.binder().definitions->Sources(ExprsOf(list.items()))) {
      if (!input.contains(source->As<ColumnRef>()->id)) continue;
      FailAt(source->origin(), kCannotInferKeys, "GROUP BY ALL cannot tell what to group by. List the keys.");
    }
  }
  list.aggregation().GroupBy(keys, std::nullopt);
}

/// GROUP BY ALL means the column or item of that name, if there is one.
bool NamesAll(const PlanBinder& query, const UnresolvedSelect& select, const Scope& input) {
  return !input.PositionsOf("all", query.case_sensitive).empty() ||
         (query.settings.Get(kGroupsByAlias) && FindWrittenName(query, select.items, "all").has_value());
}

Relation BindSelect(const PlanBinder& query, const UnresolvedSelect& select, const Plan& node) {
  if (const PlanPtr windowed = ComputeTimeWindowsBelow(query, node)) return query.Bind(windowed);
  const Relation input = query.Bind(node.input());
  if (select.group_by.has_value() && select.group_by->all && NamesAll(query, select, *input.scope)) {
    UnresolvedSelect by_column = select;
    by_column.group_by = GroupBy{.keys = {MakeUnresolved(UnresolvedColumn{.parts = {"all"}})}};
    return BindSelect(query, by_column, node);
  }
  SelectList list(query, input, select.windows);
  KeyBinder keys(list.binder(), select);
  const bool groups_by_all = select.group_by.has_value() && select.group_by->all;
  if (select.group_by.has_value() && !groups_by_all) list.aggregation().GroupBy(keys.BindKeys(), select.group_by->sets);
  for (size_t i = 0; i < select.items.size(); ++i) list.Add(select.items[i], keys.TakeItem(i));
  if (groups_by_all) GroupByAll(list);
  if (select.group_by.has_value() || select.having != nullptr) list.Group(select.having);
  Relation result = std::move(list).Build();
  return select.distinct ? Distinct(std::move(result)) : result;
}

const PlanRule kSelectRule(BindSelect);

}  // namespace
}  // namespace firesteel::core
