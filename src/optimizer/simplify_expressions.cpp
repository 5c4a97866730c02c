#include <algorithm>
#include <climits>
#include <unordered_set>
#include <vector>

#include "eval/evaluator.h"
#include "optimizer/expr_properties.h"
#include "optimizer/rules.h"

// Each function here gives a simpler expression, or nullptr. Operands are simple already.
namespace firesteel::core {
namespace {

using ExprSet = std::unordered_set<ExprPtr, ExprHash, ExprEqual>;

bool IsLiteral(const ExprPtr& expr) { return expr->Is<Literal>(); }

ExprPtr FoldConstant(const ExprPtr& expr, const Settings& settings) {
  if (!expr->foldable() || IsLiteral(expr) || !std::ranges::all_of(expr->children(), IsLiteral)) return nullptr;
  try {
    // The nullability stays, since the type of a call such as array(x) depends on it.
    return MakeExpr(Literal{EvaluateConstant(expr, settings)}, {}, expr->type(), expr->nullable(), expr->origin());
  } catch (const QueryError&) {
    return nullptr;  // It fails when a row reaches it, and perhaps none does.
  }
}

/// `decisive` is the value that settles the result: FALSE for AND and TRUE for OR.
ExprPtr SimplifyConnective(const Expr& expr, bool decisive) {
  std::vector<ExprPtr> operands;
  bool is_nested = false;
  for (const ExprPtr& operand : expr.children()) {
    if (IsBooleanLiteral(*operand, decisive)) return operand;
    if (!IsBooleanLiteral(*operand, !decisive)) operands.push_back(operand);
    is_nested = is_nested || &operand->payload().kind() == &expr.payload().kind();
  }
  if (!is_nested && operands.size() == expr.children().size()) return nullptr;
  return decisive ? MakeOr(operands) : MakeAnd(operands);
}

/// The conjuncts that every operand of an OR has, and that may be tried before the others.
std::vector<ExprPtr> CommonConjuncts(const Expr& disjunction) {
  std::vector<ExprPtr> common = Conjuncts(disjunction.child(0));
  std::erase_if(common, [](const ExprPtr& conjunct) { return MayFail(*conjunct); });
  for (size_t index = 1; index < disjunction.children().size() && !common.empty(); ++index) {
    const std::vector<ExprPtr> conjuncts = Conjuncts(disjunction.child(index));
    const ExprSet present(conjuncts.begin(), conjuncts.end());
    std::erase_if(common, [&](const ExprPtr& conjunct) { return !present.contains(conjunct); });
  }
  return common;
}

/// (a AND b) OR (a AND c) becomes a AND (b OR c), which can reveal the key of a join.
ExprPtr FactorDisjunction(const Expr& expr) {
  if (!expr.Is<Or>() || !expr.deterministic()) return nullptr;
  std::vector<ExprPtr> factors = CommonConjuncts(expr);
  if (factors.empty()) return nullptr;
  const ExprSet common(factors.begin(), factors.end());
  std::vector<ExprPtr> remainders;
  for (const ExprPtr& operand : expr.children()) {
    std::vector<ExprPtr> rest = Conjuncts(operand);
    std::erase_if(rest, [&](const ExprPtr& conjunct) { return common.contains(conjunct); });
    if (rest.empty()) return MakeAnd(factors);
    remainders.push_back(MakeAnd(rest));
  }
  factors.push_back(MakeOr(remainders));
  return MakeAnd(factors);
}

ExprPtr SimplifyOr(const Expr& expr) {
  const ExprPtr simpler = SimplifyConnective(expr, true);
  const ExprPtr factored = FactorDisjunction(simpler != nullptr ? *simpler : expr);
  return factored != nullptr ? factored : simpler;
}

/// A CASE or COALESCE with only these of its operands.
ExprPtr WithBranches(const Expr& expr, std::vector<ExprPtr> kept) {
  if (kept.size() == expr.children().size()) return nullptr;
  if (kept.size() > 1) return expr.WithChildren(std::move(kept));
  return kept.front()->type() == expr.type() ? kept.front() : nullptr;
}

ExprPtr SimplifyCase(const Expr& expr) {
  std::vector<ExprPtr> kept;
  ExprPtr otherwise = expr.children().back();
  for (size_t index = 0; index + 1 < expr.children().size(); index += 2) {
    const ExprPtr& condition = expr.child(index);
    if (IsBooleanLiteral(*condition, true)) {
      otherwise = expr.child(index + 1);
      break;
    }
    if (!IsLiteral(condition)) kept.insert(kept.end(), {condition, expr.child(index + 1)});
  }
  kept.push_back(otherwise);
  return WithBranches(expr, std::move(kept));
}

ExprPtr SimplifyCoalesce(const Expr& expr) {
  std::vector<ExprPtr> kept;
  for (const ExprPtr& operand : expr.children()) {
    if (IsNullLiteral(*operand)) continue;
    kept.push_back(operand);
    if (IsLiteral(operand)) break;
  }
  return kept.empty() ? nullptr : WithBranches(expr, std::move(kept));
}

/// The same integer in a narrower type, or nullptr if `expr` is no literal that fits.
ExprPtr NarrowLiteral(const Expr& expr, const DataType& type) {
  const auto* literal = expr.As<Literal>();
  if (literal == nullptr) return nullptr;
  if (literal->value.is_null()) return MakeLiteral(Value::Null(type));
  const Int128 bound = Int128{1} << ((ByteWidth(type.physical()) * CHAR_BIT) - 1);
  const Int128 number = literal->value.AsInt128();
  return number >= -bound && number < bound ? MakeLiteral(Value::FromInteger(type, number)) : nullptr;
}

/// CAST(an_int AS BIGINT) = 5L becomes an_int = 5, and likewise for other comparisons and IN.
ExprPtr UnwrapWideningCast(const Expr& expr) {
  const size_t cast_index = IsComparison(expr) && IsLiteral(expr.child(0)) ? 1 : 0;
  if (!IsIntegerWidening(*expr.child(cast_index))) return nullptr;
  const ExprPtr& narrow = expr.child(cast_index)->child();
  std::vector<ExprPtr> operands;
  for (size_t index = 0; index < expr.children().size(); ++index) {
    operands.push_back(index == cast_index ? narrow : NarrowLiteral(*expr.child(index), narrow->type()));
    if (operands.back() == nullptr) return nullptr;
  }
  return expr.WithChildren(std::move(operands));
}

ExprPtr SimplifyNode(const ExprPtr& expr, const Settings& settings) {
  if (expr->Is<ColumnRef>()) return nullptr;
  if (ExprPtr folded = FoldConstant(expr, settings)) return folded;
  if (expr->Is<And>()) return SimplifyConnective(*expr, false);
  if (expr->Is<Or>()) return SimplifyOr(*expr);
  if (expr->Is<CaseWhen>()) return SimplifyCase(*expr);
  if (expr->Is<Coalesce>()) return SimplifyCoalesce(*expr);
  if (expr->Is<Cast>() && expr->type() == expr->child()->type()) return expr->child();
  if (IsCallTo(*expr, "not") && IsCallTo(*expr->child(), "not")) return expr->child()->child();
  if (IsComparison(*expr) || expr->Is<InList>()) return UnwrapWideningCast(*expr);
  return nullptr;
}

}  // namespace

PlanPtr SimplifyExpressions(const PlanPtr& plan, const Settings& settings) {
  const ExprRewriter simplify_node = [&](const ExprPtr& expr) { return SimplifyNode(expr, settings); };
  const ExprRewriter simplify_tree = [&](const ExprPtr& expr) { return RewriteUp(expr, simplify_node); };
  return RewriteUp(plan, [&](const PlanPtr& node) { return RewriteExprs(node, simplify_tree); });
}

}  // namespace firesteel::core
