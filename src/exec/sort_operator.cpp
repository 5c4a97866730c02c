#include <algorithm>
#include <memory>

#include "exec/sort_input.h"
#include "exec/top_rows.h"
#include "plan/memory_table.h"

namespace firesteel::core {
namespace {

/// The batches only point into the sorted columns, so the threads that read them do the gathering.
Stream StreamOf(const SortedRows& sorted, size_t column_count) {
  std::vector<Batch> batches;
  for (size_t first = 0; first < sorted.order.size(); first += kBatchRows) {
    const size_t count = std::min(kBatchRows, sorted.order.size() - first);
    batches.emplace_back(sorted.Select(first, count, column_count), count);
  }
  return Stream::Of(MakeBatchSource(std::move(batches)));
}

Stream StartSort(const Plan& node, Executor& executor) {
  const Sort& sort = *node.As<Sort>();
  if (sort.limit == 0) return Stream::Of(MakeBatchSource({}));
  SortInput input(node.input());
  const SortColumns keys = input.Require(sort.keys);
  const SortedRows sorted =
      sort.limit ? FindTopRows(input.ExtendedPlan(), keys, *sort.limit, executor) : input.SortAll(keys, executor);
  return StreamOf(sorted, node.output().size());
}

const Operator kSortOperator{KindOf<Sort>(), StartSort};

}  // namespace
}  // namespace firesteel::core
