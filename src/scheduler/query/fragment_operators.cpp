// The operators of plan/fragment_nodes.h.
#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "column/batch_codec.h"
#include "exec/expressions.h"
#include "exec/join/build_side.h"
#include "exec/join/probe.h"
#include "exec/morsel_tasks.h"
#include "exec/slices.h"
#include "exec/spill/held_rows.h"
#include "exec/whole_partitions.h"
#include "optimizer/plan_helpers.h"
#include "plan/key_filter.h"
#include "scheduler/query/task_executor.h"
#include "scheduler/query/task_output.h"

namespace firesteel::core {
namespace {

TaskExecutor& OfTask(Executor& executor) {
  return static_cast<TaskExecutor&>(executor);
}  // NOLINT(*-static-cast-downcast)

Batch Decode(const Schema& schema, const OutputBlock& block) {
  return DecodeBatch(schema, {block.bytes.data(), block.bytes.size()});
}

// Tables

/// Nothing if no filter can be made.
std::optional<Payload> MakeKeyFilter(const KeysOfStage& keys, TaskExecutor& executor) {
  const Schema schema{{.type = keys.type}};
  std::vector<Vector> parts;
  const Flow flow = executor.task().Read(executor.stage().InputOf(keys.stage), {}, IndexRange::Only(keys.partition),
                                         [&](const OutputBlock& block) {
                                           if (IsTooManyKeys(block.bytes)) return Flow::kEnough;
                                           parts.push_back(Decode(schema, block).column(0));
                                           return Flow::kMore;
                                         });
  std::optional<KeySet> set = flow == Flow::kMore ? KeySet::Of(parts) : std::nullopt;
  return set ? std::optional(Payload::Of(KeyFilter{std::move(*set)})) : std::nullopt;
}

Stream StartReadTable(const Plan& node, Executor& base) {
  TaskExecutor& executor = OfTask(base);
  const ReadTable& read = *node.As<ReadTable>();
  ColumnFilters filters;
  for (const WantedKeys& wanted : read.wanted) {
    const auto filter = executor.stage().Shared<std::optional<Payload>>(
        {wanted.keys.stage, wanted.keys.partition}, executor.context(),
        [&] { return std::make_shared<std::optional<Payload>>(MakeKeyFilter(wanted.keys, executor)); });
    if (filter->has_value()) filters.push_back({wanted.column, **filter});
  }
  Scan scan{.table = executor.FillingOf(read.hole).table, .columns = read.columns, .ordinals = read.ordinals};
  if (scan.table->schema().size() == scan.ordinals.size()) std::ranges::iota(scan.ordinals, size_t{0});
  return executor.Start(executor.Keep(FilterBy(read.conjuncts, MakePlan(std::move(scan)))), std::move(filters));
}

// Earlier stages

Flow ReadByRow(const ReadStage& read, const StageRange& range, TaskExecutor& executor, const BatchCallback& emit) {
  return executor.task().Read(executor.stage().InputOf(range.stage), range.tasks, range.partitions,
                              [&](const OutputBlock& block) {
                                return EmitSlices(PickColumns(Decode(read.stored, block), read.ordinals), emit);
                              });
}

Flow ReadByColumn(const ReadStage& read, const StageRange& range, TaskExecutor& executor, const BatchCallback& emit) {
  const auto blocks_of = [&](size_t partition) {
    std::vector<Buffer> blocks;
    executor.task().Read(executor.stage().InputOf(range.stage), range.tasks,
                         IndexRange::Only(static_cast<uint32_t>(partition)), [&](OutputBlock block) {
                           blocks.push_back(std::move(block.bytes));
                           return Flow::kMore;
                         });
    return blocks;
  };
  const std::vector<Buffer> sizes = blocks_of(read.stored.size());
  std::vector<std::vector<Buffer>> encoded;
  for (const size_t ordinal : read.ordinals) encoded.push_back(blocks_of(ordinal));

  for (size_t block = 0; block < sizes.size(); ++block) {
    const size_t rows = *sizes[block].data<uint64_t>();
    std::vector<Vector> columns;
    for (size_t i = 0; i < encoded.size(); ++i) {
      columns.push_back(
          DecodeVector(read.stored[read.ordinals[i]].type, rows, std::exchange(encoded[i].at(block), {})));
    }
    if (EmitSlices({std::move(columns), rows}, emit) == Flow::kEnough) return Flow::kEnough;
  }
  return Flow::kMore;
}

Stream StartReadStage(const Plan& node, Executor& base) {
  TaskExecutor& executor = OfTask(base);
  const ReadStage& read = *node.As<ReadStage>();
  std::vector<MorselTask> tasks;
  for (const StageRange& range : executor.FillingOf(read.hole).ranges) {
    tasks.push_back({.read = [&read, &range, &executor](const BatchCallback& emit) {
      (read.is_by_column ? ReadByColumn : ReadByRow)(read, range, executor, emit);
    }});
  }
  return StreamOfTasks(std::move(tasks));
}

// Other fragments

class FragmentSource final : public WholePartitionSource {
 public:
  FragmentSource(const Filling& filling, TaskExecutor& executor) : filling_(filling), executor_(executor) {}

  size_t MorselCount() const override { return 1; }
  uint32_t PartitionCount() const override { return filling_.partition + 1; }
  uint32_t PartitionOf(size_t /*morsel*/) const override { return filling_.partition; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(const FragmentSource& source) : source_(source) {}

    void Read(size_t /*morsel*/, const BatchCallback& emit) override {
      for (const FragmentRun& run : source_.filling_.runs) {
        if (TaskExecutor(source_.executor_.stage(), source_.executor_.task(), run).RunInto(emit) == Flow::kEnough)
          return;
      }
    }

   private:
    const FragmentSource& source_;
  };

  const Filling& filling_;
  TaskExecutor& executor_;
};

Stream StartReadFragments(const Plan& node, Executor& base) {
  TaskExecutor& executor = OfTask(base);
  return Stream::Of(std::make_shared<FragmentSource>(executor.FillingOf(node.As<ReadFragments>()->hole), executor));
}

// Broadcasts

struct SharedBuildSide {
  explicit SharedBuildSide(const Plan& join) : shape(join) {}

  JoinShape shape;
  std::optional<JoinTable> table;  ///< Unless the rows do not fit in memory.
};

std::shared_ptr<SharedBuildSide> Build(const Plan& join, Executor& executor) {
  auto side = std::make_shared<SharedBuildSide>(join);
  HeldRows rows = HoldBuildSide(side->shape.build, executor);
  if (rows.in_memory() && rows.size().rows > 0) {
    std::vector<Batch> batches = HeldRows(std::move(rows)).ReadAll();
    side->table.emplace(side->shape, std::move(batches), 1, executor.context());
  }
  return side;
}

Stream StartBroadcastJoin(const Plan& node, Executor& executor) {
  const Plan& join = *node.input();
  const auto side = OfTask(executor).stage().Shared<SharedBuildSide>(
      {node.As<BroadcastJoin>()->stage, 0}, executor.context(), [&] { return Build(join, executor); });
  if (!side->table) return executor.Start(node.input());
  const auto new_probe = [side, &executor](Consumer& next) {
    return MakeProbe(side->shape, *side->table, executor.context(), next);
  };
  return executor.Start(side->shape.probe.plan).Then({.new_consumer = new_probe, .dealing = DealingFor(join)});
}

Stream StartInput(const Plan& node, Executor& executor) { return executor.Start(node.input()); }

const Operator kReadTable(KindOf<ReadTable>(), StartReadTable);
const Operator kReadStage(KindOf<ReadStage>(), StartReadStage);
const Operator kReadFragments(KindOf<ReadFragments>(), StartReadFragments);
const Operator kBroadcastJoin(KindOf<BroadcastJoin>(), StartBroadcastJoin);
const Operator kBroadcastHint(KindOf<BroadcastHint>(), StartInput);

}  // namespace
}  // namespace firesteel::core
