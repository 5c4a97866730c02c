#include "optimizer/equal_columns.h"

#include <algorithm>
#include <map>

#include "optimizer/expr_properties.h"

namespace firesteel::core {
namespace {

/// The pairs in a class grow as its square.
constexpr size_t kMostMembers = 6;

ColumnId IdOf(const Expr& equality, size_t operand) { return equality.child(operand)->As<ColumnRef>()->id; }

bool EquatesColumns(const Expr& conjunct) {
  return IsCallTo(conjunct, "=") && std::ranges::all_of(conjunct.children(), &Expr::Is<ColumnRef>) &&
         IdOf(conjunct, 0) != IdOf(conjunct, 1) && conjunct.child(0)->type() == conjunct.child(1)->type() &&
         !GroupsUnlikeValues(conjunct.child(0)->type());
}

}  // namespace

ColumnId EqualColumns::Classes::RootOf(ColumnId id) const {
  for (auto parent = parents_.find(id); parent != parents_.end(); parent = parents_.find(id)) id = parent->second;
  return id;
}

bool EqualColumns::Classes::Unite(const Expr& equality) {
  const ColumnId first = RootOf(IdOf(equality, 0));
  const ColumnId second = RootOf(IdOf(equality, 1));
  return first != second && parents_.emplace(second, first).second;
}

EqualColumns::EqualColumns(std::span<const ExprPtr> conjuncts) {
  for (const ExprPtr& conjunct : conjuncts) (EquatesColumns(*conjunct) ? written_ : others_).push_back(conjunct);
  for (const ExprPtr& equality : written_) classes_.Unite(*equality);
  std::map<ColumnId, std::vector<ExprPtr>> members;
  ColumnSet seen;
  for (const ExprPtr& equality : written_) {
    for (const size_t operand : {0, 1}) {
      const ColumnId id = IdOf(*equality, operand);
      if (seen.insert(id).second) members[classes_.RootOf(id)].push_back(equality->child(operand));
    }
  }
  for (const auto& [root, columns] : members) {
    if (columns.size() <= kMostMembers) AddImplied(columns, *written_.front());
  }
}

void EqualColumns::AddImplied(std::span<const ExprPtr> members, const Expr& model) {
  for (size_t second = 1; second < members.size(); ++second) {
    for (size_t first = 0; first < second; ++first) {
      std::vector<ExprPtr> operands{members[first], members[second]};
      const auto is_written = [&](const ExprPtr& equality) {
        return std::ranges::is_permutation(equality->children(), operands, ExprEqual());
      };
      if (std::ranges::any_of(written_, is_written)) continue;
      implied_.push_back(MakeExpr(*model.As<Call>(), std::move(operands), TypeId::kBoolean, /*nullable=*/true));
    }
  }
}

std::vector<ColumnSet> EqualColumns::AllClasses() const {
  std::map<ColumnId, ColumnSet> by_root;
  for (const ExprPtr& equality : written_) CollectColumns(*equality, by_root[classes_.RootOf(IdOf(*equality, 0))]);
  std::vector<ColumnSet> all;
  for (auto& [root, columns] : by_root) all.push_back(std::move(columns));
  return all;
}

ColumnSet EqualColumns::ClassOf(const Expr& equality) const {
  const ColumnId root = classes_.RootOf(IdOf(equality, 0));
  ColumnSet columns;
  for (const ExprPtr& other : written_) {
    if (classes_.RootOf(IdOf(*other, 0)) == root) CollectColumns(*other, columns);
  }
  return columns;
}

std::vector<ExprPtr> EqualColumns::ConjunctsFor(const PlanPtr& tree, const Inputs& relations) const {
  Classes united;
  std::vector<ExprPtr> conjuncts;
  AddEqualities(tree, relations, united, conjuncts);
  conjuncts.insert(conjuncts.end(), others_.begin(), others_.end());
  return conjuncts;
}

void EqualColumns::AddEqualities(const PlanPtr& tree, const Inputs& relations, Classes& united,
                                 std::vector<ExprPtr>& chosen) const {
  if (std::ranges::contains(relations, tree)) return;
  for (const PlanPtr& input : tree->inputs()) AddEqualities(input, relations, united, chosen);
  const ColumnSet columns = IdsOf(tree->output());
  for (const std::vector<ExprPtr>* equalities : {&written_, &implied_}) {
    for (const ExprPtr& equality : *equalities) {
      if (ReadsOnly(*equality, columns) && united.Unite(*equality)) chosen.push_back(equality);
    }
  }
}

}  // namespace firesteel::core
