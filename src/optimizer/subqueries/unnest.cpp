#include "optimizer/subqueries/unnest.h"

#include <algorithm>
#include <array>
#include <unordered_set>

#include "eval/binding.h"
#include "eval/evaluator.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/subqueries/subquery_joins.h"
#include "plan/memory_table.h"
#include "plan/subqueries.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kReadsBothSides{
    "UNSUPPORTED_SUBQUERY_EXPRESSION_CATEGORY.UNSUPPORTED_CORRELATED_EXPRESSION_IN_JOIN_CONDITION", "0A000",
    ErrorKind::kAnalysis};

const Setting<bool> kJoinsInOfJoinConditions{
    "spark.sql.optimizer.optimizeUncorrelatedInSubqueriesInJoinCondition.enabled", "true"};
/// Unset, it is the opposite of ANSI mode.
const Setting<std::string> kNullInEmptyListIsNull{"spark.sql.legacy.nullInEmptyListBehavior", "",
                                                  [](auto key, auto text) { ParseSetting<bool>(key, text); }};

bool IsNullInEmptyListNull(const Settings& settings) {
  const std::string text = settings.Get(kNullInEmptyListIsNull);
  return text.empty() ? !settings.Get(kAnsiEnabled) : ParseSetting<bool>(kNullInEmptyListIsNull.key(), text);
}

bool IsIn(const Expr& expr) { return expr.Is<Subquery>() && expr.As<Subquery>()->kind == SubqueryKind::kIn; }

/// Spark computes such rows while it plans, and then no longer knows which of their columns are constant.
bool IsLocalData(const Plan& node) {
  if (const auto* scan = node.As<Scan>()) return IsMemoryTable(*scan->table) && !IsOneRowTable(*scan->table);
  return (node.Is<Project>() || node.Is<Filter>()) && IsLocalData(*node.input());
}

/// `expr` as a constant, if it is one or reads only columns that projections in `input` give one. Else nullptr.
ExprPtr AsConstant(const ExprPtr& expr, const Plan& input) {
  if (expr->foldable()) return expr;
  if (!IsSmall(*expr) || IsLocalData(input) || !ReadsOnly(*expr, IdsOf(input.output()))) return nullptr;
  const auto* project = input.As<Project>();
  const ExprPtr below = project != nullptr ? Substitute(expr, DefinitionsOf(project->columns)) : expr;
  for (const PlanPtr& source : input.inputs()) {
    if (ExprPtr constant = AsConstant(below, *source)) return constant;
  }
  return nullptr;
}

/// NULL IN (...), which Spark rewrites before it makes any join.
bool SeeksNull(const Expr& expr, const Inputs& inputs, const Settings& settings) {
  if (!IsIn(expr) || expr.As<Subquery>()->query->output().size() != 1) return false;
  return std::ranges::any_of(inputs, [&](const PlanPtr& input) {
    const ExprPtr constant = AsConstant(expr.children().back(), *input);
    try {
      return constant != nullptr && EvaluateConstant(constant, settings).is_null();
    } catch (const QueryError&) {
      return false;  // That is for the executor to report, if it gets there.
    }
  });
}

bool HasSubquery(const ExprPtr& expr) { return !expr->foldable() && AnyExpr(*expr, &Expr::Is<Subquery>); }

bool HasSubquery(const Plan& node) {
  bool found = false;
  ForEachExpr(node, [&](const ExprPtr& expr) { found = found || HasSubquery(expr); });
  return found;
}

bool IsUncorrelatedValue(const Expr& expr) {
  const auto* subquery = expr.As<Subquery>();
  return subquery != nullptr && subquery->kind == SubqueryKind::kScalar && expr.children().empty();
}

/// The index of the first input that gives all that `expr` reads, or the number of inputs.
size_t InputOf(const Expr& expr, const Inputs& inputs) {
  const auto gives_all = [&](const PlanPtr& input) { return ReadsOnly(expr, IdsOf(input->output())); };
  return static_cast<size_t>(std::ranges::find_if(inputs, gives_all) - inputs.begin());
}

/// Joins each subquery of a node's expressions with the input whose columns it reads.
///
/// Spark mostly turns IN into a join, which gives false where SQL has NULL, or true under a NOT. So does this.
class ValueJoiner {
 public:
  ValueJoiner(Inputs inputs, const Settings& settings) : inputs_(std::move(inputs)), settings_(settings) {}

  const Inputs& inputs() const { return inputs_; }

  ExprPtr Rewrite(const ExprPtr& expr, bool is_negated) {
    if (expr->foldable()) return expr;
    std::vector<ExprPtr> children = expr->children();
    for (ExprPtr& child : children) child = Rewrite(child, NegatesOperands(*expr, is_negated));
    ExprPtr rewritten = children == expr->children() ? expr : expr->WithChildren(std::move(children));
    const auto* subquery = expr->As<Subquery>();
    if (subquery == nullptr) return rewritten;
    if (SeeksNull(*rewritten, inputs_, settings_) && IsNullInEmptyListNull(settings_)) return Unknown();
    if (IsIn(*rewritten) && KeepsUnknown(*rewritten)) return ValueOrUnknown(rewritten);
    return ValueOf(rewritten, is_negated && subquery->kind == SubqueryKind::kIn);
  }

 private:
  static bool NegatesOperands(const Expr& expr, bool is_negated) {
    if (expr.Is<And>() || expr.Is<Or>()) return is_negated;
    const auto is_false = [](const ExprPtr& operand) {
      return operand->type().Is(TypeId::kBoolean) && IsBooleanLiteral(*operand, false);
    };
    const bool negates =
        IsCallTo(expr, "not") || (IsCallTo(expr, "=") && std::ranges::any_of(expr.children(), is_false));
    return negates && !is_negated;
  }

  static ExprPtr Unknown() { return MakeLiteral(Value::Null(TypeId::kBoolean)); }

  /// Whether Spark computes this IN without a join.
  bool KeepsUnknown(const Expr& in) const {
    if (SeeksNull(in, inputs_, settings_)) return true;
    const bool is_correlated = in.children().size() > in.As<Subquery>()->query->output().size();
    const size_t input = InputOf(in, inputs_);
    if (inputs_.size() != 2 || is_correlated || input == inputs_.size()) return false;
    const auto is_constant = [&](const ExprPtr& value) { return AsConstant(value, *inputs_[input]) != nullptr; };
    return !settings_.Get(kJoinsInOfJoinConditions) || std::ranges::all_of(in.children(), is_constant);
  }

  ExprPtr ValueOrUnknown(const ExprPtr& in) {
    if (!in->nullable()) return ValueOf(in, /*is_negated=*/false);
    ExprPtr may_match = ValueOf(in, /*is_negated=*/true);
    if (in->children().size() == 1 && IsNullInEmptyListNull(settings_)) {
      may_match = MakeOr(std::array{may_match, MakeCall("isnull", {in->child()}, settings_)});
    }
    return MakeOr(std::array{ValueOf(in, /*is_negated=*/false), MakeAnd(std::array{may_match, Unknown()})});
  }

  ExprPtr ValueOf(const ExprPtr& subquery, bool is_negated) {
    ExprPtr& value = (is_negated ? negated_values_ : values_)[subquery];
    if (value != nullptr) return value;
    const size_t input = InputOf(*subquery, inputs_);
    if (input == inputs_.size()) {
      FailAt(subquery->origin(), kReadsBothSides, "Only in an inner join can a subquery read columns of both sides.");
    }
    return value = JoinForValue(inputs_[input], *subquery, is_negated, settings_);
  }

  Inputs inputs_;
  const Settings& settings_;
  ExprMap<ExprPtr> values_;
  ExprMap<ExprPtr> negated_values_;
};

class Unnester {
 public:
  explicit Unnester(const QueryContext& context) : context_(context) {}

  /// A subquery is joined before those inside it, which until then are expressions like any other.
  PlanPtr Unnest(const PlanPtr& original) {
    if (unnested_.contains(original)) return original;
    context_.ThrowIfCancelled();
    PlanPtr node = MapInputs(original, [&](const PlanPtr& input) { return Unnest(input); });
    if (HasSubquery(*node)) return Unnest(KeepColumns(node->output(), UnnestExprs(node)));
    if (node->Is<LateralJoin>()) return Unnest(JoinLaterally(*node, context_.settings()));
    unnested_.insert(node);
    return node;
  }

 private:
  PlanPtr UnnestExprs(const PlanPtr& node) const {
    if (node->Is<Filter>()) return UnnestFilter(*node);
    if (const auto* join = node->As<Join>(); join != nullptr && join->type == JoinType::kInner) {
      if (PlanPtr filtered = WithFilterAbove(*node)) return filtered;
    }
    return ComputeBelow(node);
  }

  PlanPtr ComputeBelow(const PlanPtr& node) const {
    ValueJoiner joiner(node->inputs(), context_.settings());
    const PlanPtr rewritten = RewriteExprs(node, [&](const ExprPtr& expr) { return joiner.Rewrite(expr, false); });
    return rewritten->WithInputs(joiner.inputs());
  }

  /// Moves the conjuncts whose subqueries read both sides out of the join. nullptr if there are none.
  static PlanPtr WithFilterAbove(const Plan& node) {
    const auto reads_both = [&](const Expr& part) { return part.Is<Subquery>() && InputOf(part, node.inputs()) == 2; };
    Join join = *node.As<Join>();
    std::vector<ExprPtr> inside;
    std::vector<ExprPtr> above;
    for (const ExprPtr& conjunct : Conjuncts(join.condition)) {
      (AnyExpr(*conjunct, reads_both) ? above : inside).push_back(conjunct);
    }
    if (above.empty()) return nullptr;
    join.condition = inside.empty() ? nullptr : MakeAnd(inside);
    return FilterBy(above, MakePlan(std::move(join), node.inputs(), node.origin()));
  }

  /// Plain conjuncts go first, since they may be what joins the tables below. EXISTS and IN become semi or anti joins.
  PlanPtr UnnestFilter(const Plan& node) const {
    std::vector<ExprPtr> plain;
    std::vector<ExprPtr> others;
    bool is_guarded = false;  // Spark tries a comparison with a subquery's value where it is written.
    for (const ExprPtr& conjunct : Conjuncts(node.As<Filter>()->predicate)) {
      const bool waits = HasSubquery(conjunct) || !conjunct->deterministic() || (is_guarded && MayFail(*conjunct));
      (waits ? others : plain).push_back(conjunct);
      is_guarded = is_guarded || AnyExpr(*conjunct, IsUncorrelatedValue);
    }
    PlanPtr plan = FilterBy(plain, node.input());
    for (const ExprPtr& conjunct : others) plan = FilterByConjunct(conjunct, plan);
    return plan;
  }

  PlanPtr FilterByConjunct(const ExprPtr& conjunct, const PlanPtr& input) const {
    const Expr* test = conjunct.get();
    bool wanted = true;
    for (; IsCallTo(*test, "not"); test = test->child().get()) wanted = !wanted;
    const auto* subquery = test->As<Subquery>();
    const bool is_join =
        subquery != nullptr && subquery->kind != SubqueryKind::kScalar &&
        !SeeksNull(*test, {input}, context_.settings()) &&
        std::ranges::none_of(test->children(), [](const ExprPtr& child) { return HasSubquery(child); });
    if (is_join) return JoinAsFilter(input, *test, wanted, context_.settings());
    return ComputeBelow(MakePlan(Filter{conjunct}, {input}));
  }

  const QueryContext& context_;
  std::unordered_set<PlanPtr> unnested_;
};

}  // namespace

PlanPtr UnnestSubqueries(const PlanPtr& analyzed, const QueryContext& context) {
  return Unnester(context).Unnest(analyzed);
}

}  // namespace firesteel::core
