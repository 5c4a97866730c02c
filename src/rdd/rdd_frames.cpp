#include "rdd/rdd_frames.h"

#include <algorithm>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/threads.h"
#include "exec/branch_runner.h"
#include "exec/diverted_updates.h"
#include "exec/partitions.h"
#include "plan/plan_nodes.h"
#include "plan/python_nodes.h"
#include "rdd/rdd_table.h"
#include "scheduler/materialize.h"
#include "scheduler/prepare.h"
#include "scheduler/query/staged_table.h"
#include "scheduler/rdd_stages.h"

namespace firesteel::core {
namespace {

/// Whether any one partition can be computed without the others.
bool WorksRowByRow(const Plan& plan) {
  const bool is_narrow = plan.Is<Scan>() || plan.Is<Project>() || plan.Is<Filter>() || plan.Is<Generate>() ||
                         plan.Is<Union>() || plan.Is<PythonProject>();
  return is_narrow && std::ranges::all_of(plan.inputs(), [](const PlanPtr& input) { return WorksRowByRow(*input); });
}

/// The morsels of one partition of a source, read for a job that may be cancelled.
class OnePartition final : public Source {
 public:
  OnePartition(std::shared_ptr<Source> source, uint32_t partition, const QueryContext& job)
      : source_(std::move(source)), job_(job), begin_(FirstMorselOf(partition)), end_(FirstMorselOf(partition + 1)) {}

  size_t begin() const { return begin_; }
  size_t MorselCount() const override { return end_ - begin_; }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(const OnePartition& part) : part_(part), reader_(part.source_->NewReader()) {}

    void Read(size_t morsel, const BatchCallback& emit) override {
      reader_->Read(part_.begin_ + morsel, [&](Batch batch) {
        part_.job_.ThrowIfCancelled();
        return emit(std::move(batch));
      });
    }

   private:
    const OnePartition& part_;
    std::unique_ptr<MorselReader> reader_;
  };

  size_t FirstMorselOf(uint32_t partition) const {
    const auto morsels = std::views::iota(size_t{0}, source_->MorselCount());
    const auto is_before = [&](size_t morsel) { return source_->PartitionOf(morsel) < partition; };
    return static_cast<size_t>(std::ranges::partition_point(morsels, is_before) - morsels.begin());
  }

  std::shared_ptr<Source> source_;
  const QueryContext& job_;
  size_t begin_;
  size_t end_;
};

class CallbackConsumer final : public Consumer {
 public:
  explicit CallbackConsumer(const BatchCallback& emit) : emit_(emit) {}
  Flow Push(Batch batch) override { return emit_(std::move(batch)); }

 private:
  const BatchCallback& emit_;
};

/// A plan that works row by row, or else the rows that it gave.
struct FrameRows {
  PlanPtr plan;
  BlockSet::Lease kept;
  Schema schema;

  Stream Start(Executor& executor) const {
    if (plan != nullptr) return executor.Start(plan);
    std::vector<size_t> ordinals(schema.size());
    std::ranges::iota(ordinals, size_t{0});
    return Stream::Of(MakeBlockSource({kept}, ordinals, executor.context()));
  }
};

/// Runs one partition of a stream, which is started anew for each task.
class StreamRecipe final : public Recipe {
 public:
  StreamRecipe(FrameRows rows, std::vector<RddPtr> inputs, RowFormat::Encode encode, Settings settings)
      : Recipe(std::move(inputs)), rows_(std::move(rows)), encode_(encode), settings_(std::move(settings)) {}

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    FrameRows own = rows_;
    if (!inputs().empty()) own.plan = WithinAttempt(own.plan, attempt);
    QueryContext context(settings_);
    const DivertedUpdates from_udfs(context, [&](int64_t /*session*/, std::string updates) {
      attempt.Update(/*accumulator=*/0, std::move(updates));
    });
    Executor executor(context);
    Stream stream = own.Start(executor);

    Position first{.partition = partition};
    auto branch = stream.branches.begin();
    for (; partition >= branch->source->PartitionCount(); ++branch) {
      partition -= branch->source->PartitionCount();
      first.morsel += branch->source->MorselCount();
    }
    const auto part = std::make_shared<OnePartition>(branch->source, partition, attempt.context());
    first.morsel += part->begin();
    branch->source = part;

    const BatchCallback encode = [&](const Batch& rows) { return emit({encode_(rows, rows_.schema)}); };
    const Sink sink{.new_consumer = [&] { return std::make_unique<CallbackConsumer>(encode); },
                    .dealing = Dealing::kPartitions};
    return RunBranch(*branch, first, sink, nullptr, context);
  }

 private:
  FrameRows rows_;
  RowFormat::Encode encode_;
  Settings settings_;
};

}  // namespace

RddPtr MakePlanRdd(JobScheduler& scheduler, const PlanPtr& analyzed, const RowFormat& format, const JobLabels& labels,
                   QueryContext& context) {
  FrameRows rows{.schema = SchemaOf(analyzed->output())};
  if (const std::shared_ptr<Cluster> cluster = FindCluster(context.settings())) {
    StagePtr stage;
    const auto divide = [&] { stage = PlanToStage(PreparePlan(analyzed, context), *cluster, context); };
    scheduler.RunCancellably(labels, context, [&] { RunOnDeepStack(divide); });
    return format.FromBatches(std::make_shared<RddNode>("DataFrame", stage->task_count(), MakeStagedRecipe(stage)),
                              rows.schema);
  }
  std::vector<RddPtr> inputs;
  uint32_t partitions = 0;
  const auto prepare = [&] {
    const PlanPtr prepared = PreparePlan(analyzed, context);
    if (WorksRowByRow(*prepared)) {
      rows.plan = prepared;
      FindScannedRdds(*prepared, scheduler, inputs);
    } else {
      rows.kept = Materialize(prepared, rows.schema, {}, std::make_shared<ScratchFile>(context.settings()), context);
    }
    Executor executor(context);
    partitions = PartitionCount(rows.Start(executor));
  };
  scheduler.RunCancellably(labels, context, [&] { RunOnDeepStack(prepare); });
  return std::make_shared<RddNode>(
      "DataFrame", partitions,
      std::make_shared<StreamRecipe>(std::move(rows), std::move(inputs), format.encode, context.settings()));
}

}  // namespace firesteel::core
