#include "analyzer/file_metadata.h"

#include <algorithm>
#include <utility>

#include "analyzer/columns.h"
#include "catalog/names.h"
#include "plan/column_ids.h"
#include "plan/expr_nodes.h"
#include "plan/file_metadata.h"
#include "plan/partition_nodes.h"

namespace firesteel::core {
namespace {

constexpr std::string_view kColumn = "_metadata";
/// The id of a scan's _metadata is that of its first column, with this bit.
constexpr uint64_t kMetadataBit = kFirstDerivedColumnId;

ColumnId MetadataIdOf(const Scan& scan) { return ColumnId{std::to_underlying(scan.columns.front().id) | kMetadataBit}; }

const Attribute* FindOutput(const Plan& plan, ColumnId id) {
  const auto found = std::ranges::find(plan.output(), id, &Attribute::id);
  return found == plan.output().end() ? nullptr : &*found;
}

/// Whether one more column in an input changes nothing else.
bool CanPassColumns(const Plan& node) {
  return node.Is<Project>() || node.Is<Filter>() || node.Is<Join>() || node.Is<Sort>() || node.Is<Limit>() ||
         node.Is<Window>() || node.Is<Generate>() || OnlyMovesRows(node);
}

void FindFileScans(const Plan& plan, std::vector<const Scan*>& scans) {
  const auto* scan = plan.As<Scan>();
  if (scan != nullptr && !scan->columns.empty() && dynamic_cast<const HasFileMetadata*>(scan->table.get()) != nullptr) {
    scans.push_back(scan);
  }
  if (!CanPassColumns(plan)) return;
  for (const PlanPtr& input : plan.inputs()) FindFileScans(*input, scans);
}

PlanPtr ScanWithMetadata(const PlanPtr& plan, QueryContext& context) {
  Scan scan = *plan->As<Scan>();
  const size_t width = scan.table->schema().size();
  scan.table = dynamic_cast<const HasFileMetadata&>(*scan.table).WithFileMetadata(context);
  if (scan.table == nullptr) return plan;
  const Field& field = scan.table->schema().back();
  const Attribute column{.id = MetadataIdOf(scan), .name = field.name, .type = field.type, .nullable = false};
  // A scan that was given new ids has it under another.
  if (scan.table->schema().size() == width) return AppendColumns(plan, {{column, MakeColumnRef(scan.columns.back())}});
  scan.columns.push_back(column);
  scan.ordinals.push_back(width);
  return MakePlan(std::move(scan), {}, plan->origin());
}

/// `plan` itself if it cannot give the column.
PlanPtr Giving(ColumnId id, const PlanPtr& plan, QueryContext& context) {
  if (FindOutput(*plan, id) != nullptr) return plan;
  if (const auto* scan = plan->As<Scan>()) {
    return !scan->columns.empty() && MetadataIdOf(*scan) == id ? ScanWithMetadata(plan, context) : plan;
  }
  if (!CanPassColumns(*plan)) return plan;
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : plan->inputs()) inputs.push_back(Giving(id, input, context));
  const auto* project = plan->As<Project>();
  const Attribute* given = FindOutput(*inputs.front(), id);
  if (project == nullptr || given == nullptr) return inputs == plan->inputs() ? plan : plan->WithInputs(inputs);
  Project wider = *project;
  wider.columns.push_back(PassThrough(*given));
  return MakePlan(std::move(wider), std::move(inputs), plan->origin());
}

/// HAVING and ORDER BY name what the rows had before they were aggregated.
PlanPtr RowsOf(const Relation& relation) {
  PlanPtr plan = relation.plan;
  for (const Underlying* below = relation.underlying.get(); below != nullptr; below = below->next.get()) {
    if (below->aggregation == nullptr) continue;
    while (!plan->Is<Aggregate>() && plan->inputs().size() == 1) plan = plan->input();
    return plan->Is<Aggregate>() ? plan->input() : relation.plan;
  }
  return plan;
}

bool IsNamed(const Scan& scan, std::span<const std::string> qualifier, const ExprBinder& binder) {
  const ColumnSet ids = IdsOf(scan.columns);
  const auto names_it = [&](const Scope& scope) {
    return std::ranges::any_of(scope.columns(), [&](const ColumnPtr& column) {
      return ids.contains(column->attribute.id) && column->IsQualifiedBy(qualifier, binder.query.case_sensitive);
    });
  };
  for (const Underlying* below = binder.input.underlying.get(); below != nullptr; below = below->next.get()) {
    if (names_it(*below->scope)) return true;
  }
  return qualifier.empty() || names_it(*binder.input.scope);
}

auto FindColumnName(std::span<const std::string> parts, bool case_sensitive) {
  return std::ranges::find_if(parts, [&](const std::string& part) { return SameName(part, kColumn, case_sensitive); });
}

}  // namespace

bool NamesFileMetadata(std::span<const std::string> parts, bool case_sensitive) {
  return FindColumnName(parts, case_sensitive) != parts.end();
}

std::optional<Term> FindFileMetadata(const ExprBinder& binder, std::span<const std::string> parts,
                                     const Origin& origin) {
  const auto name = FindColumnName(parts, binder.query.case_sensitive);
  if (name == parts.end() || binder.input.plan == nullptr) return std::nullopt;
  const PlanPtr rows = binder.aggregation != nullptr && binder.find_column && binder.clause != Clause::kSelect &&
                               binder.clause != Clause::kGroupBy
                           ? RowsOf(binder.input)
                           : binder.input.plan;
  std::vector<const Scan*> scans;
  FindFileScans(*rows, scans);
  std::optional<Term> found;
  for (const Scan* scan : scans) {
    if (!IsNamed(*scan, {parts.begin(), name}, binder)) continue;
    const PlanPtr giving = Giving(MetadataIdOf(*scan), rows, binder.query.analysis.context);
    const Attribute* column = FindOutput(*giving, MetadataIdOf(*scan));
    if (column == nullptr) continue;
    if (found.has_value()) {
      Fail(kAmbiguousReference, "Several sources of files have {}. Put a table's name before it, or select it first.",
           QuoteName(kColumn));
    }
    found = Term{.expr = MakeColumnRef(*column, origin), .text = *name, .field_name = *name};
  }
  if (!found.has_value()) return std::nullopt;
  binder.query.analysis.reads_file_metadata = true;
  return ExtractFields(binder.query, *std::move(found), {name + 1, parts.end()}, origin);
}

bool IsFileMetadata(ColumnId id) { return (std::to_underlying(id) & kMetadataBit) != 0; }

PlanPtr SupplyFileMetadata(const PlanPtr& plan, QueryContext& context) {
  return RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    ColumnSet read;
    ForEachExpr(*node, [&](const ExprPtr& expr) { CollectColumns(*expr, read); });
    std::vector<PlanPtr> inputs = node->inputs();
    for (const ColumnId id : read) {
      if (!IsFileMetadata(id)) continue;
      for (PlanPtr& input : inputs) input = Giving(id, input, context);
    }
    return inputs == node->inputs() ? nullptr : node->WithInputs(std::move(inputs));
  });
}

}  // namespace firesteel::core
