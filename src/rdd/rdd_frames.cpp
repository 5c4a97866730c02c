#include "rdd/rdd_frames.h"

#include <algorithm>
#include <exception>
#include <numeric>
#include <ranges>
#include <utility>

#include "base/threads.h"
#include "exec/branch_runner.h"
#include "exec/partitions.h"
#include "plan/plan_nodes.h"
#include "plan/python_nodes.h"
#include "scheduler/job.h"
#include "scheduler/materialize.h"
#include "scheduler/prepare.h"
#include "scheduler/resident_table.h"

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

/// Runs one partition of a stream, which `start` makes anew for each task.
class StreamRecipe final : public Recipe {
 public:
  using Start = std::function<Stream(Executor& executor)>;

  StreamRecipe(Start start, Schema schema, EncodeRows encode, Settings settings)
      : start_(std::move(start)), schema_(std::move(schema)), encode_(encode), settings_(std::move(settings)) {}

  Flow Compute(uint32_t partition, Attempt& attempt, const BlockCallback& emit) const override {
    QueryContext context(settings_);
    Executor executor(context);
    Stream stream = start_(executor);

    Position first{.partition = partition};
    auto branch = stream.branches.begin();
    for (; partition >= branch->source->PartitionCount(); ++branch) {
      partition -= branch->source->PartitionCount();
      first.morsel += branch->source->MorselCount();
    }
    const auto part = std::make_shared<OnePartition>(branch->source, partition, attempt.context());
    first.morsel += part->begin();
    branch->source = part;

    const BatchCallback encode = [&](const Batch& rows) { return emit({encode_(rows, schema_)}); };
    const Sink sink{.new_consumer = [&] { return std::make_unique<CallbackConsumer>(encode); },
                    .dealing = Dealing::kPartitions};
    return RunBranch(*branch, first, sink, nullptr, context);
  }

 private:
  Start start_;
  Schema schema_;
  EncodeRows encode_;
  Settings settings_;
};

StreamRecipe::Start StartOf(const PlanPtr& prepared, const Schema& schema, QueryContext& context) {
  if (WorksRowByRow(*prepared)) return [prepared](Executor& executor) { return executor.Start(prepared); };
  std::vector<size_t> ordinals(schema.size());
  std::ranges::iota(ordinals, size_t{0});
  return [rows = Materialize(prepared, schema, {}, std::make_shared<ScratchFile>(context.settings()), context),
          ordinals](Executor& executor) { return Stream::Of(MakeBlockSource({rows}, ordinals, executor.context())); };
}

struct RddRows {
  std::shared_ptr<JobScheduler> scheduler;
  RddPtr rdd;
  Schema schema;
  DecodeRows decode;
};

/// A morsel is a task. The job starts when the first is read.
class RddSource final : public Source {
 public:
  RddSource(RddRows rows, std::span<const size_t> ordinals, QueryContext& context)
      : rows_(std::move(rows)), ordinals_(ordinals.begin(), ordinals.end()), context_(context) {}

  size_t MorselCount() const override { return rows_.rdd->partitions(); }
  uint32_t PartitionCount() const override { return std::max(rows_.rdd->partitions(), 1U); }
  uint32_t PartitionOf(size_t morsel) const override { return static_cast<uint32_t>(morsel); }
  std::unique_ptr<MorselReader> NewReader() override { return std::make_unique<Reader>(*this); }

 private:
  class Reader final : public MorselReader {
   public:
    explicit Reader(RddSource& source) : source_(source) {}
    void Read(size_t morsel, const BatchCallback& emit) override { source_.Read(morsel, emit); }

   private:
    RddSource& source_;
  };

  /// Rows cannot be taken back from a query, so none goes on until its task has succeeded.
  void Read(size_t partition, const BatchCallback& emit) {
    BlockSet::Lease blocks;
    StartedJob().RunTask(partition, [&](size_t /*index*/, Attempt& attempt) {
      blocks = attempt.Keep(*rows_.rdd, partition, std::make_shared<ScratchFile>(context_.settings()));
    });
    blocks->ReadBytes(0, [&](const Buffer& block) {
      return rows_.decode(block, rows_.schema, [&](const Batch& all) {
        std::vector<Vector> columns;
        columns.reserve(ordinals_.size());
        for (const size_t ordinal : ordinals_) columns.push_back(all.column(ordinal));
        return emit({std::move(columns), all.size()});
      });
    });
  }

  Job& StartedJob() {
    std::call_once(started_, [&] {
      try {
        job_.emplace(*rows_.scheduler, JobRequest{.rdd = rows_.rdd}, context_).RunShuffles();
      } catch (...) {
        error_ = std::current_exception();
      }
    });
    if (error_) std::rethrow_exception(error_);
    return *job_;
  }

  const RddRows rows_;
  const std::vector<size_t> ordinals_;
  QueryContext& context_;
  std::once_flag started_;
  std::exception_ptr error_;
  std::optional<Job> job_;
};

class RddTable final : public ResidentTable {
 public:
  explicit RddTable(RddRows rows) : ResidentTable(rows.schema), rows_(std::move(rows)) {}

  std::string Describe() const override { return Format("ExistingRDD {}", rows_.rdd->name()); }

  /// Nothing is known, so it counts as large.
  TableSize Size() const override {
    constexpr uint64_t kRowsInPartition = 1'000'000;
    constexpr uint64_t kBytesInValue = 16;
    const uint64_t rows = kRowsInPartition * rows_.rdd->partitions();
    return {.rows = static_cast<double>(rows), .bytes = rows * kBytesInValue * schema().size()};
  }

  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override {
    return std::make_unique<RddSource>(rows_, ordinals, context);
  }

 private:
  RddRows rows_;
};

}  // namespace

RddPtr MakePlanRdd(const PlanPtr& analyzed, EncodeRows encode, QueryContext& context) {
  const Schema schema = SchemaOf(analyzed->output());
  StreamRecipe::Start start;
  uint32_t partitions = 0;
  RunOnDeepStack([&] {
    start = StartOf(PreparePlan(analyzed, context), schema, context);
    Executor executor(context);
    partitions = PartitionCount(start(executor));
  });
  return std::make_shared<RddNode>(
      "DataFrame", partitions, std::make_shared<StreamRecipe>(std::move(start), schema, encode, context.settings()));
}

TablePtr MakeRddTable(std::shared_ptr<JobScheduler> scheduler, RddPtr rdd, Schema schema, DecodeRows decode) {
  return std::make_shared<RddTable>(RddRows{std::move(scheduler), std::move(rdd), std::move(schema), decode});
}

}  // namespace firesteel::core
