#include "scheduler/cluster/cluster.h"

#include <chrono>
#include <condition_variable>
#include <thread>
#include <utility>

#include "exec/shipped_files.h"
#include "scheduler/cluster/blobs.h"
#include "scheduler/cluster/in_process_cluster.h"
#include "scheduler/cluster/scheduler.h"
#include "scheduler/task.h"

namespace firesteel::core {
namespace {

const Setting<bool> kCompressShuffles{"spark.shuffle.compress", "true"};

/// Up to this many bytes of a stage's blobs travel with its code, which spares each a round trip.
constexpr size_t kInlineBlobBytes = size_t{1} << 20U;

/// How often a waiting job looks at its context and the clock.
constexpr std::chrono::milliseconds kPatience{20};

Moment Now() { return Moment::clock::now(); }

void CheckSpec(const StageSpec& spec) {
  for (const StageInput& input : spec.inputs) Check(input.stage->spec().partitions > 0, "an input keeps its outputs");
  for (const TaskSpec& task : spec.tasks) {
    for (const TaskOfInput& read : task.reads) {
      Check(read.input < spec.inputs.size() && read.task < spec.inputs[read.input].stage->task_count(),
            "a task reads outputs that its inputs have");
    }
  }
}

Message LoadOrder(const Stage& stage, const BlobSource& blobs) {
  const StageSpec& spec = stage.spec();
  messages::Order order;
  messages::StageCode& code = *order.mutable_load();
  code.set_stage(stage.id());
  code.set_kind(spec.kind);
  code.set_code(spec.code);
  AddPairs(spec.settings.entries(), *code.mutable_settings());
  for (const StageInput& input : spec.inputs) code.add_inputs(input.stage->id());
  size_t room = kInlineBlobBytes;
  for (const BlobPtr& blob : spec.blobs) {
    const BlobSource::Contents contents = blobs.Find(blob->id());
    if (contents.size > room) continue;
    room -= contents.size;
    const Buffer bytes = contents.get();
    (*code.mutable_small_blobs())[blob->id()].assign(bytes.data(), bytes.size());
  }
  code.set_partitions(spec.partitions);
  code.set_keeps_in_memory(spec.level.use_memory);
  code.set_compresses(spec.compresses && spec.settings.Get(kCompressShuffles));
  return Seal(order);
}

/// If they find no room, that is the attempt's failure.
std::vector<Buffer> TakeResults(messages::Progress& progress) {
  try {
    std::vector<Buffer> results;
    for (const std::string& block : progress.results()) results.push_back(CopyToBuffer(block));
    return results;
  } catch (const QueryError& error) {
    *progress.mutable_failure() = DescribeFailure(error);
    return {};
  }
}

Message Answer(const messages::BlobRequest& request, ExecutorId reader, BlobSource& blobs) {
  messages::Order order;
  try {
    *order.mutable_piece() = blobs.Read(request, reader);
  } catch (const QueryError& error) {
    *order.mutable_piece()->mutable_failure() = DescribeFailure(error);
  }
  order.mutable_piece()->set_request(request.request());
  return Seal(order);
}

bool IsLocal(const Settings& settings) {
  const std::string master = settings.Find("spark.master").value_or("");
  return master == "local" || master.starts_with("local[");
}

struct Clusters {
  std::mutex mutex;
  std::shared_ptr<Cluster> real;
  std::map<int64_t, InProcessCluster> in_process;  ///< By their executors.
};

/// Never destroyed, since their threads are still there when the process exits.
Clusters& Known() {
  static auto* const kKnown = new Clusters;
  return *kKnown;
}

}  // namespace

/// The thread of a job: it waits for the scheduler, and lends it the clock.
class Cluster::RunningJob {
 public:
  RunningJob(Cluster& cluster, ScheduledJob job, QueryContext& context, const JobOptions& options)
      : cluster_(cluster),
        context_(context),
        entry_(options.board == nullptr ? cluster.board() : *options.board, options.labels, context),
        job_(std::move(job)) {
    job_.entry = &entry_;
    job_.on_change = [this] { changed_.notify_one(); };
  }

  void Run(const std::function<void()>& follow) {
    try {
      Submit();
      try {
        follow();
      } catch (...) {
        End();
        throw;
      }
      End();
    } catch (...) {
      entry_.MarkFailed();
      throw;
    }
  }

  void WaitUntilComplete() {
    Wait([&] { return job_.is_complete; });
  }

  BlockSet::Lease WaitForResult(uint32_t task) {
    BlockSet::Lease result;
    Wait([&] { return (result = cluster_.scheduler_->TakeResult(job_, task)) != nullptr; });
    return result;
  }

 private:
  void Submit() {
    const std::scoped_lock in_order(cluster_.submitting_);
    const Message manifest = cluster_.blobs_->ListFiles();
    const std::scoped_lock lock(cluster_.mutex_);
    cluster_.scheduler_->SetManifest(manifest);
    cluster_.scheduler_->Submit(job_);
  }

  void Wait(const std::function<bool()>& is_ready) {
    std::unique_lock lock(cluster_.mutex_);
    for (bool has_dispatched = false;; has_dispatched = !has_dispatched) {
      context_.ThrowIfCancelled();
      if (job_.error.has_value()) throw QueryError(*job_.error);
      if (is_ready()) return;
      if (has_dispatched) {
        changed_.wait_for(lock, kPatience);
      } else {
        cluster_.scheduler_->Tick(Now());
        cluster_.scheduler_->Dispatch(Now());
      }
    }
  }

  void End() {
    const std::scoped_lock in_turn(cluster_.updating_);
    std::unique_lock lock(cluster_.mutex_);
    std::vector<TaskUpdate> updates = cluster_.scheduler_->End(job_);
    cluster_.scheduler_->Dispatch(Now());
    lock.unlock();
    for (TaskUpdate& update : updates) {
      if (update.stage->on_update) update.stage->on_update(update.task, update.key, std::move(update.value));
    }
  }

  Cluster& cluster_;
  QueryContext& context_;
  JobBoard::Entry entry_;
  std::condition_variable changed_;
  ScheduledJob job_;
};

Cluster::Cluster(const Settings& settings, std::unique_ptr<Transport> transport)
    : board_(std::make_unique<JobBoard>()),
      blobs_(std::make_unique<BlobSource>()),
      transport_(std::move(transport)),
      scheduler_(std::make_unique<Scheduler>(settings, *transport_)) {}

std::shared_ptr<Cluster> Cluster::Start(const Settings& settings, std::unique_ptr<Transport> transport) {
  std::shared_ptr<Cluster> cluster(new Cluster(settings, std::move(transport)));
  cluster->transport_->Start(*cluster);
  return cluster;
}

Cluster::~Cluster() { Stop(); }

void Cluster::Stop() {
  std::unique_ptr<Transport> transport;  // It may wait for its threads, so it goes after the lock.
  const std::scoped_lock lock(mutex_);
  scheduler_->Close("The cluster has been stopped.");
  transport = std::move(transport_);
}

StagePtr Cluster::NewStage(StageSpec spec) {
  CheckSpec(spec);
  auto stage = std::make_shared<const Stage>(shared_from_this(), next_stage_++, std::move(spec));
  Message load = LoadOrder(*stage, *blobs_);
  const std::scoped_lock lock(mutex_);
  scheduler_->AddStage(*stage, std::move(load));
  return stage;
}

BlobPtr Cluster::NewBlob(Buffer bytes) {
  const size_t size = bytes.size();
  const int64_t id = blobs_->Add({size, [bytes = std::move(bytes)] { return bytes; }});
  return std::make_shared<const Blob>(shared_from_this(), id);
}

BlobPtr Cluster::NewBlob(std::shared_ptr<const BlockSet> blocks, size_t block) {
  const size_t size = blocks->SizeOf(block);
  const int64_t id = blobs_->Add({size, [blocks = std::move(blocks), block] { return blocks->BytesOf(block); }});
  return std::make_shared<const Blob>(shared_from_this(), id);
}

void Cluster::Complete(std::span<const StagePtr> stages, QueryContext& context, const JobOptions& options) {
  ScheduledJob job;
  for (const StagePtr& stage : stages) {
    Check(stage->spec().partitions > 0, "a stage that is completed keeps its outputs");
    job.targets.push_back(stage->id());
  }
  RunningJob running(*this, std::move(job), context, options);
  running.Run([&] { running.WaitUntilComplete(); });
}

void Cluster::Collect(const StagePtr& stage, QueryContext& context, const ResultCallback& emit,
                      const JobOptions& options) {
  Check(stage->spec().partitions == 0, "a stage that is collected sends its outputs");
  RunningJob running(*this, {.targets = {stage->id()}, .file = std::make_shared<ScratchFile>(context.settings())},
                     context, options);
  running.Run([&] {
    for (uint32_t task = 0; task < stage->task_count(); ++task) {
      const Flow flow = running.WaitForResult(task)->ReadBytes(0, [&](Buffer block) {
        context.ThrowIfCancelled();
        return emit(task, std::move(block));
      });
      if (flow == Flow::kEnough) return;
    }
  });
}

void Cluster::AwaitAbandonedAttempts() const {
  constexpr std::chrono::seconds kLongestWait{5};
  std::unique_lock lock(mutex_);
  for (const Moment deadline = Now() + kLongestWait; scheduler_->HasAbandonedAttempts() && Now() < deadline;) {
    lock.unlock();
    std::this_thread::sleep_for(kPatience);
    lock.lock();
  }
}

std::vector<ExecutorStatus> Cluster::Executors() const {
  const std::scoped_lock lock(mutex_);
  return scheduler_->Executors();
}

uint32_t Cluster::TotalCores() const {
  uint32_t cores = 0;
  for (const ExecutorStatus& executor : Executors()) cores += executor.info.cores;
  return cores;
}

void Cluster::OnAdded(ExecutorInfo executor) {
  const std::scoped_lock lock(mutex_);
  scheduler_->AddExecutor(std::move(executor), Now());
  scheduler_->Dispatch(Now());
}

void Cluster::OnMessage(ExecutorId executor, std::string_view message) {
  auto report = ParseMessage<messages::Report>(message);
  std::vector<Buffer> results;
  Message answer;
  if (report.has_progress()) results = TakeResults(*report.mutable_progress());
  if (report.has_want()) answer = Answer(report.want(), executor, *blobs_);

  const std::scoped_lock lock(mutex_);
  const Moment now = Now();
  scheduler_->NoteAlive(executor, now);
  if (answer != nullptr) scheduler_->Send(executor, std::move(answer));
  if (report.has_progress()) scheduler_->OnProgress(*report.mutable_progress(), std::move(results), now);
  scheduler_->Dispatch(now);
}

void Cluster::OnLost(ExecutorId executor, std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  scheduler_->RemoveExecutor(executor, reason, Now());
  scheduler_->Dispatch(Now());
}

void Cluster::OnClosed(std::string_view reason) {
  const std::scoped_lock lock(mutex_);
  scheduler_->Close(reason);
}

Blob::~Blob() {
  const std::set<ExecutorId> readers = cluster_->blobs_->Remove(id_);
  messages::Order order;
  order.set_free_blob(id_);
  const std::scoped_lock lock(cluster_->mutex_);
  for (const ExecutorId reader : readers) cluster_->scheduler_->Send(reader, Seal(order));
}

Stage::~Stage() {
  const std::scoped_lock lock(cluster_->mutex_);
  cluster_->scheduler_->RemoveStage(id_);
}

StageSizes Stage::Sizes() const {
  const std::scoped_lock lock(cluster_->mutex_);
  return cluster_->scheduler_->FindStage(id_).sizes;
}

uint32_t Stage::AvailableOutputs() const {
  const std::scoped_lock lock(cluster_->mutex_);
  return cluster_->scheduler_->FindStage(id_).done;
}

void Stage::FreeOutputs() const {
  const std::scoped_lock lock(cluster_->mutex_);
  cluster_->scheduler_->FreeOutputs(id_);
}

void Stage::ForgetInputs() const {
  std::vector<StageInput> inputs;  // Freeing them takes the lock.
  const std::scoped_lock lock(cluster_->mutex_);
  if (cluster_->scheduler_->CutLineage(id_)) inputs.swap(spec_.inputs);
}

void SetCluster(std::shared_ptr<Cluster> cluster) {
  const std::scoped_lock lock(Known().mutex);
  Known().real.swap(cluster);
}

std::shared_ptr<Cluster> FindCluster(const Settings& settings) {
  if (settings.entries().contains(kExecutorFolderKey)) return nullptr;
  const int64_t executors = settings.Get(kInProcessExecutors);
  const std::scoped_lock lock(Known().mutex);
  if (executors <= 0) return IsLocal(settings) ? nullptr : Known().real;
  return Known().in_process.try_emplace(executors, settings, executors, /*cores=*/1).first->second.cluster();
}

}  // namespace firesteel::core
