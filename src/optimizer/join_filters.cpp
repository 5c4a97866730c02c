#include "optimizer/join_filters.h"

#include <algorithm>

#include "eval/binding.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/python_calls.h"
#include "optimizer/size_estimates.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

bool IsInnerJoin(const Plan& node) { return node.Is<Join>() && node.As<Join>()->type == JoinType::kInner; }

/// Whether `conjunct` would be the first key of an inner join at or below `node`, as in FROM a, b WHERE a.x + 1 = b.y.
bool ReplacesCrossProduct(const Expr& conjunct, const Plan& node) {
  if (!IsInnerJoin(node) || !IsComparison(conjunct)) return false;
  const ColumnSet left = IdsOf(node.input(0)->output());
  const ColumnSet right = IdsOf(node.input(1)->output());
  if (ReadsOnly(conjunct, left)) return ReplacesCrossProduct(conjunct, *node.input(0));
  if (ReadsOnly(conjunct, right)) return ReplacesCrossProduct(conjunct, *node.input(1));
  return IsJoinKey(conjunct, left, right) && !HasJoinKey(node);
}

/// Whether the join only sets a subquery's value beside each row. Spark has no join there, and so reorders nothing.
bool JoinsOneValue(const Plan& node) {
  return node.As<Join>()->build_side == JoinSide::kRight && SizeEstimator().Of(node.input(1)).rows <= 1;
}

/// Whether the conjunct must see only the rows that the join gives.
bool WaitsForJoin(const Expr& conjunct) { return CallsPython(conjunct) || AnyExpr(conjunct, &Expr::Is<OnlyValue>); }

/// The column that a conjunct such as `a < 5` or `a IN (1, 2)` compares with literals, or nullptr.
const ColumnRef* ComparedColumn(const Expr& conjunct) {
  if (!IsComparison(conjunct) && !conjunct.Is<InList>()) return nullptr;
  const ColumnRef* compared = nullptr;
  for (const ExprPtr& operand : conjunct.children()) {
    if (operand->Is<Literal>()) continue;
    if (compared != nullptr || !operand->Is<ColumnRef>()) return nullptr;
    compared = operand->As<ColumnRef>();
  }
  return compared;
}

/// What `facts` say about columns that `condition` makes equal to theirs.
std::vector<ExprPtr> InferAcrossKeys(const std::vector<ExprPtr>& facts, const std::vector<ExprPtr>& condition,
                                     const ColumnSet& other_side) {
  Definitions partners;
  for (const ExprPtr& conjunct : condition) {
    if (!IsCallTo(*conjunct, "=")) continue;
    for (const size_t index : {0, 1}) {
      const auto* mine = conjunct->child(index)->As<ColumnRef>();
      const ExprPtr& theirs = conjunct->child(1 - index);
      if (mine != nullptr && theirs->Is<ColumnRef>() && ReadsOnly(*theirs, other_side)) {
        partners.emplace(mine->id, theirs);
      }
    }
  }
  std::vector<ExprPtr> inferred;
  for (const ExprPtr& fact : facts) {
    const ColumnRef* column = ComparedColumn(*fact);
    if (column != nullptr && partners.contains(column->id)) inferred.push_back(Substitute(fact, partners));
  }
  return inferred;
}

/// Whether an outer join at or below `node` may put NULL in the column.
bool IsPadded(const Plan& node, const ExprPtr& column) {
  const auto* join = node.As<Join>();
  if (join == nullptr && !node.Is<Project>() && !node.Is<Filter>()) return false;
  const std::optional<InputExpr> below = StepDown(node, column);
  if (!below.has_value() || !below->expr->Is<ColumnRef>()) return false;
  return (join != nullptr && Pads(join->type, below->input)) || IsPadded(*node.input(below->input), below->expr);
}

class JoinFilterPlacer {
 public:
  JoinFilterPlacer(const Plan& node, const Settings& settings)
      : node_(node),
        settings_(settings),
        type_(node.As<Join>()->type),
        left_{.plan = *node.input(0), .columns = IdsOf(node.input(0)->output())},
        right_{.plan = *node.input(1), .columns = IdsOf(node.input(1)->output())},
        is_guarded_(JoinsOneValue(node)) {}

  JoinFilters Place(const std::vector<ExprPtr>& conjuncts) && {
    DropRejectedOuterRows(conjuncts);
    Join join = *node_.As<Join>();
    for (const ExprPtr& conjunct : Conjuncts(join.condition)) PlaceFromCondition(conjunct);
    for (const ExprPtr& conjunct : conjuncts) PlaceFromAbove(conjunct);
    InferFilters();
    // A guard in WHERE is tried before a conjunct of ON that may fail.
    for (Side* side : {&left_, &right_}) {
      std::ranges::stable_partition(side->filters, [](const ExprPtr& conjunct) { return !MayFail(*conjunct); });
    }
    join.type = type_;
    join.condition = condition_.empty() ? nullptr : MakeAnd(condition_);
    return {std::move(join), std::move(left_.filters), std::move(right_.filters), std::move(above_)};
  }

 private:
  struct Side {
    const Plan& plan;
    ColumnSet columns;
    std::vector<ExprPtr> filters;
  };

  /// As in Spark, a conjunct goes below the join even if it may fail, since it may be what guards a key.
  bool Take(Side& side, const ExprPtr& conjunct) const {
    if (!ReadsOnly(*conjunct, side.columns)) return false;
    if (is_guarded_ && MayFail(*conjunct) && !ReplacesCrossProduct(*conjunct, side.plan)) return false;
    side.filters.push_back(conjunct);
    return true;
  }

  bool KeepsUnmatchedLeft() const { return KeepsUnmatched(type_, 0); }
  bool KeepsUnmatchedRight() const { return KeepsUnmatched(type_, 1); }

  void DropRejectedOuterRows(const std::vector<ExprPtr>& conjuncts) {
    if (type_ != JoinType::kLeft && !KeepsUnmatchedRight()) return;
    const auto rejects_nulls_of = [&](const Side& side) {
      return std::ranges::any_of(
          conjuncts, [&](const ExprPtr& conjunct) { return RejectsNulls(*conjunct, side.columns, settings_); });
    };
    const bool keeps_left = KeepsUnmatchedLeft() && !rejects_nulls_of(right_);
    const bool keeps_right = KeepsUnmatchedRight() && !rejects_nulls_of(left_);
    if (keeps_left) {
      type_ = keeps_right ? JoinType::kFull : JoinType::kLeft;
    } else {
      type_ = keeps_right ? JoinType::kRight : JoinType::kInner;
    }
  }

  void PlaceFromCondition(const ExprPtr& conjunct) {
    is_guarded_ = is_guarded_ || WaitsForJoin(*conjunct);
    if (!KeepsUnmatchedLeft() && Take(left_, conjunct)) return;
    if (!KeepsUnmatchedRight() && Take(right_, conjunct)) return;
    condition_.push_back(conjunct);
  }

  void PlaceFromAbove(const ExprPtr& conjunct) {
    is_guarded_ = is_guarded_ || WaitsForJoin(*conjunct);
    // A side that the join pads with NULLs cannot be filtered first: its dropped rows would come back as padding.
    if (!KeepsUnmatchedRight() && Take(left_, conjunct)) return;
    if (!KeepsUnmatchedLeft() && Take(right_, conjunct)) return;
    (CanJoinCondition(*conjunct) ? condition_ : above_).push_back(conjunct);
  }

  bool CanJoinCondition(const Expr& conjunct) const {
    if (type_ != JoinType::kInner) return false;
    if (!MayFail(conjunct)) return true;
    return IsJoinKey(conjunct, left_.columns, right_.columns) && (!is_guarded_ || !HasJoinKey(node_));
  }

  void AddImpliedFilters(Side& side) const {
    for (const ExprPtr& conjunct : condition_) {
      if (!conjunct->Is<Or>()) continue;
      if (const ExprPtr implied = ImpliedFor(conjunct, side.columns)) {
        std::ranges::move(Conjuncts(implied), std::back_inserter(side.filters));
      }
    }
  }

  /// A NULL key matches nothing, so an outer join below need not make one.
  void RejectPaddedKeys(Side& side) const {
    for (const ExprPtr& conjunct : condition_) {
      if (!IsCallTo(*conjunct, "=")) continue;
      for (const ExprPtr& key : conjunct->children()) {
        if (key->Is<ColumnRef>() && ReadsOnly(*key, side.columns) && IsPadded(side.plan, key)) {
          side.filters.push_back(MakeCall("isnotnull", {key}, settings_));
        }
      }
    }
  }

  void InferFilters() {
    for (Side* side : {&left_, &right_}) {
      if (side == &left_ ? KeepsUnmatchedLeft() : KeepsUnmatchedRight()) continue;
      AddImpliedFilters(*side);
      RejectPaddedKeys(*side);
    }
    const std::vector<ExprPtr> for_left = InferAcrossKeys(right_.filters, condition_, left_.columns);
    const std::vector<ExprPtr> for_right = InferAcrossKeys(left_.filters, condition_, right_.columns);
    if (!KeepsUnmatchedLeft()) left_.filters.insert(left_.filters.end(), for_left.begin(), for_left.end());
    if (!KeepsUnmatchedRight()) right_.filters.insert(right_.filters.end(), for_right.begin(), for_right.end());
  }

  const Plan& node_;
  const Settings& settings_;
  JoinType type_;
  Side left_;
  Side right_;
  bool is_guarded_;  ///< Whether conjuncts that may fail have to keep their place from here on.
  std::vector<ExprPtr> condition_;
  std::vector<ExprPtr> above_;
};

}  // namespace

JoinFilters PlaceJoinFilters(const Plan& node, const std::vector<ExprPtr>& conjuncts, const Settings& settings) {
  return JoinFilterPlacer(node, settings).Place(conjuncts);
}

}  // namespace firesteel::core
