#include <algorithm>
#include <numeric>
#include <utility>

#include "column/concatenate.h"
#include "eval/evaluator.h"
#include "exec/shared_batches.h"
#include "functions/registry.h"
#include "plan/expr_nodes.h"
#include "plan/memory_table.h"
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

Stream StartRecursion(const Plan& node, Executor& executor) {
  const Recursion& recursion = *node.As<Recursion>();
  const int64_t level_limit = recursion.max_levels.value_or(executor.settings().Get(kLevelLimit));
  const int64_t row_limit = recursion.enough_rows.has_value() ? -1 : executor.settings().Get(kRowLimit);
  SharedBatches latest{executor.Collect(executor.Start(node.input(0))), std::vector<size_t>(recursion.columns.size())};
  std::iota(latest.ordinals.begin(), latest.ordinals.end(), size_t{0});

  std::vector<Batch> all;
  int64_t rows = 0;
  for (int64_t level = 1; !latest.batches.empty(); ++level) {
    // A copy keeps no join table of this level alive, and the next level gets full batches.
    const Batch copy = ConcatenateBatches(SchemaOf(recursion.columns), std::exchange(latest.batches, {}));
    for (size_t first = 0; first < copy.size(); first += kBatchRows) {
      latest.batches.push_back(copy.Slice(first, std::min(kBatchRows, copy.size() - first)));
    }
    all.insert(all.end(), latest.batches.begin(), latest.batches.end());
    rows += static_cast<int64_t>(copy.size());
    if (recursion.enough_rows.has_value() && rows >= *recursion.enough_rows) break;
    if (Exceeds(level, level_limit)) {
      FailAt(node.origin(), kTooManyLevels, "The recursion has not ended after {} levels. If it does end, raise {}.",
             level_limit, recursion.max_levels.has_value() ? "MAX RECURSION LEVEL" : kLevelLimit.key());
    }
    if (Exceeds(rows, row_limit)) {
      FailAt(node.origin(), kTooManyRows, "The recursion has given more than {} rows. If it does end, raise {}.",
             row_limit, kRowLimit.key());
    }
    const PlanPtr step = WithShiftedSeeds(node.input(1), level - 1, executor.settings());
    latest.batches = executor.Collect(StartSharing(step, recursion.id, latest, executor));
  }
  return Stream::Of(MakeBatchSource(std::move(all)));
}

const Operator kRecursion(KindOf<Recursion>(), StartRecursion);

}  // namespace
}  // namespace firesteel::core
