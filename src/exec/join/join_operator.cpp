#include <utility>

#include "exec/expressions.h"
#include "exec/join/probe.h"
#include "exec/join/spilled_join.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

HeldRows StoreBuildSide(const JoinShape::Side& build, Executor& executor) {
  const std::vector<ExprPtr> exprs = build.Stored().exprs;
  Schema schema;
  for (const ExprPtr& expr : exprs) schema.push_back({.type = expr->type()});
  return HoldRows(executor.Start(build.plan).Then(Projection(exprs, build.plan->output(), executor.settings())),
                  std::move(schema), executor);
}

Stream StartJoin(const Plan& node, Executor& executor) {
  const auto shape = std::make_shared<const JoinShape>(node);
  HeldRows build_rows = StoreBuildSide(shape->build, executor);
  if (build_rows.size().rows == 0 && shape->probe.lone_rows != LoneRows::kUnmatched) return {};
  if (!build_rows.in_memory()) return StartSpilledJoin(shape, std::move(build_rows), executor);

  const QueryContext& context = executor.context();
  std::vector<Batch> batches = HeldRows(std::move(build_rows)).ReadAll();
  const auto table = std::make_shared<JoinTable>(*shape, std::move(batches), context.threads(), context);
  const auto new_probe = [shape, table, &context](Consumer& next) { return MakeProbe(*shape, *table, context, next); };
  Stream stream = executor.Start(shape->probe.plan).Then({.new_consumer = new_probe, .dealing = DealingFor(node)});
  if (shape->build.lone_rows != LoneRows::kNone) {
    // A branch of its own starts only when all probing has ended.
    const auto lone_rows = [shape, table](uint64_t first, size_t count) {
      return LoneBuildRows(*shape, *table, first, count);
    };
    stream.branches.push_back({.source = MakeRowSource(table->size(), 1, lone_rows)});
  }
  return stream;
}

const Operator kJoin(KindOf<Join>(), StartJoin);

}  // namespace
}  // namespace firesteel::core
