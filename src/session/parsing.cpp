#include "session/parsing.h"

#include "analyzer/constants.h"
#include "eval/evaluator.h"
#include "plan/memory_table.h"
#include "plan/plan_runner.h"
#include "plan/subqueries.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {

SqlParameters WithConstants(SqlParameters parameters, Session& session, QueryContext& context) {
  parameters.evaluate = [&session, &context](const ExprPtr& written) -> std::optional<Value> {
    if (AnyExpr(*written, &Expr::Is<UnresolvedSubquery>)) return std::nullopt;
    const ExprPtr bound = BindAlone(written, session.catalog(), context);
    return bound->foldable() ? std::optional(EvaluateConstant(bound, context.settings())) : std::nullopt;
  };
  return parameters;
}

Value EvaluateAlone(const ExprPtr& expr, const Session& session, QueryContext& context) {
  const PlanPtr select = MakePlan(UnresolvedSelect{.items = {expr}}, {MakePlan(UnresolvedTable{MakeOneRowTable()})});
  const PlanPtr plan = session.Analyze(select, context).plan;
  const std::vector<std::vector<Value>> rows = RunPlanForRows(MakePlan(Limit{.count = 2}, {plan}), context);
  if (rows.size() != 1 || rows.front().size() != 1) {
    FailAt(expr->origin(), kUnsupportedFeature, "This must be one value, not a generator or a star.");
  }
  return rows.front().front();
}

}  // namespace firesteel::core
