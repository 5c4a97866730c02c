// The methods that manage a session, its artifacts and its operations.

#include <zlib.h>

#include <algorithm>

#include "connect/errors.h"
#include "connect/identifiers.h"
#include "connect/operation.h"
#include "connect/requests.h"
#include "connect/session_table.h"

namespace firesteel::core {
namespace {

/// One artifact, from its first chunk to its last. It is stored only if every checksum is right.
class IncomingArtifact {
 public:
  IncomingArtifact(ClientSession& client, std::string_view name)
      : name_(name), upload_(client.artifacts().StartUpload(name)) {}

  void Add(const pb::AddArtifactsRequest::ArtifactChunk& chunk) {
    const std::string_view bytes = chunk.data();
    const auto checksum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
    intact_ = intact_ && std::cmp_equal(checksum, chunk.crc());
    size_ += std::ssize(bytes);
    upload_->Append(bytes);
  }

  int64_t size() const { return size_; }

  void Finish(pb::AddArtifactsResponse& response) {
    if (intact_) upload_->Commit();
    pb::AddArtifactsResponse::ArtifactSummary& summary = *response.add_artifacts();
    summary.set_name(name_);
    summary.set_is_crc_successful(intact_);
  }

 private:
  std::string name_;
  std::unique_ptr<Artifacts::Upload> upload_;
  int64_t size_ = 0;
  bool intact_ = true;
};

void ReceiveChunks(const pb::AddArtifactsRequest::BeginChunkedArtifact& begin, RpcCall& call,
                   IncomingArtifact& artifact) {
  artifact.Add(begin.initial_chunk());
  for (int64_t received = 1; received < begin.num_chunks(); ++received) {
    const Parsed<pb::AddArtifactsRequest> next(call.Receive().value_or(""));
    if (!next->has_chunk()) Fail(kMalformedRequest, "The artifact {} lacks some of its chunks.", begin.name());
    artifact.Add(next->chunk());
  }
  if (artifact.size() != begin.total_bytes()) {
    Fail(kMalformedRequest, "The artifact {} has {} bytes, not {}.", begin.name(), artifact.size(),
         begin.total_bytes());
  }
}

void AddArtifacts(const std::shared_ptr<RpcCall>& call) {
  pb::AddArtifactsResponse response;
  while (const std::optional<std::string> bytes = call->Receive()) {
    const Parsed<pb::AddArtifactsRequest> request(*bytes);
    const std::shared_ptr<ClientSession> client = SessionOf(*request);
    response.MergeFrom(ResponseFrom<pb::AddArtifactsResponse>(*client));
    if (request->has_chunk()) Fail(kMalformedRequest, "A chunk came before the start of its artifact.");
    if (request->has_begin_chunk()) {
      IncomingArtifact artifact(*client, request->begin_chunk().name());
      ReceiveChunks(request->begin_chunk(), *call, artifact);
      artifact.Finish(response);
    }
    for (const auto& whole : request->batch().artifacts()) {
      IncomingArtifact artifact(*client, whole.name());
      artifact.Add(whole.data());
      artifact.Finish(response);
    }
  }
  call->Finish({}, ToRpcMessage(response.SerializeAsString()));
}

std::string ArtifactStatus(std::string_view bytes) {
  const Parsed<pb::ArtifactStatusesRequest> request(bytes);
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  auto response = ResponseFrom<pb::ArtifactStatusesResponse>(*client);
  for (const std::string& name : request->names()) {
    (*response.mutable_statuses())[name].set_exists(client->artifacts().Contains(name));
  }
  return response.SerializeAsString();
}

bool IsInterrupted(const Operation& operation, const pb::InterruptRequest& request) {
  switch (request.interrupt_type()) {
    case pb::InterruptRequest::INTERRUPT_TYPE_ALL:
      return true;
    case pb::InterruptRequest::INTERRUPT_TYPE_TAG:
      return std::ranges::contains(operation.tags(), request.operation_tag());
    case pb::InterruptRequest::INTERRUPT_TYPE_OPERATION_ID:
      return operation.id() == request.operation_id();
    default:
      Fail(kMalformedRequest, "The request does not say what to interrupt.");
  }
}

std::string Interrupt(std::string_view bytes) {
  const Parsed<pb::InterruptRequest> request(bytes);
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  auto response = ResponseFrom<pb::InterruptResponse>(*client);
  const auto chosen = [&](const Operation& operation) { return IsInterrupted(operation, *request); };
  for (const std::string& id : client->State<Operations>().Cancel(chosen)) response.add_interrupted_ids(id);
  return response.SerializeAsString();
}

void ReattachExecute(const std::shared_ptr<RpcCall>& call) {
  const Parsed<pb::ReattachExecuteRequest> request(ReceiveRequest(*call));
  const std::shared_ptr<Operation> operation = SessionOf(*request)->State<Operations>().Get(request->operation_id());
  std::optional<std::string_view> last_seen;
  if (request->has_last_response_id()) last_seen = request->last_response_id();
  operation->Attach(call, last_seen);
  operation->WaitUntilDoneWith(*call);
}

std::string ReleaseExecute(std::string_view bytes) {
  const Parsed<pb::ReleaseExecuteRequest> request(bytes);
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  auto response = ResponseFrom<pb::ReleaseExecuteResponse>(*client);
  auto& operations = client->State<Operations>();
  if (const std::shared_ptr<Operation> operation = operations.Find(request->operation_id())) {
    response.set_operation_id(operation->id());
    if (request->has_release_until()) operation->ReleaseUntil(request->release_until().response_id());
    if (request->has_release_all()) operations.Release(operation->id());
  }
  return response.SerializeAsString();
}

std::string ReleaseSession(std::string_view bytes) {
  const Parsed<pb::ReleaseSessionRequest> request(bytes);
  const std::shared_ptr<ClientSession> closed =
      CloseClientSession(request->user_context().user_id(), request->session_id(), request->allow_reconnect());
  pb::ReleaseSessionResponse response;
  response.set_session_id(request->session_id());
  if (closed != nullptr) response.set_server_side_session_id(closed->server_side_id());
  return response.SerializeAsString();
}

std::string CloneSession(std::string_view bytes) {
  const Parsed<pb::CloneSessionRequest> request(bytes);
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  const std::string new_id = request->new_session_id().empty() ? NewUuid() : request->new_session_id();
  const std::shared_ptr<ClientSession> clone = CloneClientSession(*client, request->user_context().user_id(), new_id);
  auto response = ResponseFrom<pb::CloneSessionResponse>(*client);
  response.set_new_session_id(clone->id());
  response.set_new_server_side_session_id(clone->server_side_id());
  return response.SerializeAsString();
}

const RpcMethod kAddArtifacts{ConnectPath("AddArtifacts"), AddArtifacts};
const RpcMethod kArtifactStatus{ConnectPath("ArtifactStatus"), ArtifactStatus};
const RpcMethod kInterrupt{ConnectPath("Interrupt"), Interrupt};
const RpcMethod kReattachExecute{ConnectPath("ReattachExecute"), ReattachExecute};
const RpcMethod kReleaseExecute{ConnectPath("ReleaseExecute"), ReleaseExecute};
const RpcMethod kReleaseSession{ConnectPath("ReleaseSession"), ReleaseSession};
const RpcMethod kCloneSession{ConnectPath("CloneSession"), CloneSession};

}  // namespace
}  // namespace firesteel::core
