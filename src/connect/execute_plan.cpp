// The ExecutePlan method: runs a query or a command, and streams what it gives.

#include <algorithm>
#include <chrono>
#include <utility>

#include "column/arrow/ipc.h"
#include "connect/errors.h"
#include "connect/identifiers.h"
#include "connect/operation.h"
#include "connect/requests.h"
#include "connect/translate/translation.h"
#include "exec/executor.h"
#include "formats/time_zone.h"
#include "plan/observations.h"
#include "scheduler/prepare.h"
#include "scheduler/query/cluster_queries.h"

namespace firesteel::core {
namespace {

using Response = pb::ExecutePlanResponse;

/// Each response costs the client a call of its own to release it, so they are large, but they stay in a cache.
constexpr size_t kArrowBatchBytes = size_t{2} << 20U;

/// A few selected rows may keep all the others of their batch alive, so every batch counts for something.
constexpr size_t kLeastBatchBytes = size_t{4} << 10U;

/// Rows that come slowly are sent without waiting for a whole batch, if more come after this long.
constexpr std::chrono::milliseconds kLongestWait{100};

/// Clients take messages of up to 128 MiB.
constexpr int64_t kMaxChunkBytes = int64_t{112} << 20U;
constexpr int64_t kMinChunkBytes = 1024;

struct RequestOptions {
  bool reattachable = false;
  std::optional<size_t> chunk_bytes;  ///< Set if the client can put an Arrow batch together from several responses.
};

RequestOptions OptionsOf(const pb::ExecutePlanRequest& request) {
  RequestOptions options;
  for (const pb::ExecutePlanRequest::RequestOption& option : request.request_options()) {
    options.reattachable = options.reattachable || option.reattach_options().reattachable();
    const pb::ResultChunkingOptions& chunking = option.result_chunking_options();
    if (!chunking.allow_arrow_batch_chunking()) continue;
    const int64_t wanted =
        chunking.has_preferred_arrow_chunk_size() ? chunking.preferred_arrow_chunk_size() : kMaxChunkBytes;
    options.chunk_bytes = std::clamp(wanted, kMinChunkBytes, kMaxChunkBytes);
  }
  return options;
}

ArrowOptions ArrowOptionsOf(const Settings& settings) {
  const std::string zone = settings.Get(kSessionTimeZone);
  return {.time_zone = zone.empty() ? SystemTimeZoneId() : zone, .large_var_types = settings.Get(kArrowLargeVarTypes)};
}

/// Gathers rows into Arrow batches of about kArrowBatchBytes. The first response also carries the schema.
class RowSender {
 public:
  RowSender(const Schema& schema, Operation& operation, std::optional<size_t> chunk_bytes)
      : operation_(operation),
        writer_(schema, ArrowOptionsOf(operation.context().settings())),
        chunk_bytes_(chunk_bytes) {
    SchemaToProto(schema, *response_.mutable_schema());
  }

  void Add(Batch batch) {
    const size_t bytes = EstimateArrowBytes(batch);
    if (bytes > kArrowBatchBytes && batch.size() > 1) {
      const size_t half = batch.size() / 2;
      Add(batch.Slice(0, half));
      Add(batch.Slice(half, batch.size() - half));
      return;
    }
    const Moment now = Moment::clock::now();
    if (pending_.empty()) pending_since_ = now;
    pending_rows_ += static_cast<int64_t>(batch.size());
    pending_bytes_ += std::max(bytes, kLeastBatchBytes);
    pending_.push_back(std::move(batch));
    if (pending_bytes_ >= kArrowBatchBytes || now - pending_since_ >= kLongestWait) Flush();
  }

  /// Clients expect a batch even when there are no rows.
  void Finish() {
    if (!pending_.empty() || response_.has_schema()) Flush();
  }

 private:
  void Flush() {
    const size_t threads = pending_bytes_ >= kArrowBatchBytes ? operation_.context().threads() : 1;
    const Buffer stream = writer_.Write(pending_, threads);
    pending_.clear();
    pending_bytes_ = 0;

    Response::ArrowBatch& batch = *response_.mutable_arrow_batch();
    batch.set_start_offset(batch.start_offset() + batch.row_count());
    batch.set_row_count(std::exchange(pending_rows_, 0));
    const size_t step = chunk_bytes_.value_or(stream.size());
    for (size_t offset = 0; offset < stream.size(); offset += step) {
      if (chunk_bytes_) {
        batch.set_chunk_index(static_cast<int64_t>(offset / step));
        batch.set_num_chunks_in_batch(static_cast<int64_t>((stream.size() + step - 1) / step));
      }
      operation_.Send(response_, stream.Slice(offset, std::min(step, stream.size() - offset)));
      response_.clear_schema();
    }
  }

  Operation& operation_;
  const ArrowWriter writer_;
  const std::optional<size_t> chunk_bytes_;
  Response response_;
  std::vector<Batch> pending_;
  int64_t pending_rows_ = 0;
  size_t pending_bytes_ = 0;
  Moment pending_since_;
};

void AddMetric(Response::Metrics::MetricObject& node, std::string_view name, std::string_view type, uint64_t value) {
  Response::Metrics::MetricValue& metric = (*node.mutable_execution_metrics())[name];
  metric.set_name(name);
  metric.set_metric_type(type);
  metric.set_value(static_cast<int64_t>(value));
}

/// Nodes are numbered as they are met. The root is its own parent.
void AddMetrics(const Plan& plan, int64_t parent, const Executor& executor, Response::Metrics& metrics) {
  const OperatorMetrics* measured = executor.MetricsOf(plan);
  if (measured == nullptr) return;
  const int64_t id = metrics.metrics_size();
  Response::Metrics::MetricObject& node = *metrics.add_metrics();
  node.set_name(plan.payload().kind().name);
  node.set_plan_id(id);
  node.set_parent(parent);
  AddMetric(node, "numOutputRows", "sum", measured->rows);
  AddMetric(node, "time", "nsTiming", measured->nanoseconds);
  for (const PlanPtr& input : plan.inputs()) AddMetrics(*input, id, executor, metrics);
}

void AddObservations(const Observer& observer, Response& response) {
  for (const Observation& observation : observer.Results()) {
    Response::ObservedMetrics& observed = *response.add_observed_metrics();
    observed.set_name(observation.name);
    observed.set_plan_id(observation.frame_id);
    for (const std::string& key : observation.keys) observed.add_keys(key);
    for (const Value& value : observation.values) ValueToProto(value, *observed.add_values());
  }
}

void SendRows(const PlanPtr& analyzed, Operation& operation, const RequestOptions& options, Response& last) {
  RowSender sender(SchemaOf(analyzed->output()), operation, options.chunk_bytes);
  const PlanPtr plan = WhereItRuns(PreparePlan(analyzed, operation.context()), operation.context().settings());
  Executor executor(operation.context());
  executor.Execute(plan, [&](Batch batch) {
    sender.Add(std::move(batch));
    return Flow::kMore;
  });
  sender.Finish();
  AddMetrics(*plan, 0, executor, *last.mutable_metrics());
}

/// Sends every response but the last, which it gives.
Response Run(pb::Plan& plan, ClientSession& client, Operation& operation, const RequestOptions& options) {
  Decompress(plan);
  Observer observer(operation.context());
  Translation translation(client, operation.context());
  Response last;
  if (plan.has_command()) {
    translation.Run(plan.command(), last);
    if (last.response_type_case() != Response::RESPONSE_TYPE_NOT_SET) {
      operation.Send(last);
      last.Clear();
    }
  } else {
    SendRows(translation.Analyze(plan.root()).plan, operation, options, last);
  }
  AddObservations(observer, last);
  return last;
}

void ExecutePlan(const std::shared_ptr<RpcCall>& call) {
  const Parsed<pb::ExecutePlanRequest> request(ReceiveRequest(*call));
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  const RequestOptions options = OptionsOf(*request);
  const std::string id = request->has_operation_id() ? request->operation_id() : NewUuid();
  CheckUuid(id, "operation");
  std::vector<std::string> tags(request->tags().begin(), request->tags().end());

  const auto operation = std::make_shared<Operation>(*client, id, std::move(tags), options.reattachable);
  auto& operations = client->State<Operations>();
  operation->Attach(call, std::nullopt);
  operations.Add(operation);
  try {
    Response last = Run(*request->mutable_plan(), *client, *operation, options);
    operation->Succeed(last);
  } catch (...) {
    operation->EndInError(StatusOfCurrentError());
  }
  if (!options.reattachable) operations.Release(id);
}

const RpcMethod kExecutePlan{ConnectPath("ExecutePlan"), ExecutePlan};

}  // namespace
}  // namespace firesteel::core
