#include "exec/recursion_operator.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "column/concatenate.h"
#include "eval/evaluator.h"
#include "exec/shared_batches.h"
#include "functions/registry.h"
#include "plan/expr_nodes.h"
#include "plan/recursion.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kTooManyLevels{"RECURSION_LEVEL_LIMIT_EXCEEDED", "42836", ErrorKind::kRuntime};
constexpr ErrorClass kTooManyRows{"RECURSION_ROW_LIMIT_EXCEEDED", "42836", ErrorKind::kRuntime};

// -1 lifts either.
const Setting<int64_t> kLevelLimit{"spark.sql.cteRecursionLevelLimit", "100"};
const Setting<int64_t> kRowLimit{"spark.sql.cteRecursionRowLimit", "1000000"};

bool Exceeds(int64_t count, int64_t limit) { return limit >= 0 && count > limit; }

/// Each level draws other random numbers: as in Spark, it adds to the seed, which is the last argument.
PlanPtr WithShiftedSeeds(const PlanPtr& step, int64_t shift, const Settings& settings) {
  const ExprRewriter shift_seed = [&](const ExprPtr& expr) -> ExprPtr {
    const auto* call = expr->As<Call>();
    if (call == nullptr || GetFunction<ScalarFunction>(call->function).deterministic) return nullptr;
    std::vector<ExprPtr> arguments = expr->children();
    if (arguments.empty() || !arguments.back()->foldable() || !arguments.back()->type().IsIntegral()) return nullptr;
    const Value seed = EvaluateConstant(arguments.back(), settings);
    arguments.back() = MakeLiteral(Value::Long(static_cast<int64_t>((seed.is_null() ? 0 : seed.AsInt128()) + shift)));
    return expr->WithChildren(std::move(arguments));
  };
  return RewriteUp(step, [&](const PlanPtr& node) {
    return RewriteExprs(
        node, [&](const ExprPtr& expr) { return expr->deterministic() ? nullptr : RewriteUp(expr, shift_seed); });
  });
}

/// Gives the next level full batches.
HeldRows StoreLevel(Stream stream, const Schema& schema, Executor& executor) {
  RowStore level(schema, executor.context());
  std::vector<Batch> waiting;
  size_t waiting_rows = 0;
  executor.RunInOrder(std::move(stream), [&](Batch batch) {
    waiting_rows += batch.size();
    waiting.push_back(std::move(batch));
    if (waiting_rows >= kBatchRows) {
      level.Add(ConcatenateBatches(schema, std::exchange(waiting, {})));
      waiting_rows = 0;
    }
    return Flow::kMore;
  });
  level.Add(ConcatenateBatches(schema, waiting));
  return level.Finish();
}

Stream StartRecursion(const Plan& node, Executor& executor) {
  const Recursion& recursion = *node.As<Recursion>();
  const Schema schema = SchemaOf(recursion.columns);
  SharedBatches latest{StoreLevel(executor.Start(node.input(0)), schema, executor), std::vector<size_t>(schema.size())};
  std::iota(latest.ordinals.begin(), latest.ordinals.end(), size_t{0});

  RowStore all(schema, executor.context());
  const auto keep_latest = [&] {
    for (size_t block = 0; block < latest.rows.block_count(); ++block) all.Add(latest.rows.Read(block));
    return latest.rows.size().rows;
  };
  RunLevels(node, keep_latest(), executor.settings(), [&](const PlanPtr& step) {
    latest.rows = StoreLevel(StartSharing(step, recursion.id, latest, executor), schema, executor);
    return keep_latest();
  });
  return StreamOf(all.Finish(), 1);
}

const Operator kRecursion(KindOf<Recursion>(), StartRecursion);

}  // namespace

void RunLevels(const Plan& node, uint64_t first_rows, const Settings& settings, const RunLevel& run_level) {
  const Recursion& recursion = *node.As<Recursion>();
  const int64_t level_limit = recursion.max_levels.value_or(settings.Get(kLevelLimit));
  const int64_t row_limit = recursion.enough_rows.has_value() ? -1 : settings.Get(kRowLimit);
  int64_t rows = 0;
  uint64_t latest_rows = first_rows;
  for (int64_t level = 1; latest_rows > 0; ++level) {
    rows += static_cast<int64_t>(latest_rows);
    if (recursion.enough_rows.has_value() && rows >= *recursion.enough_rows) break;
    if (Exceeds(level, level_limit)) {
      FailAt(node.origin(), kTooManyLevels, "The recursion has not ended after {} levels. If it does end, raise {}.",
             level_limit, recursion.max_levels.has_value() ? "MAX RECURSION LEVEL" : kLevelLimit.key());
    }
    if (Exceeds(rows, row_limit)) {
      FailAt(node.origin(), kTooManyRows, "The recursion has given more than {} rows. If it does end, raise {}.",
             row_limit, kRowLimit.key());
    }
    latest_rows = run_level(WithShiftedSeeds(node.input(1), level - 1, settings));
  }
}

}  // namespace firesteel::core
