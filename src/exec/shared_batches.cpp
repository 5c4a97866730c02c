#include "exec/shared_batches.h"

#include <algorithm>
#include <utility>

#include "exec/morsel_tasks.h"
#include "exec/slices.h"
#include "plan/shared_rows.h"

namespace firesteel::core {
namespace {

Stream StartShareRows(const Plan& node, Executor& executor) {
  const ShareRows& share = *node.As<ShareRows>();
  const PlanPtr& shared = node.input(0);
  const SharedBatches rows{HoldRows(executor.Start(shared), SchemaOf(shared->output()), executor), share.ordinals};
  return StartSharing(node.input(1), share.id, rows, executor);
}

Stream StartReadShared(const Plan& node, Executor& executor) {
  const ReadShared& read = *node.As<ReadShared>();
  const SharedBatches* shared = executor.shared_rows(read.id);
  Check(shared != nullptr, "shared rows are read below the node that shares them");
  std::vector<size_t> places;
  for (const size_t ordinal : read.ordinals) {
    places.push_back(std::ranges::lower_bound(shared->ordinals, ordinal) - shared->ordinals.begin());
  }
  const auto new_consumer = [places](Consumer& next) {
    return std::make_unique<CallbackConsumer>(
        [&places, &next](const Batch& batch) { return next.Push(PickColumns(batch, places)); });
  };
  HeldRows rows = shared->rows;
  rows.MoveToOnePartition();
  return StreamOf(std::move(rows), 1).Then({.new_consumer = new_consumer});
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
