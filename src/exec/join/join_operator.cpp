#include <utility>

#include "base/memory_reclaim.h"
#include "base/threads.h"
#include "exec/expressions.h"
#include "exec/join/build_side.h"
#include "exec/join/probe.h"
#include "exec/join/spilled_join.h"
#include "plan/key_filter.h"
#include "plan/row_source.h"

namespace firesteel::core {
namespace {

/// Below this many rows, waking other threads takes longer than the work.
constexpr size_t kRowsForThreads = size_t{1} << 15U;

/// A larger filter would miss the cache as often as the table does.
constexpr size_t kMostFilterKeys = size_t{8} << 20U;

/// But even such a filter costs less than writing the rows that it drops to disk.
constexpr size_t kMostFilterKeysIfSpilled = size_t{24} << 20U;
constexpr size_t kBytesToFilterAKey = 16;

bool IsWorthFiltering(const HeldRows& build_rows) {
  const size_t rows = build_rows.size().rows;
  if (build_rows.in_memory()) return rows <= kMostFilterKeys;
  return rows <= kMostFilterKeysIfSpilled && MakeRoomFor(rows * kBytesToFilterAKey);
}

/// For the probe side, if its rows without a match are of no use.
ColumnFilters MakeKeyFilters(const JoinShape& shape, const HeldRows& build_rows, const QueryContext& context) {
  const size_t rows = build_rows.size().rows;
  if (shape.probe.lone_rows == LoneRows::kUnmatched || !IsWorthFiltering(build_rows)) return {};
  const std::vector<size_t> places = shape.build.Stored().key_places;
  ColumnFilters filters;
  for (size_t key = 0; key < places.size(); ++key) {
    const std::optional<ColumnId> column = FilterableColumn(*shape.probe.keys[key]);
    if (!column || shape.null_matches_null[key]) continue;
    if (!ReachesTableOf(static_cast<double>(rows), *shape.probe.plan, *column)) continue;
    std::vector<Vector> keys(build_rows.block_count());
    ParallelFor(build_rows.in_memory() ? 1 : context.threads(), keys.size(), [&](size_t block) {
      context.ThrowIfCancelled();
      keys[block] = build_rows.Read(block, {&places[key], 1}).column(0);
    });
    if (std::optional<KeySet> set = KeySet::Of(keys))
      filters.emplace_back(*column, Payload::Of(KeyFilter{std::move(*set)}));
  }
  return filters;
}

Stream StartJoin(const Plan& node, Executor& executor) {
  const auto shape = std::make_shared<const JoinShape>(node);
  HeldRows build_rows = HoldBuildSide(shape->build, executor);
  if (build_rows.size().rows == 0 && shape->probe.lone_rows != LoneRows::kUnmatched) return {};
  const QueryContext& context = executor.context();
  if (!build_rows.in_memory()) {
    ColumnFilters filters = MakeKeyFilters(*shape, build_rows, context);
    return StartSpilledJoin(shape, std::move(build_rows), std::move(filters), executor);
  }

  const size_t threads = build_rows.size().rows < kRowsForThreads ? 1 : context.threads();
  std::vector<Batch> batches = build_rows.ReadAll();
  ColumnFilters filters;
  std::shared_ptr<JoinTable> table;
  ParallelFor(threads, 2, [&](size_t task) {
    if (task == 0) filters = MakeKeyFilters(*shape, HeldRows(std::move(build_rows)), context);
    if (task == 1) table = std::make_shared<JoinTable>(*shape, std::move(batches), threads, context);
  });
  const auto new_probe = [shape, table, &context](Consumer& next) { return MakeProbe(*shape, *table, context, next); };
  Stream stream = executor.Start(shape->probe.plan, std::move(filters))
                      .Then({.new_consumer = new_probe, .dealing = DealingFor(node)});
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
