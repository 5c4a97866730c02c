#include "analyzer/views.h"

#include <algorithm>
#include <utility>

#include "analyzer/analyzer.h"
#include "analyzer/constants.h"
#include "catalog/names.h"
#include "functions/coercion.h"
#include "functions/query_clock.h"
#include "plan/expr_nodes.h"
#include "plan/unresolved_plans.h"
#include "plan/view_modes.h"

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
  if (from.IsNested()) {
    return from.id() == to.id() &&
           std::ranges::equal(from.fields(), to.fields(), LosesNothing, &Field::type, &Field::type);
  }
  if (to.Is(TypeId::kString)) return true;
  if (from.Is(TypeId::kDecimal) && to.IsIntegral()) {
    // Each width holds all numbers of this many digits.
    const int digits = to.Is(TypeId::kByte) ? 2 : to.Is(TypeId::kShort) ? 4 : to.Is(TypeId::kInt) ? 9 : 18;
    return from.scale() == 0 && from.precision() <= digits;
  }
  const auto is_from_to = [&](TypeId first, TypeId second) { return from.Is(first) && to.Is(second); };
  if (is_from_to(TypeId::kTimestamp, TypeId::kLong) || is_from_to(TypeId::kLong, TypeId::kTimestamp)) return true;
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

ExprPtr RestoreType(const PlanBinder& binder, const ExprPtr& value, const Field& field, const View& view,
                    ViewSchemaMode mode) {
  if (mode == ViewSchemaMode::kTypeEvolution || value->type().SameAs(field.type)) return value;
  if (mode == ViewSchemaMode::kCompensation) return BindAnsiCast(binder, value, field.type.AsNullable());
  if (!LosesNothing(value->type(), field.type)) {
    Fail(kCannotUpCast, "The column {} of the view {} was {}, but its query now gives {}. Create the view again.",
         QuoteName(field.name), QuoteName(view.name), field.type.ToSql(), value->type().ToSql());
  }
  return MakeCast(value, field.type.AsNullable(), binder.mode);
}

/// Brings the query's columns to the names and types that the view was defined with.
Relation RestoreSchema(const PlanBinder& binder, Relation relation, const View& view, ViewSchemaMode mode) {
  Project project;
  for (const Field& field : view.definition->schema) {
    const ScopeColumn& column = FindQueryColumn(binder, *relation.scope, view, project.columns.size());
    const ExprPtr value = RestoreType(binder, column.reference, field, view, mode);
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
  Relation relation = BindViewQuery(binder, name, view.query, WithClockOf(binder, view.definition->settings));
  const Settings& session = binder.analysis.context.settings();
  const ViewSchemaMode mode =
      session.Get(kViewSchemaModes) ? view.definition->schema_mode : DefaultViewSchemaMode(session);
  if (mode != ViewSchemaMode::kEvolution) return RestoreSchema(binder, std::move(relation), view, mode);
  CheckDistinctNames(relation.scope->Names(), binder.case_sensitive);
  return relation;
}

Settings WithClockOf(const PlanBinder& user, Settings defined) {
  defined.Set(kQueryStartMicros.key(), std::to_string(user.settings.Get(kQueryStartMicros)));
  return defined;
}

std::span<const ExprPtr> NamingItems(const Plan& query) {
  if (const auto* select = query.As<UnresolvedSelect>()) return select->items;
  const bool keeps_names = query.Is<UnresolvedLimit>() || query.Is<UnresolvedSort>() || query.Is<UnresolvedWith>() ||
                           query.Is<UnresolvedHint>() || query.Is<UnresolvedSetOperation>();
  return keeps_names ? NamingItems(*query.input()) : std::span<const ExprPtr>();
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
