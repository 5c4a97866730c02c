#include "optimizer/subqueries/shared_plan.h"

#include <numeric>

#include "plan/expr_nodes.h"
#include "plan/shared_rows.h"

namespace firesteel::core {
namespace {

std::vector<size_t> FirstOrdinals(size_t count) {
  std::vector<size_t> ordinals(count);
  std::iota(ordinals.begin(), ordinals.end(), size_t{0});
  return ordinals;
}

PlanPtr ReplaceStart(const PlanPtr& plan, const PlanPtr& start, const PlanPtr& replacement) {
  if (plan == start) return replacement;
  Inputs inputs = plan->inputs();
  PlanPtr& input = inputs.at(plan->Is<ShareRows>() ? 1 : 0);
  input = ReplaceStart(input, start, replacement);
  return plan->WithInputs(std::move(inputs));
}

}  // namespace

SharedPlan::SharedPlan(const PlanPtr& plan) : plan_(plan), id_(NewSharedRowsId()) {
  ColumnSet seen;
  for (const Attribute& column : plan->output()) {
    if (seen.insert(column.id).second) columns_.push_back(column);
  }
}

SharedPlan::SharedPlan(const PlanPtr& plan, SizeEstimator& sizes) : SharedPlan(plan) {
  sizes.DefineShared(id_, KeepColumns(columns_, plan_));
}

PlanPtr SharedPlan::Leaf(std::vector<Attribute> columns) const {
  return MakePlan(ReadShared{.id = id_,
                             .columns = std::move(columns),
                             .ordinals = FirstOrdinals(columns_.size()),
                             .estimated_rows = SizeEstimator().Of(plan_).rows});
}

PlanPtr SharedPlan::Read(Definitions& copies) {
  is_read_ = true;
  std::vector<Attribute> columns = columns_;
  for (Attribute& column : columns) {
    const ColumnId original = std::exchange(column.id, NewColumnId());
    copies[original] = MakeColumnRef(column);
  }
  return Leaf(std::move(columns));
}

PlanPtr SharedPlan::Provide(const PlanPtr& body) const { return Provide(body, plan_); }

PlanPtr SharedPlan::Provide(const PlanPtr& body, const PlanPtr& rewritten) const {
  return MakePlan(ShareRows{id_, FirstOrdinals(columns_.size())}, {KeepColumns(columns_, rewritten), body});
}

PlanPtr SharedPlan::ProvideInPlace(const PlanPtr& body) const {
  // The body and all above it know the plan's ids, so the leaf keeps them and the plan gets new ones.
  std::unordered_map<ColumnId, ColumnId> renamed;
  const PlanPtr copy = WithNewColumnIds(KeepColumns(columns_, plan_), renamed);
  return MakePlan(ShareRows{id_, FirstOrdinals(columns_.size())}, {copy, ReplaceStart(body, plan_, Leaf(columns_))});
}

}  // namespace firesteel::core
