#include <algorithm>

#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"

// Once it stands on one table, a semi join is a filter of that table to the join order, and its keys reach the others.
namespace firesteel::core {
namespace {

/// Testing a few times as many rows is repaid by the joins that then have fewer.
constexpr double kMostGrowth = 4;

class SemiJoinPusher {
 public:
  SemiJoinPusher(const Plan& semi, SizeEstimator& sizes) : semi_(semi), sizes_(sizes) {
    const ColumnSet read = ColumnsOf(*semi.As<Join>()->condition);
    for (const Attribute& column : semi.input(0)->output()) {
      if (read.contains(column.id)) tested_.push_back(MakeColumnRef(column));
    }
  }

  /// `node` with the semi join below one of its inner joins, as low as is worth while. nullptr if there is no such
  /// place.
  PlanPtr Push(const PlanPtr& node) const {
    const bool is_inner_join = node->Is<Join>() && node->As<Join>()->type == JoinType::kInner;
    if (!(is_inner_join || node->Is<Project>() || node->Is<Filter>()) || !IsDeterministic(*node)) return nullptr;
    Inputs inputs = node->inputs();
    const auto input = std::ranges::find_if(inputs, [&](const PlanPtr& plan) { return GivesTested(*plan); });
    if (input == inputs.end()) return nullptr;
    PlanPtr pushed = Push(*input);
    if (pushed == nullptr && is_inner_join && HasJoinKey(*node) && IsSmallEnough(*input)) {
      pushed = semi_.WithInputs({*input, semi_.input(1)});
    }
    if (pushed == nullptr) return nullptr;
    *input = std::move(pushed);
    return node->WithInputs(std::move(inputs));
  }

 private:
  bool IsSmallEnough(const PlanPtr& rows) const {
    // An anti join seldom drops many rows.
    const double growth = semi_.As<Join>()->type == JoinType::kSemi ? kMostGrowth : 1;
    return sizes_.Of(rows).rows <= sizes_.Of(semi_.input(0)).rows * growth;
  }

  bool GivesTested(const Plan& node) const {
    return !tested_.empty() &&
           std::ranges::all_of(tested_, [&](const ExprPtr& column) { return Gives(node, *column); });
  }

  const Plan& semi_;
  SizeEstimator& sizes_;
  std::vector<ExprPtr> tested_;
};

}  // namespace

PlanPtr PushSemiJoins(const PlanPtr& plan, const Settings& /*settings*/, SizeEstimator& sizes) {
  return RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    const auto* join = node->As<Join>();
    if (join == nullptr || (join->type != JoinType::kSemi && join->type != JoinType::kAnti)) return nullptr;
    if (!HasJoinKey(*node) || !join->condition->deterministic() || MayFail(*join->condition)) return nullptr;
    return SemiJoinPusher(*node, sizes).Push(node->input(0));
  });
}

}  // namespace firesteel::core
