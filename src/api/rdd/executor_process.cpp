#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>

#include "api/internals.h"
#include "api/rdd/records.h"
#include "api/rdd/running.h"
#include "base/child_process.h"
#include "exec/shipped_files.h"
#include "firesteel/spark_context.h"

// The driver sends kRun, and then answers what the executor asks until that sends kDone or kFailed. Each call of Task
// is one exchange, and exchanges nest as the calls do.
namespace firesteel::core {
namespace {

constexpr ErrorClass kNotOnDriver{"CONTEXT_ONLY_VALID_ON_DRIVER", "0A000", ErrorKind::kUnsupported};

constexpr const char* kExecutorVariable = "FIRESTEEL_EXECUTOR";
constexpr int kExecutorSocket = 3;

constexpr const char* kThisProgram = "/proc/self/exe";
constexpr const char* kShippedProgram = "application";

bool can_start_as_executor = false;

enum class Kind : uint64_t { kRun, kRead, kBlock, kEmit, kFlow, kUpdate, kBroadcast, kDone, kFailed };

struct Header {
  Kind kind = Kind::kDone;
  int64_t first = 0;
  int64_t second = 0;
  size_t size = 0;
};

struct Message : Header {
  Buffer bytes;

  Flow flow() const { return static_cast<Flow>(first); }
};

struct Assignment {
  std::string program;
  uint32_t partition = 0;
  TaskIdentity identity;
  Settings::Entries settings;
  size_t memory = 0;

  auto fields() {
    return std::tie(program, partition, identity.stage, identity.partition, identity.attempt, identity.attempt_id,
                    identity.properties, settings, memory);
  }
};

/// The description, class and SQLSTATE of an error.
using Failure = std::tuple<std::string, std::string, std::string>;

struct PeerGone : std::exception {
  explicit PeerGone(int closed) : socket(closed) {}
  int socket;
};

class Channel {
 public:
  /// Waiting ends when `context`, if any, is cancelled.
  Channel(int socket, const QueryContext* context) : socket_(socket), context_(context) {}

  void Send(Header header, std::string_view bytes = {}) const {
    header.size = bytes.size();
    for (std::string_view rest : {std::string_view(reinterpret_cast<const char*>(&header), sizeof(header)), bytes}) {
      while (!rest.empty()) rest.remove_prefix(Moved(send(socket_, rest.data(), rest.size(), MSG_NOSIGNAL)));
    }
  }
  void SendFlow(Flow flow) const { Send({Kind::kFlow, std::to_underlying(flow)}); }

  Message Receive() const {
    Header header;
    Fill(reinterpret_cast<char*>(&header), sizeof(header));
    Message message{header, Buffer::Allocate(header.size)};
    Fill(message.bytes.mutable_data(), header.size);
    return message;
  }

 private:
  size_t Moved(ssize_t count) const {
    if (count < 0 && errno == EINTR) return 0;
    if (count <= 0) throw PeerGone(socket_);
    return static_cast<size_t>(count);
  }

  void Fill(char* bytes, size_t size) const {
    constexpr int kPatienceMillis = 20;
    for (size_t done = 0; done < size; done += Moved(recv(socket_, bytes + done, size - done, 0))) {
      pollfd readable{.fd = socket_, .events = POLLIN};
      while (context_ != nullptr && poll(&readable, 1, kPatienceMillis) <= 0) context_->ThrowIfCancelled();
    }
  }

  int socket_;
  const QueryContext* context_;
};

// In the executor:

class RemoteTask final : public Task {
 public:
  RemoteTask(const Channel& channel, const Assignment& assignment, QueryContext& context)
      : channel_(channel), assignment_(assignment), context_(context) {}

  uint32_t partition() const override { return assignment_.partition; }
  const TaskIdentity& identity() const override { return assignment_.identity; }
  QueryContext& context() const override { return context_; }

  Flow Read(size_t input, uint32_t partition, const BlockCallback& consume) override {
    channel_.Send({Kind::kRead, static_cast<int64_t>(input), partition});
    while (true) {
      const Message message = channel_.Receive();
      if (message.kind == Kind::kFlow) return message.flow();
      channel_.SendFlow(consume({message.bytes}));
    }
  }

  std::unique_ptr<BlockReader> Open(size_t /*input*/, uint32_t /*partition*/) override {
    FailInternally("C++ steps do not pull their inputs");
  }

  Flow Emit(Block block) override {
    channel_.Send({Kind::kEmit, block.target}, block.view());
    return channel_.Receive().flow();
  }

  void Update(int64_t accumulator, std::string update) override { channel_.Send({Kind::kUpdate, accumulator}, update); }

  Buffer Broadcast(int64_t id) override {
    channel_.Send({Kind::kBroadcast, id});
    return channel_.Receive().bytes;
  }

 private:
  const Channel& channel_;
  const Assignment& assignment_;
  QueryContext& context_;
};

void RunAssignment(const Channel& channel) {
  const auto assignment = detail::fromBytes<Assignment>(ViewOf(channel.Receive().bytes));
  MemoryBudget::SetLimit(assignment.memory);
  Settings settings;
  for (const auto& [key, text] : assignment.settings) settings.Set(key, text);
  settings.Set(kThreads.key(), "1");
  // On a cluster, nobody tells this process that a broadcast has been destroyed.
  static int64_t last_stage = -1;
  const bool is_new_stage = std::exchange(last_stage, assignment.identity.stage) != assignment.identity.stage;
  if (is_new_stage && assignment.settings.contains(kExecutorFolderKey)) ForgetBroadcasts();
  QueryContext context(std::move(settings));
  RemoteTask task(channel, assignment, context);
  try {
    Guarded([&] { RunInThisProcess(assignment.program, task); });
    std::fflush(nullptr);
    channel.Send({Kind::kDone});
  } catch (const Error& error) {
    std::fflush(nullptr);
    channel.Send({Kind::kFailed}, detail::toBytes(Failure(error.what(), error.errorClass(), error.sqlState())));
  }
}

// In the driver:

/// Answers the executor until it sends `awaited`.
Message Serve(const Channel& channel, Task& task, Kind awaited) {
  const auto pass_on = [&](const Block& block) {
    channel.Send({Kind::kBlock}, block.view());
    return Serve(channel, task, Kind::kFlow).flow();
  };
  while (true) {
    Message message = channel.Receive();
    if (message.kind == awaited) return message;
    switch (message.kind) {
      case Kind::kRead:
        channel.SendFlow(task.Read(message.first, message.second, pass_on));
        break;
      case Kind::kEmit:
        channel.SendFlow(task.Emit({message.bytes, static_cast<uint32_t>(message.first)}));
        break;
      case Kind::kUpdate:
        task.Update(message.first, std::string(ViewOf(message.bytes)));
        break;
      case Kind::kBroadcast:
        channel.Send({Kind::kBlock}, ViewOf(task.Broadcast(message.first)));
        break;
      default:
        Check(message.kind == Kind::kFailed, "an executor ends each exchange that it starts");
        throw std::make_from_tuple<Error>(detail::fromBytes<Failure>(ViewOf(message.bytes)));
    }
  }
}

/// A program that was shipped may not find the library where it was built.
std::string LibraryVariable() {
  Dl_info library{};
  Check(dladdr(&kNotOnDriver, &library) != 0, "the library knows its path");
  return "LD_LIBRARY_PATH=" + std::filesystem::path(library.dli_fname).parent_path().string();
}

/// Each task that may run at the same time gets as much.
size_t MemoryShare(const QueryContext& context, bool is_on_cluster) {
  if (!is_on_cluster) return MemoryBudget::Limit() / context.threads();
  return MemoryBudget::Limit() / ParseSetting<int64_t>(kExecutorCoresKey, *context.settings().Find(kExecutorCoresKey));
}

/// Only a QueryError keeps its class on the way to the driver.
[[noreturn]] void ThrowForDriver(const Error& error) {
  std::string_view message = error.what();
  if (const std::string start = Format("[{}] ", error.errorClass()); message.starts_with(start)) {
    message.remove_prefix(start.size());
  }
  Fail(InternErrorClass(error.errorClass(), error.sqlState(), ErrorKind::kGeneric), "{}",
       message.substr(0, message.rfind(" SQLSTATE: ")));
}

struct ExecutorProcess {
  Descriptor socket;
  ChildProcess process;

  explicit ExecutorProcess(const std::string& program) {
    int ends[2] = {-1, -1};
    int error = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0 ? 0 : errno;
    socket.Reset(ends[0]);
    Descriptor theirs;
    theirs.Reset(ends[1]);
    const ChildProcess::Redirection files[] = {{theirs.number(), kExecutorSocket}, {ChildProcess::kNoInput, 0}};
    std::vector<std::string> variables{Format("{}=1", kExecutorVariable)};
    if (program != kThisProgram) variables.push_back(LibraryVariable());
    if (error == 0) error = process.Start({program}, files, std::move(variables));
    if (error != 0) Fail(kWorkerLost, "An executor could not be started: {}.", std::generic_category().message(error));
  }
};

class IdleExecutors {
 public:
  /// Never destroyed, since contexts may outlive any other static. Executors exit when their socket closes.
  static IdleExecutors& Get() {
    static auto* const kIdle = new IdleExecutors;
    return *kIdle;
  }

  std::unique_ptr<ExecutorProcess> Take(const std::string& program) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_, [](const auto& entry) { return entry.second->process.HasExited(); });
    auto idle = idle_.extract(program);
    return idle.empty() ? std::make_unique<ExecutorProcess>(program) : std::move(idle.mapped());
  }

  void Return(const std::string& program, std::unique_ptr<ExecutorProcess> executor) {
    const std::scoped_lock lock(mutex_);
    idle_.emplace(program, std::move(executor));
  }

  void Clear() {
    const std::scoped_lock lock(mutex_);
    idle_.clear();
  }

 private:
  std::mutex mutex_;
  std::multimap<std::string, std::unique_ptr<ExecutorProcess>> idle_;  ///< By their programs.
};

}  // namespace

void RunInExecutor(const std::string& program, Task& task) {
  const QueryContext& context = task.context();
  const std::optional<std::filesystem::path> copy = ShippedFiles::FindCopy(kShippedProgram, context.settings());
  const std::string path = copy.value_or(kThisProgram);
  const Assignment assignment{program, task.partition(), task.identity(), context.settings().entries(),
                              MemoryShare(context, copy.has_value())};
  std::unique_ptr<ExecutorProcess> executor = IdleExecutors::Get().Take(path);
  const Channel channel(executor->socket.number(), &context);
  try {
    channel.Send({Kind::kRun}, detail::toBytes(assignment));
    Serve(channel, task, Kind::kDone);
  } catch (const Error& error) {
    if (copy.has_value()) ThrowForDriver(error);
    throw;
  } catch (const PeerGone& gone) {
    if (gone.socket != executor->socket.number()) throw;  // It belongs to a function further up this thread's stack.
    Fail(kWorkerLost, "An executor {} in partition {}. Check that main() starts with firesteel::serveIfExecutor().",
         DescribeExit(executor->process.KillAndReap()), task.partition());
  }
  IdleExecutors::Get().Return(path, std::move(executor));
}

void ShipProgram() {
  if (!can_start_as_executor) {
    Raise(kUnsupportedFeature, "To run RDDs on a cluster, call firesteel::serveIfExecutor() first in main().");
  }
  static const ShippedFiles kShipped(kShippedProgram, kThisProgram);
}

void StopIdleExecutors() { IdleExecutors::Get().Clear(); }

void CheckOnDriver() {
  if (detail::Task::current() != nullptr) {
    Raise(kNotOnDriver, "An RDD or a SparkContext cannot be used inside a task. Use a join or a broadcast instead.");
  }
  if (std::getenv(kExecutorVariable) != nullptr) {
    Raise(kNotOnDriver, "This process was started as an executor. Call firesteel::serveIfExecutor() first in main().");
  }
}

}  // namespace firesteel::core

void firesteel::serveIfExecutor() {
  core::can_start_as_executor = true;
  if (std::getenv(core::kExecutorVariable) == nullptr) return;
  unsetenv(core::kExecutorVariable);
  fcntl(core::kExecutorSocket, F_SETFD, FD_CLOEXEC);
  try {
    const core::Channel channel(core::kExecutorSocket, nullptr);
    while (true) core::RunAssignment(channel);
  } catch (const core::PeerGone&) {
    std::_Exit(EXIT_SUCCESS);
  }
}
