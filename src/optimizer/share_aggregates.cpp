#include <algorithm>
#include <map>
#include <numeric>
#include <unordered_map>

#include "optimizer/plan_helpers.h"
#include "optimizer/python_calls.h"
#include "optimizer/rules.h"
#include "plan/fingerprint.h"
#include "plan/shared_rows.h"

// An aggregation usually gives far fewer rows than it reads, so holding them is cheaper than computing them again.
namespace firesteel::core {
namespace {

class AggregateSharer {
 public:
  explicit AggregateSharer(const Plan& root) : fingerprints_(FingerprintAll(root)) {
    FindCandidates(root);
    CountUses(root);
  }

  PlanPtr Share(const PlanPtr& root) {
    PlanPtr plan = ReadRepeated(root);
    // A later definition may read an earlier one, so the earlier stands above it.
    for (auto shared = definitions_.rbegin(); shared != definitions_.rend(); ++shared) {
      plan = MakePlan(ShareRows{.id = shared->id, .ordinals = AllOrdinals(*shared->plan)}, {shared->plan, plan});
    }
    return plan;
  }

 private:
  struct Uses {
    size_t count = 0;
    std::optional<int64_t> id;
  };

  struct Definition {
    int64_t id;
    PlanPtr plan;
  };

  static std::vector<size_t> AllOrdinals(const Plan& plan) {
    std::vector<size_t> ordinals(plan.output().size());
    std::iota(ordinals.begin(), ordinals.end(), size_t{0});
    return ordinals;
  }

  /// Whether `node` gives the same rows wherever and however often it runs, and does nothing else.
  bool FindCandidates(const Plan& node) {
    bool is_pure = node.Is<Scan>() || node.Is<Project>() || node.Is<Filter>() || node.Is<Join>() ||
                   node.Is<Aggregate>() || node.Is<Union>() || node.Is<Expand>() || node.Is<Window>();
    ForEachExpr(node, [&](const ExprPtr& expr) { is_pure = is_pure && expr->deterministic() && !CallsPython(*expr); });
    for (const PlanPtr& input : node.inputs()) is_pure = FindCandidates(*input) && is_pure;
    if (is_pure && node.Is<Aggregate>()) candidates_[&node] = &uses_[fingerprints_.at(&node).whole];
    return is_pure;
  }

  /// What lies under a repetition is not used again.
  void CountUses(const Plan& node) {
    const auto found = candidates_.find(&node);
    if (found != candidates_.end() && ++found->second->count > 1) return;
    for (const PlanPtr& input : node.inputs()) CountUses(*input);
  }

  PlanPtr ReadRepeated(const PlanPtr& node) {
    const auto with_inputs_rewritten = [&] {
      return MapInputs(node, [this](const PlanPtr& input) { return ReadRepeated(input); });
    };
    const auto found = candidates_.find(node.get());
    if (found == candidates_.end() || found->second->count < 2) return with_inputs_rewritten();

    std::optional<int64_t>& id = found->second->id;
    if (!id.has_value()) {
      std::unordered_map<ColumnId, ColumnId> renamed;
      PlanPtr definition = WithNewColumnIds(with_inputs_rewritten(), renamed);
      id = NewSharedRowsId();
      definitions_.emplace_back(*id, std::move(definition));
    }
    return MakePlan(ReadShared{.id = *id, .columns = node->output(), .ordinals = AllOrdinals(*node)});
  }

  PlanFingerprints fingerprints_;
  std::map<Fingerprint, Uses> uses_;
  std::unordered_map<const Plan*, Uses*> candidates_;
  std::vector<Definition> definitions_;
};

}  // namespace

PlanPtr ShareRepeatedAggregates(const PlanPtr& plan, const Settings& /*settings*/, SizeEstimator& sizes) {
  return sizes.takes_samples() ? AggregateSharer(*plan).Share(plan) : plan;
}

}  // namespace firesteel::core
