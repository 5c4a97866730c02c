#include "scheduler/query/task_output.h"

#include <deque>
#include <utility>

#include "column/batch_codec.h"
#include "exec/slices.h"
#include "exec/spill/key_ranges.h"
#include "exec/spill/placers.h"
#include "exec/user_partitions.h"
#include "scheduler/block_builder.h"
#include "scheduler/query/column_layout.h"

namespace firesteel::core {
namespace {

void WriteBlock(StageTask& task, uint32_t partition, const Batch& block) {
  task.Write(partition, EncodeBatch(block), block.size());
}

/// Writes one of Exchange::filter_keys.
class KeyWriter {
 public:
  KeyWriter(StageTask& task, uint32_t partition, size_t column, const Field& field)
      : task_(task),
        partition_(partition),
        column_(column),
        blocks_({field}, [this](const Batch& keys) { task_.Write(partition_, EncodeBatch(keys), 0); }) {}

  void Add(const Batch& rows) {
    count_ += rows.size();
    if (count_ <= kMostFilterKeys) blocks_.Add(PickColumns(rows, {&column_, 1}));
  }

  void Finish() {
    blocks_.Flush();
    if (count_ > kMostFilterKeys) task_.Write(partition_, CopyToBuffer("!"), 0);
  }

 private:
  StageTask& task_;
  uint32_t partition_;
  size_t column_;
  BlockBuilder blocks_;
  uint64_t count_ = 0;
};

Placer MakePlacer(const Exchange& exchange, uint32_t partition) {
  const uint32_t count = exchange.count;
  if (exchange.kind == Exchange::Kind::kByHash) return PlaceByHash(exchange.keys, count);
  if (exchange.kind == Exchange::Kind::kByNumber) return PlaceByNumber(exchange.keys.front(), count);
  if (exchange.kind == Exchange::Kind::kByRange)
    return PlaceByBounds(exchange.bounds, {exchange.keys, exchange.directions});
  return {count,
          [count, turn = FirstTurn(partition, count)](size_t /*index*/, const Batch& rows, uint32_t* places) mutable {
            turn = TakeTurns(turn, count, {places, rows.size()});
          }};
}

/// Gives `take` the task's rows, and writes their filter keys.
void RunWithKeys(TaskExecutor& executor, const Schema& schema, const std::function<void(Batch rows)>& take) {
  const Exchange& exchange = executor.stage().exchange();
  std::deque<KeyWriter> keys;
  for (const size_t column : exchange.filter_keys) {
    keys.emplace_back(executor.task(), exchange.count + static_cast<uint32_t>(keys.size()), column, schema[column]);
  }
  executor.RunInto([&](Batch rows) {
    for (KeyWriter& writer : keys) writer.Add(rows);
    take(std::move(rows));
    return Flow::kMore;
  });
  for (KeyWriter& writer : keys) writer.Finish();
}

}  // namespace

void RunAndExchange(TaskExecutor& executor, uint32_t partition) {
  StageTask& task = executor.task();
  const Exchange& exchange = executor.stage().exchange();
  if (exchange.kind == Exchange::Kind::kToFiles) {
    const std::string receipt = WriteAttempt(*exchange.write, task.identity().attempt_id, executor.settings(),
                                             [&](const Sink& sink) { executor.RunInto(sink); });
    return task.Write(0, CopyToBuffer(receipt), 0);
  }

  const Schema schema = SchemaOf(executor.fragment()->output());
  const Schema kept(schema.begin(), schema.begin() + static_cast<ptrdiff_t>(exchange.column_count));
  if (exchange.count == 1) {
    ColumnWriter columns(task);
    BlockBuilder blocks(kept, [&](const Batch& block) {
      exchange.kind == Exchange::Kind::kByColumn ? columns.Write(block) : WriteBlock(task, 0, block);
    });
    RunWithKeys(executor, schema, [&](const Batch& rows) { blocks.Add(rows); });
    return blocks.Flush();
  }

  const Placer placer = MakePlacer(exchange, partition);
  const Room room(executor.context());
  const std::unique_ptr<Consumer> shuffler = MakeShuffler(
      kept, placer, room, [&](const Batch& block) { WriteBlock(task, block.position().partition, block); });
  RunWithKeys(executor, schema, [&](Batch rows) { shuffler->Push(std::move(rows)); });
  shuffler->Finish();
}

}  // namespace firesteel::core
