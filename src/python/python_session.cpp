#include "python/python_session.h"

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "python/worker_process.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSessionEnded{"INVALID_HANDLE.SESSION_CLOSED", "HY000"};

struct OpenSessions {
  std::mutex mutex;
  std::unordered_map<int64_t, std::weak_ptr<PythonSession>> by_id;
  int64_t last_id = 0;
};

OpenSessions& Sessions() {
  static OpenSessions sessions;
  return sessions;
}

}  // namespace

std::shared_ptr<PythonSession> PythonSession::Create(std::string folder) {
  OpenSessions& sessions = Sessions();
  const std::scoped_lock lock(sessions.mutex);
  std::erase_if(sessions.by_id, [](const auto& entry) { return entry.second.expired(); });
  auto session = std::make_shared<PythonSession>(++sessions.last_id, std::move(folder));
  sessions.by_id.emplace(session->id(), session);
  return session;
}

std::shared_ptr<PythonSession> PythonSession::Find(int64_t id) {
  OpenSessions& sessions = Sessions();
  const std::scoped_lock lock(sessions.mutex);
  const auto found = sessions.by_id.find(id);
  std::shared_ptr<PythonSession> session = found == sessions.by_id.end() ? nullptr : found->second.lock();
  if (session == nullptr) Fail(kSessionEnded, "The query calls a Python function of a session that has ended.");
  return session;
}

PythonSession::PythonSession(int64_t id, std::string folder) : id_(id), folder_(std::move(folder)) {}

PythonSession::~PythonSession() = default;

void PythonSession::AddAccumulatorUpdates(std::string updates) {
  const std::scoped_lock lock(mutex_);
  accumulator_updates_.push_back(std::move(updates));
}

std::vector<std::string> PythonSession::TakeAccumulatorUpdates() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(accumulator_updates_, {});
}

std::unique_ptr<WorkerProcess> PythonSession::TakeWorker(const std::string& python) {
  {
    const std::scoped_lock lock(mutex_);
    std::erase_if(idle_workers_, [&](const std::unique_ptr<WorkerProcess>& worker) {
      return worker->python() != python || worker->HasExited();
    });
    if (!idle_workers_.empty()) {
      std::unique_ptr<WorkerProcess> worker = std::move(idle_workers_.back());
      idle_workers_.pop_back();
      return worker;
    }
  }
  return std::make_unique<WorkerProcess>(python);
}

void PythonSession::ReturnWorker(std::unique_ptr<WorkerProcess> worker) {
  const std::scoped_lock lock(mutex_);
  idle_workers_.push_back(std::move(worker));
}

}  // namespace firesteel::core
