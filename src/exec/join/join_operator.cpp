#include <utility>

#include "exec/expressions.h"
#include "exec/join/probe.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

struct BuiltJoin {
  BuiltJoin(const Plan& node, Executor& executor) : shape(node), table(shape, executor) {}

  JoinShape shape;
  JoinTable table;
};

/// Those of the build rows [first, first + count) that the join gives on their own.
Batch LoneBuildRows(BuiltJoin& join, uint64_t first, size_t count) {
  const JoinShape& shape = join.shape;
  BudgetVector<uint32_t> rows;
  for (auto row = static_cast<uint32_t>(first); row < first + count; ++row) {
    if (join.table.IsMatched(row) == (shape.build.lone_rows == LoneRows::kMatched)) rows.push_back(row);
  }
  Batch lone = Batch(join.table.columns(), join.table.size()).Select(Selection(std::move(rows)));
  if (!shape.gives_pairs) return lone;
  return {shape.InOutputOrder(NullColumns(shape.probe.plan->output(), lone.size()), lone.columns()), lone.size()};
}

Stream StartJoin(const Plan& node, Executor& executor) {
  const auto join = std::make_shared<BuiltJoin>(node, executor);
  if (join->table.size() == 0 && join->shape.probe.lone_rows != LoneRows::kUnmatched) return {};

  const auto new_probe = [join, &executor](Consumer& next) {
    return MakeProbe(join->shape, join->table, executor.context(), next);
  };
  Stream stream = executor.Start(join->shape.probe.plan).Then({.new_consumer = new_probe, .dealing = DealingFor(node)});
  if (join->shape.build.lone_rows != LoneRows::kNone) {
    // A branch of its own starts only when all probing has ended.
    const auto lone_rows = [join](uint64_t first, size_t count) { return LoneBuildRows(*join, first, count); };
    stream.branches.push_back({.source = MakeRowSource(join->table.size(), 1, lone_rows)});
  }
  return stream;
}

const Operator kJoin(KindOf<Join>(), StartJoin);

}  // namespace
}  // namespace firesteel::core
