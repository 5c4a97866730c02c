#include "connect/python_rdd_task.h"

#include <array>
#include <cstring>
#include <map>
#include <memory>
#include <nlohmann/json.hpp>
#include <optional>
#include <utility>

#include "connect/context_state.h"
#include "connect/identifiers.h"
#include "connect/python_state.h"
#include "python/python_job.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::json;

constexpr std::string_view kKind = "python";

/// The body of the worker's kMore. The numbers of the streams that it has dropped follow.
struct StreamRequest {
  uint32_t stream;
  uint32_t input;
  uint32_t partition;
};

/// Takes a T off the front of `bytes`.
template <typename T>
T Take(std::string_view& bytes) {
  Check(bytes.size() >= sizeof(T), "the worker's message is whole");
  T value;
  std::memcpy(&value, bytes.data(), sizeof(T));
  bytes.remove_prefix(sizeof(T));
  return value;
}

/// A partition of an input that the worker is reading.
struct Stream {
  std::optional<Buffer> Next() { return read_ahead.has_value() ? std::exchange(read_ahead, {}) : reader->Next(); }

  std::unique_ptr<BlockReader> reader;
  std::optional<Buffer> read_ahead;
};

/// One call of a function in one worker. If it ends before the worker has, the worker is killed.
class Conversation {
 public:
  Conversation(Task& task, int64_t session)
      : task_(task),
        interrupt_([&task] { task.context().ThrowIfCancelled(); }),
        session_(PythonSession::Find(session, task.context().settings())) {}

  void Run(const Json& header, std::string_view program) {
    for (const uint32_t input : header.at("cached_inputs")) {
      Stream stream{.reader = task_.Open(input, task_.partition())};
      stream.read_ahead = stream.reader->Next();
      if (stream.read_ahead.has_value()) opened_early_.emplace(input, std::move(stream));
    }
    worker_ = session_->TakeWorker(PythonInterpreter(task_.context().settings()));
    Start(header, program);
    while (worker_ != nullptr) Handle(worker_->Receive(interrupt_));
  }

 private:
  void Start(const Json& header, std::string_view program) {
    const TaskIdentity& identity = task_.identity();
    const Json description{{"kind", "rdd"},
                           {"python_version", header.at("python_version")},
                           {"split", task_.partition()},
                           {"stage", identity.stage},
                           {"attempt", identity.attempt},
                           {"attempt_id", identity.attempt_id},
                           {"properties", identity.properties}};
    const std::string partition = std::to_string(identity.partition);
    const std::string text = description.dump();
    const bool is_new = worker_->HoldProgram(header.at("id").get<std::string>());
    const std::array<std::string_view, 3> parts{partition, text, is_new ? program : std::string_view()};
    worker_->Send(MessageKind::kStart, parts, interrupt_);
  }

  void Handle(const WorkerMessage& message) {
    if (message.kind == MessageKind::kRows) {
      if (!stopped_) Emit(message);
    } else if (message.kind == MessageKind::kMore) {
      if (!stopped_) SendNext(message.bytes());  // Otherwise the answer, kStop, is on its way.
    } else {
      session_->ReturnWorker(std::move(worker_));
      if (message.kind != MessageKind::kDone) Fail(kPythonException, "{}", message.bytes());
      if (!message.bytes().empty()) task_.Update(/*accumulator=*/0, std::string(message.bytes()));  // It names its own.
    }
  }

  /// The block is followed by its target.
  void Emit(const WorkerMessage& message) {
    const size_t size = message.body.size() - sizeof(uint32_t);
    std::string_view target = message.bytes().substr(size);
    stopped_ = task_.Emit({.bytes = message.body.Slice(0, size), .target = Take<uint32_t>(target)}) == Flow::kEnough;
    if (stopped_) worker_->Send(MessageKind::kStop, {}, interrupt_);
  }

  void SendNext(std::string_view bytes) {
    const auto request = Take<StreamRequest>(bytes);
    while (!bytes.empty()) streams_.erase(Take<uint32_t>(bytes));
    Stream& stream = streams_[request.stream];
    if (stream.reader == nullptr) stream = Open(request);
    if (const std::optional<Buffer> block = stream.Next()) {
      worker_->Send(MessageKind::kRows, std::array{std::string_view(block->data(), block->size())}, interrupt_);
    } else {
      worker_->Send(MessageKind::kEnd, {}, interrupt_);
    }
  }

  Stream Open(const StreamRequest& request) {
    if (request.partition == task_.partition()) {
      if (auto early = opened_early_.extract(request.input)) return std::move(early.mapped());
    }
    return {.reader = task_.Open(request.input, request.partition)};
  }

  Task& task_;
  const WorkerProcess::Interruption interrupt_;
  const std::shared_ptr<PythonSession> session_;
  std::map<uint32_t, Stream> opened_early_;  ///< By input.
  std::map<uint32_t, Stream> streams_;       ///< By the worker's numbers.
  std::unique_ptr<WorkerProcess> worker_;
  bool stopped_ = false;
};

/// The bytes are a line of JSON and the pickled program.
void RunPython(const std::string& bytes, Task& task) {
  const std::string_view text = bytes;
  const size_t line_end = text.find('\n');
  try {
    const Json header = Json::parse(text.substr(0, line_end));
    Conversation(task, header.at("session")).Run(header, text.substr(line_end + 1));
  } catch (const QueryError& error) {
    if (error.error_class().name != kWorkerExited.name) throw;
    Fail(kWorkerLost, "{}", error.message());
  }
}

const TaskRunner kRunner(kKind, RunPython);

}  // namespace

TaskFunction PythonRddFunction(std::string_view python_version, const std::vector<uint32_t>& cached_inputs,
                               std::string_view program) {
  const Json header{{"id", NewUuid()},
                    {"session", PythonSessionOf(*ContextSession()).id()},
                    {"python_version", python_version},
                    {"cached_inputs", cached_inputs}};
  return {.kind = std::string(kKind), .bytes = header.dump().append("\n").append(program)};
}

}  // namespace firesteel::core
