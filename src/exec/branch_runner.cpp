#include "exec/branch_runner.h"

#include <algorithm>
#include <atomic>
#include <deque>
#include <utility>

#include "base/threads.h"
#include "exec/spill/room.h"
#include "exec/stopwatch.h"

namespace firesteel::core {
namespace {

/// One thread's chain of consumers. Stage 0 is the source, and the last stage is the sink.
class Chain {
 public:
  Chain(const Branch& branch, std::unique_ptr<Consumer> sink, OperatorMetrics* sink_metrics, QueryContext& context)
      : context_(context) {
    stages_.emplace_back(*this, 0, branch.metrics);
    for (const Transform& transform : branch.transforms) {
      Stage& stage = stages_.emplace_back(*this, stages_.size(), transform.metrics);
      stage.consumer = transform.new_consumer(stage);
    }
    stages_.emplace_back(*this, stages_.size(), sink_metrics).consumer = std::move(sink);
  }

  Flow RunMorsel(MorselReader& reader, size_t morsel, Position position) {
    context_.ThrowIfCancelled();
    position_ = position;
    reader.Read(morsel, [&](Batch batch) { return stages_.front().Push(std::move(batch)); });
    Charge(stages_.front());
    for (size_t i = 1; i < stages_.size() && flow_ == Flow::kMore; ++i) {
      Note(stages_[i].consumer->EndMorsel(position));
      Charge(stages_[i]);
    }
    return flow_;
  }

  void Finish() {
    for (size_t i = 0; i < stages_.size(); ++i) {
      Stage& stage = stages_[i];
      if (stage.consumer != nullptr) stage.consumer->Finish();
      Charge(stage);
      if (stage.metrics == nullptr) continue;
      stage.metrics->nanoseconds += stage.nanoseconds;
      // An operator of several stages gives what its last one gives.
      if (i + 2 < stages_.size() && stages_[i + 1].metrics == stage.metrics) continue;
      stage.metrics->rows += stage.rows;
      stage.metrics->bytes += stage.bytes;
    }
  }

 private:
  /// As a Consumer it takes the stage's output.
  struct Stage final : Consumer {
    Stage(Chain& owner, size_t place, OperatorMetrics* totals) : chain(owner), index(place), metrics(totals) {}
    Flow Push(Batch batch) override { return chain.PassOn(*this, std::move(batch)); }

    Chain& chain;
    size_t index;
    OperatorMetrics* metrics;
    std::unique_ptr<Consumer> consumer;
    uint64_t rows = 0;
    uint64_t bytes = 0;
    uint64_t nanoseconds = 0;
  };

  Flow PassOn(Stage& from, Batch batch) {
    context_.ThrowIfCancelled();
    if (batch.size() == 0 || flow_ == Flow::kEnough) return flow_;
    from.rows += batch.size();
    from.bytes += batch.EstimateBytes();
    batch.set_position(position_);
    Stage& to = stages_[from.index + 1];
    Charge(from);
    Note(to.consumer->Push(std::move(batch)));
    Charge(to);
    return flow_;
  }

  void Charge(Stage& stage) { stage.nanoseconds += stopwatch_.Lap(); }
  void Note(Flow flow) { flow_ = std::max(flow_, flow); }

  QueryContext& context_;
  std::deque<Stage> stages_;
  Stopwatch stopwatch_;
  Position position_;
  Flow flow_ = Flow::kMore;
};

/// Deals a source to threads in tasks: morsels, or whole partitions.
class Dealer {
 public:
  Dealer(const Branch& branch, const Sink& sink, size_t threads) : source_(*branch.source), in_runs_(sink.needs_runs) {
    Dealing dealing = sink.dealing;
    for (const Transform& transform : branch.transforms) dealing = std::max(dealing, transform.dealing);
    by_partition_ = dealing == Dealing::kPartitions;
    tasks_ = by_partition_ ? source_.PartitionCount() : source_.MorselCount();
    workers_ = std::min(threads, tasks_);
    next_task_ = workers_;
  }

  size_t workers() const { return workers_; }

  /// Gives `run` the morsels of one worker, until it has had enough. Each worker's first task is fixed, so that a
  /// small input is always divided in the same way.
  void Deal(size_t worker, const std::function<Flow(size_t morsel)>& run) {
    const size_t end = in_runs_ ? RunStart(worker + 1) : tasks_;
    for (size_t task = in_runs_ ? RunStart(worker) : worker; task < end; task = in_runs_ ? task + 1 : next_task_++) {
      const size_t last = FirstMorsel(task + 1);
      for (size_t morsel = FirstMorsel(task); morsel < last; ++morsel) {
        if (run(morsel) == Flow::kEnough) return;
      }
    }
  }

 private:
  size_t RunStart(size_t worker) const { return tasks_ * worker / workers_; }

  size_t FirstMorsel(size_t task) const {
    if (!by_partition_) return task;
    size_t low = 0;
    for (size_t high = source_.MorselCount(); low < high;) {
      const size_t middle = low + ((high - low) / 2);
      if (source_.PartitionOf(middle) < task) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  const Source& source_;
  bool in_runs_;
  bool by_partition_ = false;
  size_t tasks_ = 0;
  size_t workers_ = 0;
  std::atomic<size_t> next_task_;
};

}  // namespace

Flow RunBranch(const Branch& branch, Position first, const Sink& sink, OperatorMetrics* sink_metrics,
               QueryContext& context) {
  Dealer dealer(branch, sink, StreamingThreads(context));
  std::vector<std::unique_ptr<Consumer>> sink_consumers;
  std::vector<std::unique_ptr<MorselReader>> readers;
  for (size_t worker = 0; worker < dealer.workers(); ++worker) {
    sink_consumers.push_back(sink.new_consumer());
    readers.push_back(branch.source->NewReader());
  }

  std::atomic<Flow> flow = Flow::kMore;
  RunInParallel(dealer.workers(), [&](size_t worker) {
    try {
      Chain chain(branch, std::move(sink_consumers[worker]), sink_metrics, context);
      dealer.Deal(worker, [&](size_t morsel) {
        const Position position{first.partition + branch.source->PartitionOf(morsel), first.morsel + morsel};
        if (chain.RunMorsel(*readers[worker], morsel, position) == Flow::kEnough) flow = Flow::kEnough;
        return flow.load(std::memory_order_relaxed);
      });
      chain.Finish();
    } catch (...) {
      flow = Flow::kEnough;
      if (sink.on_failure) sink.on_failure();
      throw;
    }
  });
  return flow;
}

}  // namespace firesteel::core
