#include "exec/shared_batches.h"

#include <algorithm>
#include <utility>

#include "plan/memory_table.h"
#include "plan/shared_rows.h"

namespace firesteel::core {
namespace {

Stream StartShareRows(const Plan& node, Executor& executor) {
  const ShareRows& share = *node.As<ShareRows>();
  const SharedBatches rows{executor.Collect(executor.Start(node.input(0))), share.ordinals};
  return StartSharing(node.input(1), share.id, rows, executor);
}

Stream StartReadShared(const Plan& node, Executor& executor) {
  const ReadShared& read = *node.As<ReadShared>();
  const SharedBatches* rows = executor.shared_rows(read.id);
  Check(rows != nullptr, "shared rows are read below the node that shares them");
  std::vector<Batch> batches;
  for (const Batch& batch : rows->batches) {
    std::vector<Vector> columns;
    for (const size_t ordinal : read.ordinals) {
      columns.push_back(batch.column(std::ranges::lower_bound(rows->ordinals, ordinal) - rows->ordinals.begin()));
    }
    batches.emplace_back(std::move(columns), batch.size());
  }
  return Stream::Of(MakeBatchSource(std::move(batches)));
}

const Operator kShareRows(KindOf<ShareRows>(), StartShareRows);
const Operator kReadShared(KindOf<ReadShared>(), StartReadShared);

}  // namespace

Stream StartSharing(const PlanPtr& plan, int64_t id, const SharedBatches& rows, Executor& executor) {
  const SharedBatches* before = std::exchange(executor.shared_rows(id), &rows);
  Stream stream = executor.Start(plan);
  executor.shared_rows(id) = before;
  return stream;
}

}  // namespace firesteel::core
