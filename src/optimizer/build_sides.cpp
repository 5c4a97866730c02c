#include <algorithm>
#include <array>

#include "column/batch.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/rules.h"
#include "optimizer/size_estimates.h"

// The keys of a join's build side filter the scans of its other side. So the choice is made from the root down, and the
// joins on that side count on fewer rows.
namespace firesteel::core {
namespace {

/// What holding a row costs, where scanning one costs 1.
constexpr double kHoldingCost = 4;

/// A join above will let only this share of a node's rows through, by their value of `key`.
struct KeyShare {
  ExprPtr key;
  double share = 1;
};

using KeyShares = std::vector<KeyShare>;

KeyShares SharesOfInput(const Plan& node, size_t input, const KeyShares& shares) {
  const auto* join = node.As<Join>();
  if (join != nullptr ? Pads(join->type, input) : !node.Is<Project>() && !node.Is<Filter>() && !node.Is<Aggregate>()) {
    return {};
  }
  KeyShares passed;
  for (const KeyShare& above : shares) {
    const std::optional<InputExpr> below = StepDown(node, above.key);
    if (below.has_value() && below->input == input && TakesKeyFilter(*below->expr)) {
      passed.emplace_back(below->expr, above.share);
    }
  }
  return passed;
}

class BuildSideChooser {
 public:
  explicit BuildSideChooser(SizeEstimator& sizes) : sizes_(sizes) {}

  PlanPtr Choose(const PlanPtr& node, const KeyShares& shares) const {
    if (node->Is<Join>()) return ChooseForJoin(*node, shares);
    return MapInputs(node, [&](const PlanPtr& input) { return Choose(input, SharesOfInput(*node, 0, shares)); });
  }

 private:
  struct Side {
    KeyShares shares;
    double rows = 0;
    KeyShare if_probed;      ///< Without a key if the other side would filter nothing.
    double spared_rows = 0;  ///< Of its scan, by that.
  };

  PlanPtr ChooseForJoin(const Plan& node, const KeyShares& shares) const {
    std::array sides{Describe(node, 0, shares), Describe(node, 1, shares)};
    Join join = *node.As<Join>();
    if (!join.build_side.has_value()) join.build_side = HoldsLeft(node, sides) ? JoinSide::kLeft : JoinSide::kRight;
    Side& probed = sides[join.build_side == JoinSide::kLeft ? 1 : 0];
    if (probed.if_probed.key != nullptr) probed.shares.push_back(probed.if_probed);
    return MakePlan(std::move(join), {Choose(node.input(0), sides[0].shares), Choose(node.input(1), sides[1].shares)},
                    node.origin());
  }

  Side Describe(const Plan& node, size_t input, const KeyShares& shares) const {
    Side side{.shares = SharesOfInput(node, input, shares)};
    double share = 1;
    for (const KeyShare& above : side.shares) share *= above.share;
    side.rows = sizes_.Of(node.input(input)).rows * share;
    const Join& join = *node.As<Join>();
    if (!sizes_.takes_samples() || KeepsUnmatched(join.type, input)) return side;

    const double other_rows = sizes_.Of(node.input(1 - input)).rows;
    const double matched = other_rows * sizes_.JoinSelectivity(node.input(0), node.input(1), KeyConjuncts(node));
    for (const ExprPtr& key : EqualityKeys(node, input)) {
      const double spared = sizes_.ScannedRows(node.input(input), key) * share * (1 - matched);
      if (spared <= side.spared_rows) continue;
      side.spared_rows = spared;
      side.if_probed = {key, matched};
    }
    return side;
  }

  static std::vector<ExprPtr> KeyConjuncts(const Plan& node) {
    std::vector<ExprPtr> conjuncts = Conjuncts(node.As<Join>()->condition);
    std::erase_if(conjuncts, [](const ExprPtr& conjunct) { return !IsCallTo(*conjunct, "="); });
    return conjuncts;
  }

  bool HoldsLeft(const Plan& node, const std::array<Side, 2>& sides) const {
    // Holding a tiny right side costs nothing, and rows then come out in the order of the left, as people expect.
    // In a right join it is the other way round.
    const auto is_tiny = [&](size_t input) {
      return std::max(sizes_.Of(node.input(input)).rows, sides[input].spared_rows) <= static_cast<double>(kBatchRows);
    };
    if (is_tiny(0) && is_tiny(1)) return node.As<Join>()->type == JoinType::kRight;
    const auto cost_of_holding = [&](size_t input) {
      return (sides[input].rows * kHoldingCost) - sides[1 - input].spared_rows;
    };
    return cost_of_holding(0) < cost_of_holding(1);
  }

  SizeEstimator& sizes_;
};

}  // namespace

PlanPtr ChooseBuildSides(const PlanPtr& plan, const Settings& /*settings*/, SizeEstimator& sizes) {
  return BuildSideChooser(sizes).Choose(plan, {});
}

}  // namespace firesteel::core
