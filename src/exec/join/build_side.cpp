#include "exec/join/build_side.h"

#include <utility>

#include "exec/expressions.h"

namespace firesteel::core {

HeldRows HoldBuildSide(const JoinShape::Side& build, Executor& executor) {
  const std::vector<ExprPtr> exprs = build.Stored().exprs;
  Schema schema;
  for (const ExprPtr& expr : exprs) schema.push_back({.type = expr->type()});
  return HoldRows(executor.Start(build.plan).Then(Projection(exprs, build.plan->output(), executor.settings())),
                  std::move(schema), executor);
}

}  // namespace firesteel::core
