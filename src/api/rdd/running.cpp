#include "api/rdd/running.h"

#include <map>
#include <utility>

#include "api/internals.h"
#include "exec/shipped_files.h"
#include "firesteel/spark_context.h"

namespace firesteel {
namespace {

constexpr core::ErrorClass kTaskFailed{"TASK_FAILED", "39000"};
constexpr core::ErrorClass kUnknownFunction{"TASK_FUNCTION_NOT_FOUND", "39000"};

constexpr std::string_view kNative = "native";

thread_local detail::Task* current_task = nullptr;

/// It changes only while the program or a library is loading.
std::map<std::string, detail::Loader>& Functions() {
  static std::map<std::string, detail::Loader> functions;
  return functions;
}

const core::TaskRunner kRunner(kNative, [](const std::string& program, core::Task& task) {
  const core::Settings& settings = task.context().settings();
  const bool is_remote = settings.Get(core::kUseExecutorProcesses) || settings.Find(core::kExecutorFolderKey);
  (is_remote ? core::RunInExecutor : core::RunInThisProcess)(program, task);
});

const core::TaskIdentity& CurrentIdentity() {
  if (current_task == nullptr) Raise(kInvalidArgument, "TaskContext is only for functions that run inside a task.");
  return current_task->engine().identity();
}

}  // namespace

core::TaskFunction core::AsTaskFunction(const detail::Closure& program) {
  return {std::string(kNative), detail::toBytes(program)};
}

void core::RunInThisProcess(const std::string& program, Task& task) {
  try {
    detail::Task call(task);
    detail::load<detail::Program>(detail::fromBytes<detail::Closure>(program))(call);
    call.finish();
  } catch (const QueryError&) {
    throw;
  } catch (const Error&) {
    throw;
  } catch (const std::exception& error) {
    Fail(kTaskFailed, "A function failed in partition {}: {}", task.partition(), error.what());
  } catch (...) {
    Fail(kTaskFailed, "A function threw something other than an exception in partition {}.", task.partition());
  }
}

int64_t TaskContext::stageId() { return CurrentIdentity().stage; }
int TaskContext::partitionId() { return static_cast<int>(CurrentIdentity().partition); }
int TaskContext::attemptNumber() { return static_cast<int>(CurrentIdentity().attempt); }

namespace detail {

const char* registerFunction(const char* type_name, Loader load) {
  // Types that are private to different source files may have one name. They register in the same order every time.
  std::string name = type_name;
  while (Functions().contains(name)) name += '+';
  return Functions().emplace(std::move(name), load).first->first.c_str();
}

Loader findFunction(const std::string& name) {
  const auto found = Functions().find(name);
  if (found == Functions().end()) {
    Raise(kUnknownFunction, "An executor lacks a function of the driver. Link it into the program: {}", name);
  }
  return found->second;
}

void failArgument(std::string_view message) { Raise(kInvalidArgument, "{}", message); }

Task::Task(core::Task& task) : task_(task), outer_(std::exchange(current_task, this)) {}
Task::~Task() { current_task = outer_; }

Task* Task::current() { return current_task; }
int Task::partition() const { return static_cast<int>(task_.partition()); }
void Task::throwIfCancelled() const { task_.context().ThrowIfCancelled(); }

void Task::read(size_t input, int partition, Callback<std::string_view> consume) {
  task_.Read(input, partition, [&](const core::Block& block) {
    consume(block.view());
    return is_stopped_ ? core::Flow::kEnough : core::Flow::kMore;
  });
}

void Task::emit(Writer& block) {
  if (block.size() > 0) emit({core::CopyToBuffer(block.view())});
  block.clear();
}

void Task::emit(core::Block block) {
  if (task_.Emit(std::move(block)) == core::Flow::kEnough) stop();
}

void Task::updateAtEnd(int64_t accumulator, std::function<void(Writer&)> write) {
  updates_.emplace_back(accumulator, std::move(write));
}

void Task::finish() {
  for (const auto& [accumulator, write] : updates_) {
    Writer update;
    write(update);
    task_.Update(accumulator, std::string(update.view()));
  }
}

}  // namespace detail
}  // namespace firesteel
