#include "exec/sorted_stream.h"
#include "exec/top_rows.h"
#include "plan/memory_table.h"
#include "plan/partition_nodes.h"

namespace firesteel::core {
namespace {

Stream StartSort(const Plan& node, Executor& executor) {
  const Sort& sort = *node.As<Sort>();
  if (sort.limit == 0) return Stream::Of(MakeBatchSource({}));
  SortInput input(node.input());
  SortRequest request{.keys = input.Require(sort.keys), .column_count = node.output().size()};
  if (!sort.limit) return StreamSorted(input.ExtendedPlan(), request, executor);

  request.limit = *sort.limit;
  HeldRows candidates = FindTopCandidates(input.ExtendedPlan(), request.keys, request.limit, executor);
  request.keys.indices.push_back(candidates.schema().size() - 1);
  request.keys.directions.emplace_back();
  return StreamSorted(std::move(candidates), request, executor.context());
}

Stream StartSortPartitions(const Plan& node, Executor& executor) {
  SortInput input(node.input());
  const SortRequest request{.keys = input.Require(node.As<SortPartitions>()->keys),
                            .column_count = node.output().size(),
                            .within_partitions = true};
  return StreamSorted(input.ExtendedPlan(), request, executor);
}

const Operator kSort(KindOf<Sort>(), StartSort);
const Operator kSortPartitions(KindOf<SortPartitions>(), StartSortPartitions);

}  // namespace
}  // namespace firesteel::core
