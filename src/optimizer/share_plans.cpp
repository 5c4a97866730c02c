#include <algorithm>
#include <map>
#include <unordered_map>
#include <unordered_set>

#include "optimizer/expr_properties.h"
#include "optimizer/fusion.h"
#include "optimizer/narrowed_scans.h"
#include "optimizer/rules.h"
#include "optimizer/subqueries/shared_plan.h"
#include "plan/table.h"

// An aggregation usually gives far fewer rows than it reads, and a window holds its rows anyway, so holding their
// results is cheaper than computing them again. The largest plans are tried first.
namespace firesteel::core {
namespace {

/// Each member tests every row of its group, where by itself it might have skipped the others'.
constexpr size_t kMostMembers = 16;
/// The input of aggregations is held if it has at most this share of the rows of its largest table.
constexpr double kMostHeldShare = 0.25;

/// What plans that can be fused have in common: their nodes, but for projections, filters and windows.
struct Shape {
  size_t nodes = 0;
  bool is_window = false;
  size_t hash = 0;

  auto operator<=>(const Shape&) const = default;
};

bool IsOptionalStep(const Plan& node) { return node.Is<Project>() || node.Is<Filter>() || node.Is<Window>(); }

/// Without its inputs.
Shape OwnShape(const Plan& node) {
  if (IsOptionalStep(node)) return {};
  const auto* scan = node.As<Scan>();
  const std::string name = scan != nullptr ? scan->table->Describe() : std::string(node.payload().kind().name);
  return {.nodes = 1, .hash = std::hash<std::string>()(name)};
}

double LargestTable(const Plan& node) {
  double rows = node.Is<Scan>() ? node.As<Scan>()->table->Size().rows : 0;
  for (const PlanPtr& input : node.inputs()) rows = std::max(rows, LargestTable(*input));
  return rows;
}

class PlanSharer {
 public:
  PlanSharer(const Settings& settings, SizeEstimator& sizes) : settings_(settings), sizes_(sizes) {}

  PlanPtr Share(const PlanPtr& root) {
    FindCandidates(root, /*is_under_window=*/false);
    while (!candidates_.empty()) {
      auto largest = candidates_.extract(candidates_.begin());
      if (largest.mapped().size() > 1) ShareAmong(std::move(largest.mapped()));
    }
    for (const NarrowedScans& narrowed : FindNarrowedScans(root, sizes_, settings_)) {
      const auto is_replaced = [&](const PlanPtr& scan) { return replaced_.contains(scan); };
      if (std::ranges::none_of(narrowed.scans, is_replaced)) Define(narrowed.scans, narrowed.fusion);
    }
    PlanPtr plan = WithLeaves(root);
    // An earlier definition may read a later one, which is smaller, so the later stands above it.
    for (const SharedPlan& shared : definitions_) plan = shared.Provide(plan, WithLeaves(shared.plan()));
    return plan;
  }

 private:
  struct Group {
    Inputs plans;
    std::optional<Fusion> fusion;
  };

  /// Nothing unless the whole plan is repeatable.
  std::optional<Shape> FindCandidates(const PlanPtr& node, bool is_under_window) {
    std::optional<Shape> shape = IsRepeatable(*node) ? std::optional(OwnShape(*node)) : std::nullopt;
    for (const PlanPtr& input : node->inputs()) {
      parents_[input] = node;
      const auto below = FindCandidates(input, node->Is<Window>() || (is_under_window && IsOptionalStep(*node)));
      if (!below.has_value()) shape.reset();
      if (!shape.has_value()) continue;
      constexpr size_t kOddFactor = 1'000'003;
      shape = {.nodes = shape->nodes + below->nodes, .hash = (shape->hash * kOddFactor) + below->hash};
    }
    if (shape.has_value() && (node->Is<Aggregate>() || (node->Is<Window>() && !is_under_window))) {
      candidates_[{shape->nodes, node->Is<Window>(), shape->hash}].push_back(node);
    }
    return shape;
  }

  /// Whether a join above would send so few keys to the scans below `plan` that it is better left alone.
  bool IsNarrowedByJoin(const PlanPtr& plan) const {
    if (!plan->Is<Aggregate>() || plan->As<Aggregate>()->keys.empty()) return false;
    for (PlanPtr node = plan; parents_.contains(node); node = parents_.at(node)) {
      const PlanPtr& parent = parents_.at(node);
      if (parent->Is<Project>() || parent->Is<Filter>()) continue;
      if (!parent->Is<Join>()) return false;
      const size_t side = parent->input(0) == node ? 0 : 1;
      if (KeepsUnmatched(parent->As<Join>()->type, side)) continue;
      for (const ExprPtr& key : EqualityKeys(*parent, side)) {
        if (!ComesFrom(plan, node, key) || sizes_.ScannedRows(node, key) == 0) continue;
        if (sizes_.Of(parent->input(1 - side)).rows * kFewKeys < sizes_.DistinctValues(node, {&key, 1})) return true;
      }
    }
    return false;
  }

  static bool ComesFrom(const PlanPtr& source, const PlanPtr& node, const ExprPtr& key) {
    if (node == source) return true;
    const std::optional<InputExpr> below = StepDown(*node, key);
    return below.has_value() && TakesKeyFilter(*below->expr) &&
           ComesFrom(source, node->input(below->input), below->expr);
  }

  /// Each plan joins the first group that it can be fused with.
  std::vector<Group> FuseInGroups(const Inputs& plans) const {
    std::vector<Group> groups;
    for (const PlanPtr& plan : plans) {
      const auto takes_plan = [&](Group& group) {
        if (group.plans.size() == kMostMembers) return false;
        Inputs members = group.plans;
        members.push_back(plan);
        std::optional<Fusion> fusion = Fuse(members, settings_);
        if (fusion.has_value()) group = {std::move(members), std::move(fusion)};
        return group.plans.back() == plan;
      };
      const size_t tried = std::min(groups.size(), kMostMembers);
      if (std::ranges::none_of(std::span(groups).last(tried), takes_plan)) groups.push_back({.plans = {plan}});
    }
    return groups;
  }

  /// The plans have one shape.
  void ShareAmong(Inputs plans) {
    std::erase_if(plans, [&](const PlanPtr& plan) { return replaced_.contains(plan) || IsNarrowedByJoin(plan); });
    Inputs computed;
    for (const Group& group : FuseInGroups(plans)) {
      if (group.fusion.has_value()) Define(group.plans, *group.fusion);
      computed.push_back(group.fusion.has_value() ? group.fusion->plan : group.plans.front());
    }
    if (computed.size() > 1 && plans.size() <= kMostMembers && computed.front()->Is<Aggregate>()) ShareInputs(computed);
  }

  void ShareInputs(const Inputs& aggregates) {
    Inputs inputs;
    for (const PlanPtr& aggregate : aggregates) inputs.push_back(aggregate->input());
    for (const Group& group : FuseInGroups(inputs)) {
      if (!group.fusion.has_value()) continue;
      const PlanPtr& fused = group.fusion->plan;
      if (sizes_.Of(fused).rows <= LargestTable(*fused) * kMostHeldShare) Define(group.plans, *group.fusion);
    }
  }

  void Define(const Inputs& plans, const Fusion& fusion) {
    SharedPlan& shared = definitions_.emplace_back(fusion.plan, sizes_);
    for (size_t index = 0; index < plans.size(); ++index) {
      Definitions copies;
      const PlanPtr leaf = shared.Read(copies);
      const Fusion::Member& member = fusion.members[index];
      std::vector<ExprPtr> mask;
      for (const ExprPtr& conjunct : member.mask) mask.push_back(Substitute(conjunct, copies));
      Project own;
      for (const Attribute& column : plans[index]->output()) {
        own.columns.emplace_back(column, Substitute(member.columns.at(column.id), copies));
      }
      leaves_.emplace(plans[index], MakePlan(std::move(own), {FilterBy(mask, leaf)}));
      MarkReplaced(plans[index]);
    }
    for (const PlanPtr& input : fusion.plan->inputs()) FindCandidates(input, fusion.plan->Is<Window>());
  }

  void MarkReplaced(const PlanPtr& node) {
    replaced_.insert(node);
    for (const PlanPtr& input : node->inputs()) MarkReplaced(input);
  }

  PlanPtr WithLeaves(const PlanPtr& node) const {
    if (const auto found = leaves_.find(node); found != leaves_.end()) return found->second;
    return MapInputs(node, [&](const PlanPtr& input) { return WithLeaves(input); });
  }

  const Settings& settings_;
  SizeEstimator& sizes_;
  std::map<Shape, Inputs, std::greater<>> candidates_;
  std::unordered_map<PlanPtr, PlanPtr> parents_;
  std::unordered_map<PlanPtr, PlanPtr> leaves_;  ///< What reads the shared rows in place of a plan.
  std::unordered_set<PlanPtr> replaced_;         ///< Those plans, and all below them.
  std::vector<SharedPlan> definitions_;
};

}  // namespace

PlanPtr ShareSimilarPlans(const PlanPtr& plan, const Settings& settings, SizeEstimator& sizes) {
  return PlanSharer(settings, sizes).Share(plan);
}

}  // namespace firesteel::core
