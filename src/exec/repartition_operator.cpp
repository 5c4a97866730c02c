#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/sort_input.h"
#include "exec/spill/key_ranges.h"
#include "exec/user_partitions.h"
#include "plan/partition_nodes.h"
#include "plan/partition_settings.h"

namespace firesteel::core {
namespace {

constexpr double kLeastMergedBytes = 1U << 20U;

Placer DealInTurn(const HeldRows& rows, uint32_t count) {
  std::vector<uint32_t> starts;
  uint64_t next = 0;
  for (size_t block = 0; block < rows.block_count(); ++block) {
    const uint32_t source = rows.PartitionOf(block);
    if (block == 0 || source != rows.PartitionOf(block - 1)) next = FirstTurn(source, count);
    starts.push_back(static_cast<uint32_t>(next % count));
    next += rows.SizeOf(block).rows;
  }
  return {count, [count, starts = std::move(starts)](size_t index, const Batch& batch, uint32_t* partitions) {
            TakeTurns(starts[index], count, {partitions, batch.size()});
          }};
}

Placer MakePlacer(const Repartition& repartition, const HeldRows& rows, const SortColumns& keys,
                  const QueryContext& context) {
  if (repartition.placement == Placement::kRoundRobin) return DealInTurn(rows, repartition.count);
  if (repartition.placement == Placement::kByNumber) return PlaceByNumber(keys.indices.front(), repartition.count);
  return PlaceByRange(rows, keys, repartition.count, context);
}

/// Renumbers the partitions of `rows` so that each has about a thread's share of the bytes, within limits. Gives
/// their new count.
uint32_t MergeSmallPartitions(HeldRows& rows, uint32_t count, const QueryContext& context) {
  BudgetVector<double> bytes(count, 0);
  for (size_t block = 0; block < rows.block_count(); ++block) {
    bytes[rows.PartitionOf(block)] += static_cast<double>(rows.SizeOf(block).bytes);
  }
  const double share = std::reduce(bytes.begin(), bytes.end()) / static_cast<double>(context.threads());
  const auto advised = static_cast<double>(context.settings().Get(kAdvisoryPartitionBytes).bytes);
  const double target = std::min(advised, std::max(share, kLeastMergedBytes));

  uint32_t merged = 0;
  double merged_bytes = 0;
  for (size_t block = 0; block < rows.block_count(); ++block) {
    const double more = std::exchange(bytes[rows.PartitionOf(block)], 0);
    if (more > 0 && merged_bytes > 0 && merged_bytes + more > target) {
      ++merged;
      merged_bytes = 0;
    }
    merged_bytes += more;
    rows.MoveToPartition(block, merged);
  }
  return merged + 1;
}

Stream StartRepartition(const Plan& node, Executor& executor) {
  const Repartition& repartition = *node.As<Repartition>();
  SortInput input(node.input());
  const SortColumns keys = input.Require(repartition.keys);
  const PlanPtr& with_keys = input.ExtendedPlan();
  HeldRows rows = HoldRows(executor.Start(with_keys), SchemaOf(with_keys->output()), executor);
  const QueryContext& context = executor.context();
  const Placer placer = MakePlacer(repartition, rows, keys, context);
  HeldRows placed = Shuffle(std::move(rows), node.output().size(), placer, context);
  const uint32_t count = repartition.merges_small ? MergeSmallPartitions(placed, placer.count, context) : placer.count;
  return StreamOf(std::move(placed), count);
}

const Operator kRepartition(KindOf<Repartition>(), StartRepartition);

}  // namespace
}  // namespace firesteel::core
