// withColumns(), withColumnsRenamed() and drop().
#include <algorithm>
#include <array>

#include "analyzer/select_list.h"
#include "analyzer/time_windows.h"
#include "catalog/names.h"
#include "plan/shared_settings.h"

namespace firesteel::core {
namespace {

Relation BindWithColumns(const PlanBinder& query, const UnresolvedWithColumns& edit, const Plan& node) {
  if (const PlanPtr windowed = ComputeTimeWindowsBelow(query, node)) return query.Bind(windowed);
  const Relation input = query.Bind(node.input());
  const Columns& columns = input.scope->columns();
  std::vector<std::string> names;
  std::vector<ExprPtr> replacements(columns.size());
  std::vector<ExprPtr> additions;
  for (const ExprPtr& alias : edit.aliases) {
    Check(alias->Is<Alias>() && !alias->As<Alias>()->names.empty(), "withColumns() names each column");
    names.push_back(alias->As<Alias>()->names.front());
    const std::vector<size_t> positions = input.scope->PositionsOf(names.back(), query.case_sensitive);
    for (const size_t position : positions) replacements[position] = alias;
    if (positions.empty()) additions.push_back(alias);
  }
  CheckDistinctNames(names, query.case_sensitive);

  SelectList list(query, input);
  for (size_t i = 0; i < columns.size(); ++i) {
    if (replacements[i] != nullptr) {
      list.Add(replacements[i]);
    } else {
      list.Add(columns[i]);
    }
  }
  for (const ExprPtr& alias : additions) list.Add(alias);
  return std::move(list).Build();
}

Relation BindRename(const PlanBinder& query, const UnresolvedRename& rename, const Plan& node) {
  Relation input = query.Bind(node.input());
  Columns columns = input.scope->columns();
  // Each pair sees the names that those before it gave.
  std::unordered_map<std::string, std::vector<size_t>> positions;
  for (size_t i = 0; i < columns.size(); ++i) {
    positions[NameKey(columns[i]->attribute.name, query.case_sensitive)].push_back(i);
  }
  std::vector<const std::string*> new_names(columns.size());
  for (size_t pair = 0; pair < rename.old_names.size(); ++pair) {
    const std::string& new_name = rename.new_names.at(pair);
    for (const size_t i : std::exchange(positions[NameKey(rename.old_names[pair], query.case_sensitive)], {})) {
      new_names[i] = &new_name;
      positions[NameKey(new_name, query.case_sensitive)].push_back(i);
    }
  }
  std::vector<NamedExpr> renamed;
  for (size_t i = 0; i < columns.size(); ++i) {
    if (new_names[i] == nullptr) continue;
    renamed.push_back(NameExpr(*new_names[i], columns[i]->reference));
    renamed.back().column.metadata = columns[i]->attribute.metadata;
    columns[i] = MakeColumn(renamed.back().column);
  }
  return renamed.empty() ? input : ReplaceColumns(std::move(input), std::move(columns), std::move(renamed));
}

/// Of the columns that a DataFrame's column has become in joins, classic PySpark drops the leftmost.
ColumnPtr FindLeftmost(const ExprBinder& binder, const UnresolvedColumn& name) {
  const auto is_meant = [&](const ColumnPtr& column) {
    return FindFrameColumn(binder.input.frames, *name.frame_id, name.parts, Scope({column}),
                           binder.query.case_sensitive)
        .has_value();
  };
  const Columns& columns = binder.input.scope->columns();
  const auto found = std::ranges::find_if(columns, is_meant);
  return found == columns.end() ? nullptr : *found;
}

/// The input's column that `expr` is, or nullptr.
ColumnPtr FindDropped(const ExprBinder& binder, const Expr& expr) {
  const auto* name = expr.As<UnresolvedColumn>();
  if (name == nullptr) return nullptr;
  if (name->frame_id.has_value() && !HasFrame(binder.input.frames, *name->frame_id)) return nullptr;
  if (name->frame_id.has_value() && name->parts.size() == 1 && binder.settings().Get(kClassicBinding)) {
    return FindLeftmost(binder, *name);
  }
  const std::optional<Term> term = binder.FindIn(*binder.input.scope, *name, expr.origin());
  return term.has_value() ? term->column : nullptr;
}

Relation BindDrop(const PlanBinder& query, const UnresolvedDrop& drop, const Plan& node) {
  const Relation input = query.Bind(node.input());
  const ExprBinder binder(query, input, Clause::kOther);
  ColumnSet dropped_ids;
  for (const ExprPtr& expr : drop.columns) {
    if (const ColumnPtr column = FindDropped(binder, *expr)) dropped_ids.insert(column->attribute.id);
  }
  Columns columns = input.scope->columns();
  for (const std::string& name : drop.names) {
    for (const size_t position : input.scope->PositionsOf(name, query.case_sensitive)) columns[position] = nullptr;
  }
  const size_t dropped = std::erase_if(columns, [&](const ColumnPtr& column) {
    return column == nullptr || dropped_ids.contains(column->attribute.id);
  });
  return dropped == 0 ? input : ReplaceColumns(input, std::move(columns));
}

const std::array kRules{PlanRule(BindWithColumns), PlanRule(BindRename), PlanRule(BindDrop)};

}  // namespace
}  // namespace firesteel::core
