#include "exec/key_filters.h"

#include <algorithm>

#include "exec/expressions.h"
#include "optimizer/expr_properties.h"
#include "plan/shared_rows.h"

namespace firesteel::core {
namespace {

// These keep the work linear in a plan of very many joins.
constexpr size_t kMostFilters = 16;
constexpr size_t kMostSearchedNodes = 64;

using Columns = std::vector<ColumnId>;

bool Gives(const Plan& node, ColumnId column) {
  return std::ranges::find(node.output(), column, &Attribute::id) != node.output().end();
}

Columns DefinedBy(std::span<const NamedExpr> definitions, ColumnId column) {
  const auto found = std::ranges::find(definitions, column, [](const NamedExpr& named) { return named.column.id; });
  const std::optional<ColumnId> source = found == definitions.end() ? std::nullopt : FilterableColumn(*found->expr);
  return source ? Columns{*source} : Columns();
}

/// A side that the join may pad with NULLs is left whole: its dropped rows would come back as padding.
Columns ThroughJoin(const Join& join, const Plan& input, bool is_left, ColumnId column) {
  const bool gives_only_matches = join.type == JoinType::kInner || join.type == JoinType::kSemi;
  if (!gives_only_matches && (join.type == JoinType::kFull || is_left == (join.type == JoinType::kRight))) return {};
  if (Gives(input, column)) return {column};
  if (!gives_only_matches) return {};

  Columns equal;
  for (const ExprPtr& conjunct : Conjuncts(join.condition)) {
    if (!IsCallTo(*conjunct, "=") || !conjunct->child(0)->type().SameAs(conjunct->child(1)->type())) continue;
    for (const size_t side : {0, 1}) {
      const std::optional<ColumnId> partner = FilterableColumn(*conjunct->child(1 - side));
      if (FilterableColumn(*conjunct->child(side)) == column && partner && Gives(input, *partner)) {
        equal.push_back(*partner);
      }
    }
  }
  return equal;
}

/// The columns of an input that hold the same value as `column` in each row that matters.
Columns Sources(const Plan& node, size_t input, ColumnId column) {
  // What is nondeterministic may depend on the rows before it.
  if (DealingFor(node) == Dealing::kPartitions) return {};
  if (node.Is<Filter>() || (node.Is<ShareRows>() && input == 1)) return {column};
  if (const auto* project = node.As<Project>()) return DefinedBy(project->columns, column);
  if (const auto* aggregate = node.As<Aggregate>()) return DefinedBy(aggregate->keys, column);
  if (const auto* join = node.As<Join>()) return ThroughJoin(*join, *node.input(input), input == 0, column);
  if (!node.Is<Union>()) return {};
  const size_t place = std::ranges::find(node.output(), column, &Attribute::id) - node.output().begin();
  return {node.input(input)->output().at(place).id};
}

}  // namespace

ColumnFilters FiltersOfInput(const Plan& node, const Plan& input, const ColumnFilters& filters) {
  const auto is_input = [&](const PlanPtr& candidate) { return candidate.get() == &input; };
  if (filters.empty() || std::ranges::count_if(node.inputs(), is_input) != 1) return {};
  const size_t index = std::ranges::find_if(node.inputs(), is_input) - node.inputs().begin();
  ColumnFilters passed;
  for (const ColumnFilter& filter : filters) {
    for (const ColumnId column : Sources(node, index, filter.column)) {
      if (passed.size() < kMostFilters) passed.emplace_back(column, filter.filter);
    }
  }
  return passed;
}

std::optional<ColumnId> FilterableColumn(const Expr& key) {
  if (key.type().physical() > PhysicalType::kInt64 || key.type().Is(TypeId::kNull)) return std::nullopt;
  if (IsIntegerWidening(key)) return FilterableColumn(*key.child());
  const auto* column = key.As<ColumnRef>();
  return column != nullptr ? std::optional(column->id) : std::nullopt;
}

bool ReachesTableOf(double least_rows, const Plan& node, ColumnId column) {
  std::vector<std::pair<const Plan*, ColumnId>> reached{{&node, column}};
  for (size_t next = 0; next < std::min(reached.size(), kMostSearchedNodes); ++next) {
    const auto [plan, id] = reached[next];
    if (const auto* scan = plan->As<Scan>(); scan != nullptr && scan->table->Size().rows >= least_rows) return true;
    for (size_t input = 0; input < plan->inputs().size() && reached.size() < kMostSearchedNodes; ++input) {
      for (const ColumnId source : Sources(*plan, input, id)) reached.emplace_back(plan->input(input).get(), source);
    }
  }
  return false;
}

std::vector<ExprPtr> ConjunctsOf(const ColumnFilters& filters, std::span<const Attribute> columns) {
  std::vector<ExprPtr> conjuncts;
  for (const ColumnFilter& filter : filters) {
    const auto column = std::ranges::find(columns, filter.column, &Attribute::id);
    Check(column != columns.end(), "a key filter tests a column of its node");
    conjuncts.push_back(
        std::make_shared<Expr>(filter.filter, std::vector{MakeColumnRef(*column)}, TypeId::kBoolean, false, Origin()));
  }
  return conjuncts;
}

}  // namespace firesteel::core
