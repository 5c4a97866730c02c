// The service firesteel.Rdds, which carries the RDDs of the Python package's SparkContext. The first message of a call
// is JSON, and any others are the parts that it lists. Its client is python/firesteel/connection.py.

#include <spark/connect/relations.pb.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <memory>
#include <mutex>
#include <nlohmann/json.hpp>
#include <string>
#include <utility>
#include <vector>

#include "base/spark_version.h"
#include "column/arrow/ipc.h"
#include "connect/context_state.h"
#include "connect/python_rdd_task.h"
#include "connect/requests.h"
#include "connect/rpc.h"
#include "connect/translate/translation.h"
#include "rdd/rdd_files.h"
#include "rdd/rdd_frames.h"
#include "scheduler/cluster/cluster.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::json;

/// A job waits while this much of its result is not yet on the wire.
constexpr size_t kMaxBacklogBytes = size_t{8} << 20U;

constexpr std::string_view kFrameExtension = "firesteel/rdd";

/// One call. What it runs is cancelled when the client goes away.
class Request {
 public:
  explicit Request(const std::shared_ptr<RpcCall>& call) : call_(*call), fields_(Json::parse(ReceiveRequest(*call))) {
    for (const int64_t id : fields_.at("release")) state().Release(id);
    // A DataFrame runs under the settings of its own session.
    if (fields_.contains("session")) client_ = OpenClientSession(Text("user"), Text("session"));
    watched_->context = client_->session().NewQuery();
    call_.Watch([watched = watched_, weak = std::weak_ptr(call)] {
      const std::shared_ptr<RpcCall> changed = weak.lock();
      if (changed != nullptr && changed->abandoned()) watched->context->Cancel();
      const std::scoped_lock lock(watched->mutex);
      watched->changed.notify_all();
    });
    if (call_.abandoned()) context().Cancel();
  }

  const Json& Field(std::string_view key) const { return fields_.at(key); }
  std::string Text(std::string_view key) const { return Field(key).get<std::string>(); }
  RddPtr Rdd() const { return state().Find(Field("rdd")); }

  /// They are received in order. A large one comes in several messages.
  std::string ReceivePart(size_t index) const {
    const size_t size = Field("parts").at(index);
    std::string part;
    while (part.size() < size) part += ReceiveRequest(call_);
    return part;
  }

  JobLabels Labels() const {
    const Json& labels = Field("labels");
    return {.group = labels.at("group"),
            .description = labels.at("description"),
            .tags = labels.at("tags"),
            .properties = labels.at("properties")};
  }

  ClientSession& client() const { return *client_; }
  ContextState& state() const { return context_session_->State<ContextState>(); }
  JobScheduler& scheduler() const { return *state().scheduler(); }
  QueryContext& context() const { return *watched_->context; }

  void Answer(const Json& answer) const { call_.Send(ToRpcMessage(answer.dump())); }

  void Send(Buffer bytes) const {
    {
      std::unique_lock lock(watched_->mutex);
      watched_->changed.wait(lock, [&] { return context().cancelled() || call_.Backlog() < kMaxBacklogBytes; });
    }
    context().ThrowIfCancelled();
    call_.Send({std::move(bytes)});
  }

 private:
  struct Watched {
    std::unique_ptr<QueryContext> context;
    std::mutex mutex;
    std::condition_variable changed;
  };

  RpcCall& call_;
  const Json fields_;
  const std::shared_ptr<ClientSession> context_session_ = ContextSession();
  std::shared_ptr<ClientSession> client_ = context_session_;
  const std::shared_ptr<Watched> watched_ = std::make_shared<Watched>();
};

template <void (*kHandle)(const Request&)>
void Serve(const std::shared_ptr<RpcCall>& call) {
  kHandle(Request(call));
}

void Configure(const Request& request) {
  Settings settings;
  for (const auto& [key, text] : request.Field("settings").items()) settings.Set(key, text.get<std::string>());
  const size_t threads = ConfigureLaunched(request.client(), std::move(settings));
  const std::shared_ptr<Cluster> cluster = FindCluster(request.client().session().settings());
  request.Answer({{"threads", threads},
                  {"cluster_cores", cluster == nullptr ? Json() : Json(cluster->TotalCores())},
                  {"version", kSparkVersion},
                  {"memory", MemoryBudget::Limit()}});
}

void Unset(const Request& request) { request.client().session().Unset(request.Text("key")); }

// Defining RDDs.

void Define(const Request& request, RddPtr rdd) {
  const uint32_t partitions = rdd->partitions();
  request.Answer({{"id", request.state().Add(std::move(rdd))}, {"partitions", partitions}});
}

std::vector<RddPtr> InputsOf(const Request& request) {
  std::vector<RddPtr> inputs;
  for (const int64_t id : request.Field("inputs")) inputs.push_back(request.state().Find(id));
  return inputs;
}

/// "blocks" says how many parts belong to each partition.
void DefineBlocks(const Request& request) {
  std::vector<std::vector<Buffer>> partitions;
  size_t received = 0;
  for (const size_t count : request.Field("blocks")) {
    std::vector<Buffer>& blocks = partitions.emplace_back();
    while (blocks.size() < count) blocks.push_back(CopyToBuffer(request.ReceivePart(received++)));
  }
  Define(request, MakeBlocksRdd(request.Text("name"), std::move(partitions), request.context().settings()));
}

void DefineFiles(const Request& request) {
  Define(request, MakeFileRdd(request.Text("paths"), request.Field("reading").get<FileReading>(),
                              request.Field("min_partitions"), request.context()));
}

void DefineFunction(const Request& request) {
  TaskFunction function =
      PythonRddFunction(request.Text("python_version"), request.Field("cached_inputs").get<std::vector<uint32_t>>(),
                        request.ReceivePart(0));
  Define(request,
         MakeFunctionRdd(request.Text("name"), request.Field("partitions"), std::move(function), InputsOf(request)));
}

void DefineShuffle(const Request& request) {
  Define(request, MakeShuffledRdd(request.Text("name"), request.Field("partitions"), InputsOf(request).at(0)));
}

// DataFrames. Their blocks are Arrow streams.

Buffer EncodeArrow(const Batch& rows, const Schema& schema) { return ArrowWriter(schema, {}).Write({&rows, 1}); }

Flow DecodeArrow(const Buffer& block, const Schema& schema, const BatchCallback& emit) {
  for (const Batch& batch : ReadArrowAs({block.data(), block.size()}, schema, ArrowCast::kNone)) {
    for (size_t first = 0; first < batch.size(); first += kBatchRows) {
      if (emit(batch.Slice(first, std::min(kBatchRows, batch.size() - first))) == Flow::kEnough) return Flow::kEnough;
    }
  }
  return Flow::kMore;
}

const RowFormat kArrowRows("arrow", EncodeArrow, DecodeArrow);

void DefineRows(const Request& request) {
  const Parsed<pb::Relation> relation(request.ReceivePart(0));
  const PlanPtr plan = Translation(request.client(), request.context()).Analyze(*relation).plan;
  Define(request, MakePlanRdd(request.scheduler(), plan, kArrowRows, request.Labels(), request.context()));
}

/// The extension's value is the JSON of an RDD's id and a schema.
PlanPtr TranslateRdd(const pb::Relation& relation, Translation& translation) {
  if (relation.extension().type_url() != kFrameExtension) return nullptr;
  const std::shared_ptr<ClientSession> client = ContextSession();
  const ContextState& state = client->State<ContextState>();
  const Json fields = Json::parse(relation.extension().value());
  Schema schema = ParseSchemaText(fields.at("schema").get<std::string>(), translation.settings());
  return MakePlan(
      UnresolvedTable{MakeRddTable(state.scheduler(), state.Find(fields.at("rdd")), std::move(schema), kArrowRows)});
}

const RelationTranslator kRddTranslator(pb::Relation::kExtension, TranslateRdd);

// Jobs.

void Persist(const Request& request) {
  request.Rdd()->Persist({.use_disk = request.Field("disk"), .use_memory = request.Field("memory")});
}

/// Answers with the blocks of the chosen partitions, in order.
void RunJob(const Request& request) {
  JobRequest job{.rdd = request.Rdd(), .labels = request.Labels()};
  if (!request.Field("partitions").is_null()) job.partitions = request.Field("partitions").get<std::vector<uint32_t>>();
  request.scheduler().Run(job, request.context(),
                          [&](uint32_t /*partition*/, Buffer block) { request.Send(std::move(block)); });
}

void Save(const Request& request) {
  OptionMap options;
  options.Set("compression", request.Text("codec"));
  SaveRdd(request.scheduler(), request.Rdd(), request.Text("folder"), ParseCodec(options), request.Labels(),
          request.context());
}

void Checkpoint(const Request& request) {
  if (request.Field("folder").is_null()) {
    request.scheduler().CheckpointLocally(request.Rdd(), request.Labels(), request.context());
  } else {
    CheckpointRdd(request.scheduler(), request.Rdd(), request.Text("folder"), request.Labels(), request.context());
  }
}

/// Cancels the jobs with a tag, or else all.
void Cancel(const Request& request) {
  const Json& tag = request.Field("tag");
  request.scheduler().Cancel([&](const JobLabels& labels) {
    return tag.is_null() || std::ranges::contains(labels.tags, tag.get<std::string>());
  });
}

void TakeUpdates(const Request& request) { request.Send(CopyToBuffer(request.state().TakeUpdates())); }

void Status(const Request& request) {
  Json jobs = Json::array();
  for (const JobStatus& job : request.scheduler().Jobs()) {
    Json stages = Json::array();
    for (const StageStatus& stage : job.stages) {
      stages.push_back({{"id", stage.id},
                        {"name", stage.name},
                        {"state", stage.state},
                        {"tasks", {stage.tasks, stage.active_tasks, stage.completed_tasks, stage.failed_attempts}}});
    }
    jobs.push_back({{"id", job.id}, {"group", job.labels.group}, {"state", job.state}, {"stages", std::move(stages)}});
  }
  request.Answer({{"jobs", std::move(jobs)}, {"shuffled", request.scheduler().TotalTraffic().shuffle_written}});
}

const std::array kMethods{
    RpcMethod("/firesteel.Rdds/Configure", Serve<Configure>),
    RpcMethod("/firesteel.Rdds/Unset", Serve<Unset>),
    RpcMethod("/firesteel.Rdds/DefineBlocks", Serve<DefineBlocks>),
    RpcMethod("/firesteel.Rdds/DefineFiles", Serve<DefineFiles>),
    RpcMethod("/firesteel.Rdds/DefineFunction", Serve<DefineFunction>),
    RpcMethod("/firesteel.Rdds/DefineShuffle", Serve<DefineShuffle>),
    RpcMethod("/firesteel.Rdds/DefineRows", Serve<DefineRows>),
    RpcMethod("/firesteel.Rdds/Persist", Serve<Persist>),
    RpcMethod("/firesteel.Rdds/RunJob", Serve<RunJob>),
    RpcMethod("/firesteel.Rdds/Save", Serve<Save>),
    RpcMethod("/firesteel.Rdds/Checkpoint", Serve<Checkpoint>),
    RpcMethod("/firesteel.Rdds/Cancel", Serve<Cancel>),
    RpcMethod("/firesteel.Rdds/TakeUpdates", Serve<TakeUpdates>),
    RpcMethod("/firesteel.Rdds/Status", Serve<Status>),
};

}  // namespace
}  // namespace firesteel::core
