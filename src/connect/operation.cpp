#include "connect/operation.h"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>
#include <spark/connect/base.pb.h>

#include <algorithm>
#include <charconv>
#include <utility>

namespace firesteel::core {
namespace {

constexpr ErrorClass kOperationExists{"INVALID_HANDLE.OPERATION_ALREADY_EXISTS", "HY000"};
constexpr ErrorClass kOperationNotFound{"INVALID_HANDLE.OPERATION_NOT_FOUND", "HY000"};
constexpr ErrorClass kOperationAbandoned{"INVALID_HANDLE.OPERATION_ABANDONED", "HY000"};
constexpr ErrorClass kNotReattachable{"INVALID_CURSOR.NOT_REATTACHABLE", "HY109"};
constexpr ErrorClass kPositionNotFound{"INVALID_CURSOR.POSITION_NOT_FOUND", "HY109"};
constexpr ErrorClass kPositionNotAvailable{"INVALID_CURSOR.POSITION_NOT_AVAILABLE", "HY109"};

const TimeoutSetting kDetachedTimeout{"spark.connect.execute.manager.detachedTimeout", "5s"};
const TimeoutSetting kProgressInterval{"spark.connect.progress.reportInterval", "2s"};

/// Newer clients end each stream after some minutes, and reattach only when their program next asks for a row.
constexpr std::chrono::minutes kPatienceAfterDeadline{5};

/// The query waits while this much is not yet on the wire.
constexpr size_t kMaxBacklogBytes = size_t{8} << 20U;

/// The backlog, and what may be lost on the way.
constexpr size_t kMaxKeptBytes = size_t{32} << 20U;

constexpr size_t kMaxAbandonedIds = 1000;

/// What precedes `size` bytes of Arrow data. Protobuf merges it into the response that comes before it.
void AppendArrowDataHeader(size_t size, std::string& bytes) {
  using google::protobuf::io::CodedOutputStream;
  constexpr auto kTagOfBytes = [](uint32_t field) { return (field << 3U) | 2U; };
  google::protobuf::io::StringOutputStream stream(&bytes);
  CodedOutputStream output(&stream);
  output.WriteTag(kTagOfBytes(Operation::Response::kArrowBatchFieldNumber));
  output.WriteVarint64(1 + CodedOutputStream::VarintSize64(size) + size);
  output.WriteTag(kTagOfBytes(Operation::Response::ArrowBatch::kDataFieldNumber));
  output.WriteVarint64(size);
}

/// There are no tasks to count, so the query is one stage of a hundred.
Operation::Response ProgressOf(const QueryContext& context) {
  constexpr int64_t kSteps = 100;
  Operation::Response response;
  auto& progress = *response.mutable_execution_progress();
  progress.set_num_inflight_tasks(static_cast<int64_t>(context.threads()));
  auto& stage = *progress.add_stages();
  stage.set_num_tasks(kSteps);
  stage.set_num_completed_tasks(static_cast<int64_t>(context.Progress() * kSteps));
  return response;
}

}  // namespace

Operation::Operation(ClientSession& client, std::string id, std::vector<std::string> tags, bool reattachable)
    : session_id_(client.id()),
      server_side_session_id_(client.server_side_id()),
      id_(std::move(id)),
      tags_(std::move(tags)),
      reattachable_(reattachable),
      context_(client.session().NewQuery()) {}

void Operation::Send(Response& response, const Buffer& arrow_data) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return context_->cancelled() || (IsAttached() && call_->Backlog() < kMaxBacklogBytes); });
  context_->ThrowIfCancelled();
  call_->Send(Record(response, arrow_data));
}

void Operation::Succeed(Response& last) {
  if (reattachable_) last.mutable_result_complete();
  const std::scoped_lock lock(mutex_);
  RpcMessage message = Record(last, {});
  outcome_.emplace();
  call_->Finish(*outcome_, std::move(message));
  changed_.notify_all();
}

void Operation::EndInError(RpcStatus status) {
  const std::scoped_lock lock(mutex_);
  outcome_ = std::move(status);
  call_->Finish(*outcome_);
  changed_.notify_all();
}

void Operation::Attach(const std::shared_ptr<RpcCall>& call, std::optional<std::string_view> last_seen) {
  call->Watch([weak = weak_from_this()] {
    if (const std::shared_ptr<Operation> operation = weak.lock()) operation->OnCallChanged();
  });
  const std::scoped_lock lock(mutex_);
  if (call_ != nullptr && !reattachable_) Fail(kNotReattachable, "The operation {} is not reattachable.", id_);
  const uint64_t next = last_seen ? IndexOf(*last_seen) + 1 : 0;
  if (next < first_kept_) Fail(kPositionNotAvailable, "The responses that were missed are no longer kept.");
  if (call_ != nullptr) {
    call_->Finish({.code = RpcCode::kInternal, .message = "[INVALID_CURSOR.DISCONNECTED] Another call took over."});
  }
  call_ = call;
  for (size_t index = next - first_kept_; index < kept_.size(); ++index) call->Send(kept_[index]);
  if (outcome_) call->Finish(*outcome_);
  last_served_ = Moment::clock::now();
  changed_.notify_all();
}

void Operation::WaitUntilDoneWith(const RpcCall& call) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return outcome_ || call_.get() != &call || call.abandoned(); });
}

void Operation::ReleaseUntil(std::string_view response_id) {
  const std::scoped_lock lock(mutex_);
  for (const uint64_t last = IndexOf(response_id); first_kept_ <= last;) DropOldest();
}

bool Operation::Cancel() {
  const std::scoped_lock lock(mutex_);
  if (outcome_ || context_->cancelled()) return false;
  context_->Cancel();
  changed_.notify_all();
  return true;
}

bool Operation::Tend() {
  const std::scoped_lock lock(mutex_);
  if (!IsAttached() || (outcome_ && call_->Backlog() == 0)) {
    if (call_->timed_out() && Moment::clock::now() - last_served_ < kPatienceAfterDeadline) return false;
    return kDetachedTimeout.HasPassed(last_served_, context_->settings());
  }
  last_served_ = Moment::clock::now();
  if (!outcome_ && call_->Backlog() == 0 && kProgressInterval.HasPassed(last_progress_, context_->settings())) {
    Response progress = ProgressOf(*context_);
    call_->Send(Record(progress, {}));
    last_progress_ = last_served_;
  }
  return false;
}

uint64_t Operation::IndexOf(std::string_view response_id) const {
  uint64_t index = 0;
  const auto [end, error] = std::from_chars(response_id.begin(), response_id.end(), index);
  if (error != std::errc() || end != response_id.end() || index >= first_kept_ + kept_.size()) {
    Fail(kPositionNotFound, "The operation {} has no response with that id.", id_);
  }
  return index;
}

RpcMessage Operation::Record(Response& response, const Buffer& arrow_data) {
  response.set_session_id(session_id_);
  response.set_server_side_session_id(server_side_session_id_);
  response.set_operation_id(id_);
  response.set_response_id(std::to_string(first_kept_ + kept_.size()));
  std::string bytes = response.SerializePartialAsString();
  if (arrow_data.exists()) AppendArrowDataHeader(arrow_data.size(), bytes);
  RpcMessage message = ToRpcMessage(bytes);
  if (arrow_data.exists()) message.push_back(arrow_data);

  const size_t limit = reattachable_ ? kMaxKeptBytes : 0;
  while (!kept_.empty() && kept_bytes_ - SizeOf(kept_.front()) >= limit) DropOldest();
  kept_bytes_ += SizeOf(message);
  return kept_.emplace_back(std::move(message));
}

void Operation::DropOldest() {
  kept_bytes_ -= SizeOf(kept_.front());
  kept_.pop_front();
  ++first_kept_;
}

void Operation::OnCallChanged() {
  const std::scoped_lock lock(mutex_);
  if (!reattachable_ && !IsAttached()) context_->Cancel();
  changed_.notify_all();
}

void Operations::Add(const std::shared_ptr<Operation>& operation) {
  const std::scoped_lock lock(mutex_);
  if (closed_) operation->Cancel();
  CheckNotAbandoned(operation->id());
  if (!operations_.emplace(operation->id(), operation).second) {
    Fail(kOperationExists, "The operation {} exists already.", operation->id());
  }
}

std::shared_ptr<Operation> Operations::Find(std::string_view id) {
  const std::scoped_lock lock(mutex_);
  const auto found = operations_.find(id);
  return found == operations_.end() ? nullptr : found->second;
}

std::shared_ptr<Operation> Operations::Get(std::string_view id) {
  if (std::shared_ptr<Operation> operation = Find(id)) return operation;
  const std::scoped_lock lock(mutex_);
  CheckNotAbandoned(id);
  Fail(kOperationNotFound, "The session has no operation {}.", id);
}

void Operations::Release(std::string_view id) {
  const std::shared_ptr<Operation> operation = Find(id);
  if (operation == nullptr) return;
  operation->Cancel();
  const std::scoped_lock lock(mutex_);
  operations_.erase(operation->id());
}

std::vector<std::string> Operations::Cancel(const std::function<bool(const Operation&)>& chosen) {
  std::vector<std::string> ids;
  for (const std::shared_ptr<Operation>& operation : List()) {
    if (chosen(*operation) && operation->Cancel()) ids.push_back(operation->id());
  }
  return ids;
}

void Operations::Close() {
  const std::scoped_lock lock(mutex_);
  closed_ = true;
  for (const auto& [id, operation] : operations_) operation->Cancel();
}

bool Operations::Tend() {
  const std::vector<std::shared_ptr<Operation>> operations = List();
  for (const std::shared_ptr<Operation>& operation : operations) {
    if (!operation->Tend()) continue;
    operation->Cancel();
    const std::scoped_lock lock(mutex_);
    operations_.erase(operation->id());
    if (abandoned_.size() == kMaxAbandonedIds) abandoned_.pop_front();
    abandoned_.push_back(operation->id());
  }
  return !operations.empty();
}

std::vector<std::shared_ptr<Operation>> Operations::List() {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Operation>> operations;
  for (const auto& [id, operation] : operations_) operations.push_back(operation);
  return operations;
}

void Operations::CheckNotAbandoned(std::string_view id) const {
  if (!std::ranges::contains(abandoned_, id)) return;
  Fail(kOperationAbandoned, "The operation {} was given up, because its client was away for longer than {} allows.", id,
       kDetachedTimeout.key());
}

}  // namespace firesteel::core
