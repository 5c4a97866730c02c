#include "optimizer/python_calls.h"

#include <algorithm>
#include <limits>
#include <unordered_map>
#include <utility>

#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "plan/lambdas.h"
#include "plan/python_nodes.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPythonInJoin{"UNSUPPORTED_FEATURE.PYTHON_UDF_IN_ON_CLAUSE", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kPythonInLambda{"UNSUPPORTED_FEATURE.LAMBDA_FUNCTION_WITH_PYTHON_UDF", "0A000",
                                     ErrorKind::kAnalysis};

constexpr size_t kAnyLevel = std::numeric_limits<size_t>::max();

const PythonFunction& FunctionOf(const Expr& call) { return call.As<PythonCall>()->function; }

bool HoldsPython(const Plan& node) {
  bool found = false;
  ForEachExpr(node, [&](const ExprPtr& expr) { found = found || CallsPython(*expr); });
  return found;
}

/// Whether one trip to a worker can compute `expr`: it is a call, and so is every argument that needs Python.
bool TakesOneTrip(const Expr& expr) {
  if (!IsPythonValue(expr)) return false;
  const PythonFunction& outer = FunctionOf(expr);
  return std::ranges::all_of(expr.children(), [&](const ExprPtr& argument) {
    if (!IsPythonValue(*argument)) return !CallsPython(*argument);
    const PythonFunction& inner = FunctionOf(*argument);
    return !outer.IsIterator() && !inner.IsIterator() && outer.session == inner.session && TakesOneTrip(*argument);
  });
}

/// Whether `expr` reads a variable of a lambda that lies around it. `level` is that of the outermost lambda within it.
bool ReadsOuterVariable(const Expr& expr, size_t level = kAnyLevel) {
  if (const auto* variable = expr.As<LambdaVariable>()) return variable->level < level;
  if (const auto* lambda = expr.As<Lambda>()) level = std::min(level, lambda->level);
  return std::ranges::any_of(expr.children(), [&](const ExprPtr& child) { return ReadsOuterVariable(*child, level); });
}

/// The calls that can be computed next over one input.
class Round {
 public:
  explicit Round(const Plan& input) : available_(IdsOf(input.output())) {}

  bool empty() const { return projects_.empty(); }

  /// `expr`, with columns in place of those calls.
  ExprPtr Take(const ExprPtr& expr) {
    return RewriteDown(expr, [&](const ExprPtr& part) -> ExprPtr {
      if (!TakesOneTrip(*part) || !ReadsOnly(*part, available_)) return nullptr;
      if (ReadsOuterVariable(*part)) {
        FailAt(part->origin(), kPythonInLambda, "A lambda function cannot pass its variables to a Python function.");
      }
      ExprPtr& column = part->deterministic() ? by_structure_[part] : by_identity_[part];
      if (column == nullptr) {
        const PythonFunction& function = FunctionOf(*part);
        column = MakeColumnRef(ProjectFor(function).columns.emplace_back(NameExpr(function.name, part)).column);
      }
      return column;
    });
  }

  PlanPtr ComputeOver(PlanPtr input) && {
    for (PythonProject& project : projects_) input = MakePlan(std::move(project), {input});
    return input;
  }

 private:
  PythonProject& ProjectFor(const PythonFunction& function) {
    const auto shared = std::ranges::find_if(projects_, [&](const PythonProject& project) {
      const PythonFunction& other = FunctionOf(*project.columns.front().expr);
      return !function.IsIterator() && !other.IsIterator() && function.session == other.session;
    });
    return shared != projects_.end() ? *shared : projects_.emplace_back();
  }

  ColumnSet available_;
  std::vector<PythonProject> projects_;
  ExprMap<ExprPtr> by_structure_;
  std::unordered_map<ExprPtr, ExprPtr> by_identity_;
};

/// `node`, with each call that reads one input alone computed below it.
PlanPtr ComputeBelow(PlanPtr node) {
  for (size_t side = 0; side < node->inputs().size();) {
    Round round(*node->input(side));
    node = RewriteExprs(node, [&](const ExprPtr& expr) { return round.Take(expr); });
    if (round.empty()) {
      ++side;
      continue;
    }
    Inputs inputs = node->inputs();
    inputs[side] = std::move(round).ComputeOver(inputs[side]);
    node = node->WithInputs(std::move(inputs));
  }
  return node;
}

/// Python sees only the rows that pass the earlier conjuncts, and those later ones that cannot fail.
PlanPtr FilterInSteps(std::vector<ExprPtr> conjuncts, PlanPtr input) {
  const auto first_random = std::ranges::find(conjuncts, false, &Expr::deterministic);
  const auto first_python = std::ranges::find_if(conjuncts, [](const ExprPtr& part) { return CallsPython(*part); });
  if (first_python < first_random) {
    std::stable_partition(first_python, first_random, [](const ExprPtr& part) { return !MayFail(*part); });
  }
  for (auto first = conjuncts.begin(); first != conjuncts.end();) {
    const auto last = std::find_if(first + 1, conjuncts.end(), [](const ExprPtr& part) { return CallsPython(*part); });
    input = ComputeBelow(FilterBy({first, last}, input));
    first = last;
  }
  return input;
}

PlanPtr ExtractFromInnerJoin(const PlanPtr& written) {
  // Without a key there are more pairs than rows. With one, Python should see only the rows that match.
  const PlanPtr node = HasJoinKey(*written) ? written : ComputeBelow(written);
  const ColumnSet left = IdsOf(node->input(0)->output());
  const ColumnSet right = IdsOf(node->input(1)->output());
  Join join = *node->As<Join>();
  std::vector<ExprPtr> kept;
  std::vector<ExprPtr> above;
  for (const ExprPtr& conjunct : Conjuncts(join.condition)) {
    const bool must_wait = CallsPython(*conjunct) || (!above.empty() && MayFail(*conjunct));
    (must_wait && !IsJoinKey(*conjunct, left, right) ? above : kept).push_back(conjunct);
  }
  join.condition = kept.empty() ? nullptr : MakeAnd(kept);
  return FilterInSteps(std::move(above), ComputeBelow(MakePlan(std::move(join), node->inputs(), node->origin())));
}

PlanPtr ExtractFromJoin(const PlanPtr& node) {
  if (node->As<Join>()->type == JoinType::kInner) return ExtractFromInnerJoin(node);
  PlanPtr join = ComputeBelow(node);
  if (HoldsPython(*join)) {
    Fail(kPythonInJoin,
         "Only the condition of an inner join can pass columns of both sides to one Python function. Use an inner "
         "join, or move the call to a filter.");
  }
  return join;
}

PlanPtr ExtractValues(const PlanPtr& node) {
  if (!HoldsPython(*node)) return node;
  if (const auto* filter = node->As<Filter>()) return FilterInSteps(Conjuncts(filter->predicate), node->input());
  return node->Is<Join>() ? ExtractFromJoin(node) : ComputeBelow(node);
}

bool IsPythonWindowCall(const WindowCall& call) {
  return call.arguments.size() == 1 && call.arguments.front()->Is<PythonCall>() &&
         !IsPythonValue(*call.arguments.front());
}

PlanPtr SplitWindow(const PlanPtr& node) {
  const auto* window = node->As<Window>();
  if (window == nullptr || std::ranges::none_of(window->calls, IsPythonWindowCall)) return node;
  Window native = *window;
  PythonWindow python{*window};
  std::erase_if(native.calls, IsPythonWindowCall);
  std::erase_if(python.window.calls, std::not_fn(IsPythonWindowCall));
  const PlanPtr below = native.calls.empty() ? node->input() : MakePlan(std::move(native), node->inputs());
  return MakePlan(std::move(python), {below}, node->origin());
}

}  // namespace

bool CallsPython(const Expr& expr) { return AnyExpr(expr, IsPythonValue); }

PlanPtr ExtractPythonCalls(const PlanPtr& plan) {
  return RewriteUp(plan, [](const PlanPtr& node) -> PlanPtr {
    const PlanPtr extracted = SplitWindow(ExtractValues(node));
    return extracted == node ? nullptr : KeepColumns(node->output(), extracted);
  });
}

}  // namespace firesteel::core
