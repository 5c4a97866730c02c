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
#include "scheduler/query/column_layout.h"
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

constexpr ErrorClass kRowsChanged{"STAGE_ROWS_CHANGED", "58030"};

Flow ReadRange(const ReadStage& read, const StageRange& range, TaskExecutor& executor, const BatchCallback& emit) {
  const uint32_t input = executor.stage().InputOf(range.stage);
  if (read.is_by_column)
    return ReadColumns(executor.task(), {input, range.tasks.begin}, read.stored, read.ordinals, emit);
  return executor.task().Read(input, range.tasks, range.partitions, [&](const OutputBlock& block) {
    return EmitSlices(PickColumns(Decode(read.stored, block), read.ordinals), emit);
  });
}

Stream StartReadStage(const Plan& node, Executor& base) {
  TaskExecutor& executor = OfTask(base);
  const auto read_all = [&read = *node.As<ReadStage>(), &executor](const BatchCallback& emit) {
    const Filling& filling = executor.FillingOf(read.hole);
    uint64_t rows = 0;
    const BatchCallback count = [&](Batch batch) {
      rows += batch.size();
      return emit(std::move(batch));
    };
    for (const StageRange& range : filling.ranges) {
      if (ReadRange(read, range, executor, count) == Flow::kEnough) return;
    }
    if (rows < filling.least_rows) {
      Fail(kRowsChanged, "The rows below a limit were lost, and were fewer when computed again. Run the query again.");
    }
  };
  return StreamOfTasks({{.read = read_all}});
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
