#include "plan/recursion.h"

#include <algorithm>
#include <array>

#include "analyzer/plan_binder.h"
#include "catalog/names.h"
#include "functions/coercion.h"
#include "plan/shared_rows.h"
#include "plan/subqueries.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kDistinctUnion{"UNION_NOT_SUPPORTED_IN_RECURSIVE_CTE", "42836", ErrorKind::kAnalysis};
constexpr ErrorClass kMisplacedReference{"INVALID_RECURSIVE_REFERENCE.PLACE", "42836", ErrorKind::kAnalysis};
constexpr ErrorClass kWidthsDiffer{"NUM_COLUMNS_MISMATCH", "42826", ErrorKind::kAnalysis};
constexpr ErrorClass kTypeWidens{"CANNOT_MERGE_INCOMPATIBLE_DATA_TYPE", "42825", ErrorKind::kAnalysis};

/// Most levels are small, so joins should hold a level in memory and stream tables past it.
constexpr double kRowsInLevel = 1000;

/// The two sides of the last UNION.
struct Terms {
  PlanPtr anchor;
  PlanPtr step;
  bool all = false;
};

std::optional<Terms> SplitUnion(const PlanPtr& query) {
  if (query->Is<UnresolvedWith>()) {
    std::optional<Terms> terms = SplitUnion(query->input());
    if (!terms.has_value()) return std::nullopt;
    return Terms{query->WithInputs({terms->anchor}), query->WithInputs({terms->step}), terms->all};
  }
  const auto* operation = query->As<UnresolvedSetOperation>();
  if (operation == nullptr || operation->kind != UnresolvedSetOperation::Kind::kUnion) return std::nullopt;
  const Inputs first(query->inputs().begin(), query->inputs().end() - 1);
  return Terms{first.size() == 1 ? first.front() : query->WithInputs(first), query->inputs().back(), operation->all};
}

bool MayReadLevelBefore(const Plan& node, size_t input) {
  if (const auto* aggregate = node.As<Aggregate>()) return aggregate->aggregates.empty();
  if (node.Is<Window>() || node.Is<Sort>()) return false;
  const auto* join = node.As<Join>();
  // A join that is nowhere in the SQL stands for INTERSECT or EXCEPT, which Spark runs level by level.
  if (join == nullptr || join->type == JoinType::kInner || !node.origin().known()) return true;
  return join->type != JoinType::kFull && input == (join->type == JoinType::kRight ? 1 : 0);
}

/// Whether `node` reads the level before. Throws if it does so where one level at a time would give another answer.
bool ReadsLevelBefore(const Plan& node, int64_t id) {
  bool reads = node.Is<ReadShared>() && node.As<ReadShared>()->id == id;
  for (size_t i = 0; i < node.inputs().size(); ++i) {
    if (!ReadsLevelBefore(*node.input(i), id)) continue;
    reads = true;
    if (MayReadLevelBefore(node, i)) continue;
    Fail(kMisplacedReference,
         "A recursive table cannot read itself under an aggregate, a window or a sort, or on the side of a join that "
         "may have "
         "no match.");
  }
  ForEachExpr(node, [&](const ExprPtr& expr) {
    reads = reads || AnyExpr(*expr, [&](const Expr& part) {
              return part.Is<Subquery>() && ReadsLevelBefore(*part.As<Subquery>()->query, id);
            });
  });
  return reads || (node.Is<LateralJoin>() && ReadsLevelBefore(*node.As<LateralJoin>()->query, id));
}

/// The step's columns, at the types of the anchor's.
PlanPtr Conform(const PlanBinder& query, const PlanPtr& step, std::span<Attribute> columns) {
  if (step->output().size() != columns.size()) {
    Fail(kWidthsDiffer, "The recursion starts with {} columns, but goes on with {}.", columns.size(),
         step->output().size());
  }
  Project project;
  for (Attribute& column : columns) {
    const Attribute& given = step->output()[project.columns.size()];
    const std::optional<DataType> wider = WiderType(column.type, given.type, query.ansi());
    if (!wider.has_value() || !wider->SameAs(column.type)) {
      Fail(kTypeWidens, "The recursion's column {} starts as {}, but goes on as {}. Cast one of them.",
           QuoteName(column.name), column.type.ToSql(), given.type.ToSql());
    }
    project.columns.push_back(NameExpr(column.name, MakeCast(MakeColumnRef(given), *wider, query.mode)));
    column.type = *wider;
    column.nullable = column.nullable || project.columns.back().column.nullable;
  }
  return MakePlan(std::move(project), {step});
}

Relation LevelBefore(int64_t id, const Scope& anchor) {
  ReadShared read{.id = id, .estimated_rows = kRowsInLevel};
  for (const ColumnPtr& column : anchor.columns()) {
    read.ordinals.push_back(read.columns.size());
    read.columns.push_back(NewAttribute(column->attribute.name, column->attribute.type.AsNullable()));
  }
  Relation relation = MakeRelation(MakePlan(std::move(read)));
  relation.reused = true;
  return relation;
}

Relation BindRecursion(const PlanBinder& query, const UnresolvedRecursion& written, const Plan& node) {
  CommonTables tables{.outer = query.common_tables, .outer_scope = query.outer_scope};
  Relation& itself = tables.by_name[NameKey(written.name, query.case_sensitive)];
  PlanBinder inner = query;
  inner.common_tables = &tables;
  const auto bind_named = [&](const PlanPtr& plan) {
    return inner.Bind(written.columns.empty() ? plan : MakePlan(UnresolvedAlias{.columns = written.columns}, {plan}));
  };
  const std::optional<Terms> terms = SplitUnion(node.input());
  if (!terms.has_value()) return bind_named(node.input());

  Recursion recursion{.id = NewSharedRowsId(), .max_levels = written.max_levels};
  std::array<Relation, 2> sides{bind_named(terms->anchor)};
  itself = LevelBefore(recursion.id, *sides[0].scope);
  sides[1] = inner.Bind(terms->step);
  if (!ReadsLevelBefore(*sides[1].plan, recursion.id)) return bind_named(node.input());
  if (!terms->all) Fail(kDistinctUnion, "A recursive table takes UNION ALL, not UNION.");

  Separate(sides);
  const PlanPtr anchor = VisiblePlan(sides[0]);
  for (const Attribute& column : anchor->output()) {
    recursion.columns.push_back(NewAttribute(column.name, column.type, column.nullable));
  }
  const PlanPtr step = Conform(query, VisiblePlan(sides[1]), recursion.columns);
  Relation result = MakeRelation(MakePlan(std::move(recursion), {anchor, step}, node.origin()));
  result.size = sides[0].size + sides[1].size;
  return result;
}

const PlanRule kRecursionRule(BindRecursion);

}  // namespace
}  // namespace firesteel::core
