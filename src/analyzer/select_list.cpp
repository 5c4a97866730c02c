#include "analyzer/select_list.h"

#include <algorithm>

#include "analyzer/calls.h"
#include "analyzer/columns.h"
#include "analyzer/local_rows.h"
#include "catalog/names.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kMissingGroupBy{"MISSING_GROUP_BY", "42803", ErrorKind::kAnalysis};
constexpr ErrorClass kMissingAggregation{"MISSING_AGGREGATION", "42803", ErrorKind::kAnalysis};
constexpr ErrorClass kAmbiguousAlias{"AMBIGUOUS_LATERAL_COLUMN_ALIAS", "42702", ErrorKind::kAnalysis};
constexpr ErrorClass kAliasInAggregate{"UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_AGGREGATE_FUNC", "0A000",
                                       ErrorKind::kAnalysis};
constexpr ErrorClass kAliasInWindow{"UNSUPPORTED_FEATURE.LATERAL_COLUMN_ALIAS_IN_WINDOW", "0A000",
                                    ErrorKind::kAnalysis};

const Setting<bool> kLateralAliases{"spark.sql.lateralColumnAlias.enableImplicitResolution", "true"};

std::string QuotedNameOf(const Expr& column) { return QuoteName(column.As<ColumnRef>()->name); }

/// A column that is only passed on keeps its id and qualifier. Any other is added to `computed`.
ColumnPtr OutputColumn(const Term& item, std::vector<NamedExpr>& computed) {
  const ExprPtr& expr = item.expr;
  const auto* reference = item.column != nullptr ? expr->As<ColumnRef>() : nullptr;
  if (reference != nullptr && expr == item.column->reference && item.text == item.column->attribute.name) {
    return item.column;
  }
  Attribute attribute{.id = reference != nullptr ? reference->id : NewColumnId(),
                      .name = item.ColumnName(),
                      .type = expr->type(),
                      .nullable = expr->nullable(),
                      .metadata = item.metadata};
  if (reference != nullptr) return MakeColumn(std::move(attribute), item.column->qualifier);
  computed.push_back({attribute, expr});
  return MakeColumn(std::move(attribute));
}

}  // namespace

SelectList::SelectList(const PlanBinder& query, const Relation& input, std::span<const NamedWindow> windows)
    : binder_(query, input, Clause::kSelect), aggregation_(input.plan) {
  binder_.definitions = &definitions_;
  binder_.aggregation = &aggregation_;
  binder_.windows = windows;
  binder_.find_column = [this](const UnresolvedColumn& name, const Origin& origin) { return FindColumn(name, origin); };
}

std::optional<Term> SelectList::FindColumn(const UnresolvedColumn& name, const Origin& origin) {
  if (std::optional<Term> column = binder_.FindIn(*binder_.input.scope, name, origin)) return column;
  return FindAlias(name, origin);
}

std::optional<Term> SelectList::FindAlias(const UnresolvedColumn& name, const Origin& origin) {
  const std::string& alias = name.parts.front();
  const auto found = aliases_.find(NameKey(alias, binder_.query.case_sensitive));
  if (found == aliases_.end() || name.frame_id.has_value() || !binder_.settings().Get(kLateralAliases)) {
    return std::nullopt;
  }
  if (found->second.size() > 1)
    Fail(kAmbiguousAlias, "More than one item of the SELECT is named {}.", QuoteName(alias));
  if (binder_.in_aggregate || binder_.in_window) {
    Fail(binder_.in_aggregate ? kAliasInAggregate : kAliasInWindow,
         "{} is an alias in this SELECT, which aggregates and windows cannot use. Repeat its expression.",
         QuoteName(alias));
  }
  const Term& item = items_[found->second.front()];
  const bool is_generated = std::ranges::any_of(generators_, [&](const Generate& generator) {
    return item.column != nullptr &&
           std::ranges::contains(generator.columns, item.column->attribute.id, &Attribute::id);
  });
  lateral_items_.push_back(items_.size());
  Term reference = ReferTo(found->second.front(), name, origin);
  if (!is_generated) reference.text = Format("lateralAliasReference({})", name.parts.back());
  return reference;
}

/// HAVING knows every item by its name, whether or not that is an alias.
std::optional<Term> SelectList::FindItem(const UnresolvedColumn& name, const Origin& origin) {
  const std::string& wanted = name.parts.front();
  std::optional<size_t> found;
  for (size_t i = 0; i < items_.size(); ++i) {
    if (!SameName(items_[i].ColumnName(), wanted, binder_.query.case_sensitive)) continue;
    if (found.has_value() && (items_[i].column == nullptr || items_[i].column != items_[*found].column)) {
      Fail(kAmbiguousReference, "More than one item of the SELECT is named {}.", QuoteName(wanted));
    }
    found = i;
  }
  if (!found.has_value()) return std::nullopt;
  return ReferTo(*found, name, origin);
}

Term SelectList::ReferTo(size_t index, const UnresolvedColumn& name, const Origin& origin) {
  const std::string& alias = name.parts.front();
  Term& item = items_[index];
  // From here on the item is computed below the projection, once for all its uses.
  shared_items_.push_back(std::exchange(item.expr, definitions_.Define(item.expr)));
  item.contents.copies = 1;
  Term reference{.expr = item.expr,
                 .text = alias,
                 .name = alias,
                 .field_name = alias,
                 .metadata = item.metadata,
                 .contents = item.contents};
  return ExtractFields(binder_.query, std::move(reference), std::span(name.parts).subspan(1), origin);
}

void SelectList::NoteAlias(const std::string& name) {
  aliases_[NameKey(name, binder_.query.case_sensitive)].push_back(items_.size() - 1);
}

void SelectList::Add(const ExprPtr& item, std::optional<Term> bound) {
  const auto* alias = item->As<Alias>();
  const Expr& value = alias != nullptr ? *item->child() : *item;
  if (IsGeneratorCall(value)) {
    AddGenerator(value, alias != nullptr ? std::span(alias->names) : std::span<const std::string>());
  } else if (IsStarOrRegex(*item)) {
    std::ranges::move(binder_.BindList({&item, 1}), std::back_inserter(items_));
  } else {
    if (bound.has_value()) bound->expr = aggregation_.WithGroupingNulls(bound->expr);
    items_.push_back(bound.has_value() ? *std::move(bound) : binder_.Bind(item));
    // A field, as in SELECT address.city, has its name as an alias.
    const bool is_field = item->Is<UnresolvedColumn>() && !items_.back().expr->children().empty();
    if (alias != nullptr || is_field) NoteAlias(items_.back().ColumnName());
  }
}

void SelectList::AddGenerator(const Expr& call, std::span<const std::string> names) {
  generators_.push_back(BindGenerator(binder_, call, /*outer=*/false, names));
  for (const Attribute& column : generators_.back().columns) {
    Add(MakeColumn(column));
    if (!names.empty()) NoteAlias(column.name);
  }
}

void SelectList::Group(const ExprPtr& having) {
  grouped_ = true;
  if (having == nullptr) return;
  having_ = BindHaving(having, /*prefer_aliases=*/false);
  if (having_ == nullptr) having_ = BindHaving(having, /*prefer_aliases=*/true);
}

/// A name in HAVING means the input's column if the grouping makes that valid, else the item of that name. The first
/// attempt takes any column that a key reads, as in HAVING a + 1 > 2 with GROUP BY a + 1, and gives nullptr if that was
/// wrong. The second takes only the columns that are keys themselves.
ExprPtr SelectList::BindHaving(const ExprPtr& having, bool prefer_aliases) {
  ColumnSet grouped;
  for (const NamedExpr& key : aggregation_.keys()) {
    if (!prefer_aliases || key.expr->Is<ColumnRef>()) CollectColumns(*key.expr, grouped);
  }
  const auto is_ungrouped = [&](const Expr& part) {
    return part.Is<ColumnRef>() && !grouped.contains(part.As<ColumnRef>()->id);
  };
  const auto find = [&](const UnresolvedColumn& name, const Origin& origin) {
    std::optional<Term> column;
    try {
      column = binder_.FindIn(*binder_.input.scope, name, origin);
    } catch (const QueryError& error) {
      // An item settles what is ambiguous in the input, as in SELECT t.a AS a FROM t JOIN u.
      if (IsMisfit(error) && !binder_.in_aggregate) column = FindItem(name, origin);
      if (!column.has_value()) throw;
      return column;
    }
    if (binder_.in_aggregate || (column.has_value() && !AnyExpr(*column->expr, is_ungrouped))) return column;
    std::optional<Term> item = FindItem(name, origin);
    return item.has_value() ? item : column;
  };
  const ScopedValue in_having(binder_.clause, Clause::kHaving);
  const ScopedValue finder(binder_.find_column, ExprBinder::ColumnFinder(find));
  const Term condition = BindPredicate(binder_, having, kFilterNotBoolean);
  if (condition.contents.window) {
    FailAt(having->origin(), kMisplacedExpression, "HAVING cannot use a window function. Filter in an outer query.");
  }
  bool valid = true;
  Aggregation attempt = aggregation_;
  ExprPtr lifted = attempt.Lift(condition.expr, definitions_, [&](const Expr& column) {
    valid = false;
    if (!prefer_aliases) return;
    if (std::ranges::any_of(items_, [&](const Term& item) { return *item.expr == column; })) FailUngrouped(column);
    FailAt(column.origin(), kUnresolvedColumn, "HAVING cannot use {}, which is neither grouped by nor aggregated.",
           QuotedNameOf(column));
  });
  if (!valid) return nullptr;
  aggregation_ = std::move(attempt);
  if (NeedsMoreThanItems(condition.expr)) aggregation_.Seal();
  return lifted;
}

/// Whether `expr` uses a key or an aggregate other than through an item.
bool SelectList::NeedsMoreThanItems(const ExprPtr& expr) const {
  const auto is_same = [&](const ExprPtr& item) { return SameUpToOrder(*item, *expr); };
  if (expr->foldable() || std::ranges::any_of(items_, is_same, &Term::expr)) return false;
  if (std::ranges::any_of(shared_items_, is_same)) return false;
  if (aggregation_.IsCallResult(*expr) || aggregation_.FindKey(expr).has_value()) return true;
  return std::ranges::any_of(expr->children(), [&](const ExprPtr& part) { return NeedsMoreThanItems(part); });
}

void SelectList::FailUngrouped(const Expr& column) const {
  if (aggregation_.keys().empty() && !aggregation_.grouping_id().has_value()) {
    FailAt(column.origin(), kMissingGroupBy,
           "{} stands beside an aggregate, but there is no GROUP BY. Group by it, or give the aggregate OVER ().",
           QuotedNameOf(column));
  }
  FailAt(
      column.origin(), kMissingAggregation,
      "{} is neither grouped by nor aggregated. Add it to GROUP BY, or use any_value() if any of its values will do.",
      QuotedNameOf(column));
}

PlanPtr SelectList::BuildAggregation() {
  const auto fail = [&](const Expr& column) { FailUngrouped(column); };
  for (Term& item : items_) {
    if (item.contents.window) aggregation_.Seal();
    // Even a constant key is NULL in the grouping sets that leave it out.
    const std::optional<size_t> key = aggregation_.FindKey(item.expr);
    item.expr = key.has_value() ? MakeColumnRef(aggregation_.keys()[*key].column)
                                : aggregation_.Lift(item.expr, definitions_, fail);
  }
  for (Generate& generator : generators_) {
    for (ExprPtr& argument : generator.arguments) argument = aggregation_.Lift(argument, definitions_, fail);
  }
  PlanPtr plan = aggregation_.Build(definitions_);
  if (having_ == nullptr) return plan;
  return MakePlan(Filter{having_}, {definitions_.Provide(std::move(plan), {&having_, 1})});
}

Relation SelectList::Build() && {
  const bool aggregates = grouped_ || aggregation_.call_count() > 0;
  Relation relation = binder_.input;
  if (aggregates) {
    relation.plan = BuildAggregation();
    relation.scope = MakeScope({});
  }
  if (generators_.empty()) relation.plan = AsSeenByRowFunctions(binder_.query, relation.plan, ExprsOf(items_));
  for (Generate& generator : generators_) {
    relation.plan = definitions_.Provide(relation.plan, generator.arguments);
    relation.plan = MakePlan(std::move(generator), {relation.plan});
  }
  relation.plan = definitions_.Provide(relation.plan, ExprsOf(items_));

  Columns columns;
  columns.reserve(items_.size());
  std::vector<NamedExpr> computed;
  for (const Term& item : items_) columns.push_back(OutputColumn(item, computed));
  relation = ReplaceColumns(std::move(relation), std::move(columns), std::move(computed));
  if (aggregates) {
    relation.underlying =
        std::make_shared<Underlying>(binder_.input.scope, std::make_shared<Aggregation>(std::move(aggregation_)));
  }
  return relation;
}

}  // namespace firesteel::core
