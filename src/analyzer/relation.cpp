#include "analyzer/relation.h"

#include <algorithm>
#include <utility>

#include "analyzer/file_metadata.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

NamedExpr PassOn(const ColumnPtr& column) { return {column->attribute, column->reference}; }

bool GivesExactly(const Plan& plan, const Columns& columns) {
  return std::ranges::equal(plan.output(), columns, [](const Attribute& given, const ColumnPtr& column) {
    const Attribute& wanted = column->attribute;
    return given.id == wanted.id && given.name == wanted.name && given.nullable == wanted.nullable &&
           given.metadata == wanted.metadata;
  });
}

PlanPtr Expose(const PlanPtr& plan, ColumnSet missing) {
  for (const Attribute& column : plan->output()) missing.erase(column.id);
  if (missing.empty()) return plan;
  Check(plan->inputs().size() == 1, "underlying columns lie below nodes with one input");
  const PlanPtr input = Expose(plan->input(), missing);
  if (!plan->Is<Project>()) return plan->WithInputs({input});
  Project project = *plan->As<Project>();
  for (const Attribute& column : input->output()) {
    if (missing.erase(column.id) > 0) project.columns.push_back(PassThrough(column));
  }
  return MakePlan(std::move(project), {input}, plan->origin());
}

Columns WithRenamedIds(const Columns& columns, const ColumnRenames& renames) {
  Columns renamed;
  for (const ColumnPtr& column : columns) {
    Attribute attribute = column->attribute;
    attribute.id = renames.at(attribute.id);
    renamed.push_back(MakeColumn(std::move(attribute), column->qualifier));
  }
  return renamed;
}

}  // namespace

Relation MakeRelation(PlanPtr plan) {
  ScopePtr scope = MakeScope(MakeColumns(plan->output()));
  return {.plan = std::move(plan), .scope = std::move(scope)};
}

PlanPtr VisiblePlan(const Relation& relation) {
  if (GivesExactly(*relation.plan, relation.scope->columns())) return relation.plan;
  Project project;
  for (const ColumnPtr& column : relation.scope->columns()) project.columns.push_back(PassOn(column));
  return MakePlan(std::move(project), {relation.plan});
}

Relation Qualify(Relation relation, const std::vector<std::string>& qualifier, std::span<const std::string> names) {
  Columns columns;
  Project renaming;
  for (const ColumnPtr& column : relation.scope->columns()) {
    Attribute attribute = column->attribute;
    if (!names.empty()) {
      attribute.id = NewColumnId();
      attribute.name = names[columns.size()];
      renaming.columns.push_back({attribute, column->reference});
    }
    columns.push_back(MakeColumn(std::move(attribute), qualifier));
  }
  if (!names.empty()) relation.plan = MakePlan(std::move(renaming), {relation.plan});
  relation.scope = MakeScope(std::move(columns));
  relation.underlying = nullptr;
  return relation;
}

PlanPtr AppendColumns(const PlanPtr& plan, std::vector<NamedExpr> columns) {
  if (columns.empty()) return plan;
  Project project;
  project.columns.reserve(plan->output().size() + columns.size());
  for (const Attribute& column : plan->output()) project.columns.push_back(PassThrough(column));
  std::ranges::move(columns, std::back_inserter(project.columns));
  return MakePlan(std::move(project), {plan});
}

Relation ReplaceColumns(Relation relation, Columns columns, std::vector<NamedExpr> computed) {
  std::unordered_map<ColumnId, ExprPtr> definitions;
  for (NamedExpr& column : computed) definitions.emplace(column.column.id, std::move(column.expr));
  Project project;
  project.columns.reserve(columns.size() + relation.scope->hidden().size());
  for (const ColumnPtr& column : columns) {
    const auto defined = definitions.find(column->attribute.id);
    project.columns.push_back({column->attribute, defined != definitions.end() ? defined->second : column->reference});
  }
  for (const ColumnPtr& column : relation.scope->hidden()) project.columns.push_back(PassOn(column));
  relation.plan = MakePlan(std::move(project), {relation.plan});
  relation.underlying = std::make_shared<Underlying>(relation.scope, nullptr, relation.underlying);
  relation.scope = MakeScope(std::move(columns), relation.scope->hidden());
  return relation;
}

PlanPtr ExposeColumns(const PlanPtr& plan, std::span<const ExprPtr> exprs) {
  ColumnSet read;
  for (const ExprPtr& expr : exprs) CollectColumns(*expr, read);
  std::erase_if(read, IsFileMetadata);  // That is supplied once the node is complete.
  return Expose(plan, std::move(read));
}

void Renumber(Relation& relation) {
  ColumnRenames renames;
  relation.plan = WithNewColumnIds(relation.plan, renames);
  relation.scope =
      MakeScope(WithRenamedIds(relation.scope->columns(), renames), WithRenamedIds(relation.scope->hidden(), renames));
  relation.frames = RenameInFrames(relation.frames, std::move(renames));
  relation.underlying = nullptr;
  relation.reused = false;
}

void Separate(std::span<Relation> relations) {
  // The largest keeps its ids, so that a long chain of joins or unions does not copy its past at each step.
  const auto largest = std::ranges::max_element(
      relations, {}, [](const Relation& relation) { return relation.reused ? relation.size + 1 : 0; });
  for (Relation& relation : relations) {
    if (relation.reused && &relation != &*largest) Renumber(relation);
  }
}

Relation Combine(std::span<const Relation> inputs) {
  Relation combined;
  for (const Relation& input : inputs) {
    combined.frames = MergeFrames(combined.frames, input.frames);
    combined.size += input.size;
    combined.reused = combined.reused || input.reused;
  }
  return combined;
}

}  // namespace firesteel::core
