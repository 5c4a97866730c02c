#include "rdd/rdd_table.h"

#include <algorithm>
#include <exception>
#include <utility>

#include "plan/plan_nodes.h"
#include "rdd/rdd_frames.h"
#include "scheduler/job.h"
#include "scheduler/query/staged_table.h"
#include "scheduler/rdd_stages.h"
#include "scheduler/resident_table.h"

namespace firesteel::core {
namespace {

struct RddRows {
  std::shared_ptr<JobScheduler> scheduler;
  RddPtr rdd;
  Schema schema;
  const RowFormat* format;
  Attempt* attempt = nullptr;  ///< Set if the query itself runs inside a task.
};

/// A morsel is a task of a job that starts when the first is read; or, inside a task, a part of that one.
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

  void Read(size_t partition, const BatchCallback& emit) {
    if (rows_.attempt != nullptr) {
      rows_.rdd->Read(partition, *rows_.attempt, [&](const Block& block) { return Decode(block.bytes, emit); });
      return;
    }
    if (FindCluster(context_.settings()) != nullptr) return ReadFromCluster(partition, emit);
    // Rows cannot be taken back from a query, so none goes on until its task has succeeded.
    BlockSet::Lease blocks;
    StartedJob().RunTask(partition, [&](size_t /*index*/, Attempt& attempt) {
      blocks = attempt.Keep(*rows_.rdd, partition, std::make_shared<ScratchFile>(context_.settings()));
    });
    blocks->ReadBytes(0, [&](const Buffer& block) { return Decode(block, emit); });
  }

  /// For the few queries that run in the driver of a cluster.
  void ReadFromCluster(uint32_t partition, const BatchCallback& emit) const {
    Flow flow = Flow::kMore;
    rows_.scheduler->Run({.rdd = rows_.rdd, .partitions = {{partition}}}, context_,
                         [&](uint32_t /*partition*/, const Buffer& block) {
                           if (flow == Flow::kMore) flow = Decode(block, emit);
                         });
  }

  Flow Decode(const Buffer& block, const BatchCallback& emit) const {
    return rows_.format->decode(block, rows_.schema, [&](const Batch& all) {
      std::vector<Vector> columns;
      columns.reserve(ordinals_.size());
      for (const size_t ordinal : ordinals_) columns.push_back(all.column(ordinal));
      return emit({std::move(columns), all.size()});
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

class RddTable final : public ResidentTable, public StagedTable {
 public:
  explicit RddTable(RddRows rows) : ResidentTable(rows.schema), rows_(std::move(rows)) {}

  const RddRows& rows() const { return rows_; }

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

  StagedRows ToStage(Cluster& cluster, QueryContext& context) const override {
    RddStages stages(*rows_.scheduler, cluster, context.settings());
    return {.stage = stages.ForKeeping(*rows_.format->ToBatches(rows_.rdd, rows_.schema))};
  }

 private:
  RddRows rows_;
};

/// What `node` scans, if that is an RDD of this scheduler.
const RddRows* ScannedRdd(const Plan& node, const TaskSite& scheduler) {
  const auto* table = node.Is<Scan>() ? dynamic_cast<const RddTable*>(node.As<Scan>()->table.get()) : nullptr;
  return table != nullptr && table->rows().scheduler.get() == &scheduler ? &table->rows() : nullptr;
}

}  // namespace

TablePtr MakeRddTable(std::shared_ptr<JobScheduler> scheduler, RddPtr rdd, Schema schema, const RowFormat& format) {
  return std::make_shared<RddTable>(RddRows{std::move(scheduler), std::move(rdd), std::move(schema), &format});
}

void FindScannedRdds(const Plan& plan, const JobScheduler& scheduler, std::vector<RddPtr>& found) {
  if (const RddRows* rows = ScannedRdd(plan, scheduler)) found.push_back(rows->rdd);
  for (const PlanPtr& input : plan.inputs()) FindScannedRdds(*input, scheduler, found);
}

PlanPtr WithinAttempt(const PlanPtr& plan, Attempt& attempt) {
  return RewriteUp(plan, [&](const PlanPtr& node) -> PlanPtr {
    const RddRows* scanned = ScannedRdd(*node, attempt.site());
    if (scanned == nullptr) return nullptr;
    RddRows rows = *scanned;
    rows.attempt = &attempt;
    Scan scan = *node->As<Scan>();
    scan.table = std::make_shared<RddTable>(std::move(rows));
    return MakePlan(std::move(scan), {}, node->origin());
  });
}

}  // namespace firesteel::core
