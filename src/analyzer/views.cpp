#include "analyzer/views.h"

#include <algorithm>
#include <utility>

#include "analyzer/analyzer.h"
#include "catalog/names.h"
#include "functions/cast.h"
#include "functions/coercion.h"
#include "plan/expr_nodes.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kRecursiveView{"RECURSIVE_VIEW", "42K0H", ErrorKind::kAnalysis};
constexpr ErrorClass kViewsTooDeep{"VIEW_EXCEED_MAX_NESTED_DEPTH", "54K00", ErrorKind::kAnalysis};
constexpr ErrorClass kViewSchemaChanged{"INCOMPATIBLE_VIEW_SCHEMA_CHANGE", "51024", ErrorKind::kAnalysis};
constexpr ErrorClass kCannotUpCast{"CANNOT_UP_CAST_DATATYPE", "42846", ErrorKind::kAnalysis};
constexpr ErrorClass kTooFewColumns{"CREATE_VIEW_COLUMN_ARITY_MISMATCH.NOT_ENOUGH_DATA_COLUMNS", "21S01",
                                    ErrorKind::kAnalysis};
constexpr ErrorClass kTooManyColumns{"CREATE_VIEW_COLUMN_ARITY_MISMATCH.TOO_MANY_DATA_COLUMNS", "21S01",
                                     ErrorKind::kAnalysis};

const Setting<int64_t> kMaxNestedViews{"spark.sql.view.maxNestedViewDepth", "100"};

/// A view's query sees no CTE or hint of the query that uses it.
Relation BindViewQuery(const PlanBinder& outer, std::span<const std::string> name, const PlanPtr& query,
                       const Settings& settings) {
  PlanBinder binder(outer.analysis, settings);
  binder.open_views = outer.open_views;
  binder.open_views.push_back(NameKey(QuoteParts(name), outer.case_sensitive));
  if (std::ranges::contains(outer.open_views, binder.open_views.back())) {
    Fail(kRecursiveView, "The view {} refers to itself: {}.", QuoteParts(name), JoinText(binder.open_views, " -> "));
  }
  const int64_t limit = outer.analysis.context.settings().Get(kMaxNestedViews);
  if (std::cmp_greater(binder.open_views.size(), limit)) {
    Fail(kViewsTooDeep, "Views are nested more than {} deep at {}. Raise {} to allow more.", limit, QuoteParts(name),
         kMaxNestedViews.key());
  }
  return binder.Bind(query);
}

bool LosesNothing(const DataType& from, const DataType& to) {
  if (to.Is(TypeId::kString)) return !from.IsNested();
  const std::optional<DataType> wider = WiderType(from, to, /*ansi=*/false);
  return wider.has_value() && wider->SameAs(to);
}

const ScopeColumn& FindQueryColumn(const PlanBinder& binder, const Scope& scope, const View& view, size_t index) {
  const std::string& name = view.definition->query_columns[index];
  const std::vector<size_t> positions = scope.PositionsOf(name, binder.case_sensitive);
  if (std::ranges::contains(positions, index)) return *scope.columns()[index];
  if (positions.size() != 1) {
    Fail(kViewSchemaChanged, "The query of the view {} no longer has exactly one column {}. Create the view again.",
         QuoteName(view.name), QuoteName(name));
  }
  return *scope.columns()[positions.front()];
}

/// Brings the query's columns to the names and types that the view was defined with.
Relation RestoreSchema(const PlanBinder& binder, Relation relation, const View& view) {
  Project project;
  for (const Field& field : view.definition->schema) {
    const ScopeColumn& column = FindQueryColumn(binder, *relation.scope, view, project.columns.size());
    ExprPtr value = column.reference;
    if (!value->type().SameAs(field.type)) {
      // A permanent view makes up for a changed table with any cast that ANSI mode allows.
      const bool compensates = view.definition->settings.Get(kInPermanentView);
      if (compensates ? !CanCast(value->type(), field.type, ErrorMode::kAnsi)
                      : !LosesNothing(value->type(), field.type)) {
        Fail(kCannotUpCast, "The column {} of the view {} was {}, but its query now gives {}. Create the view again.",
             QuoteName(field.name), QuoteName(view.name), field.type.ToSql(), value->type().ToSql());
      }
      value = MakeCast(value, field.type.AsNullable(), compensates ? ErrorMode::kAnsi : binder.mode);
    }
    project.columns.push_back(NameExpr(field.name, value));
    project.columns.back().column.metadata = field.metadata;
  }
  relation.plan = MakePlan(std::move(project), {relation.plan});
  relation.scope = MakeScope(MakeColumns(relation.plan->output()));
  return relation;
}

}  // namespace

Relation BindView(const PlanBinder& binder, const View& view, std::span<const std::string> name) {
  if (!view.definition.has_value()) return BindViewQuery(binder, name, view.query, binder.settings);
  return RestoreSchema(binder, BindViewQuery(binder, name, view.query, view.definition->settings), view);
}

View DefineSqlView(std::span<const std::string> name, const PlanPtr& query, std::span<const std::string> columns,
                   const Catalog& catalog, QueryContext& context) {
  Analysis analysis{.catalog = catalog, .context = context};
  const PlanBinder binder(analysis, context.settings());
  const Relation relation = BindViewQuery(binder, name, query, context.settings());
  ViewDefinition definition{.schema = SchemaOf(VisiblePlan(relation)->output()),
                            .query_columns = relation.scope->Names(),
                            .settings = context.settings()};
  const size_t width = definition.schema.size();
  if (!columns.empty() && columns.size() != width) {
    Fail(columns.size() > width ? kTooFewColumns : kTooManyColumns,
         "The view {} names {} columns, but its query has {}.", QuoteParts(name), columns.size(), width);
  }
  CheckDistinctNames(columns.empty() ? std::span<const std::string>(definition.query_columns) : columns,
                     binder.case_sensitive);
  for (size_t i = 0; i < columns.size(); ++i) definition.schema[i].name = columns[i];
  return {.name = name.back(), .query = query, .definition = std::move(definition)};
}

}  // namespace firesteel::core
