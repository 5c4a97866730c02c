#include "python/python_session.h"

#include <algorithm>
#include <deque>
#include <filesystem>
#include <unordered_map>
#include <utility>

#include "python/worker_process.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSessionEnded{"INVALID_HANDLE.SESSION_CLOSED", "HY000"};

constexpr std::string_view kShippedContext = "context";

/// An executor is not told when a session ends, so it keeps the idle workers of only the latest.
constexpr size_t kMostStandIns = 8;

std::string ShippedName(int64_t session) { return Format("session-{}", session); }

std::list<ShippedFiles> ShipContext() {
  std::list<ShippedFiles> shipped;
  const std::optional<std::filesystem::path> folder = ContextFolder();
  if (!folder.has_value()) return shipped;
  for (const char* part : {"broadcasts", "files", "task.json"}) {
    shipped.emplace_back(Format("{}/{}", kShippedContext, part), *folder / part);
  }
  return shipped;
}

struct OpenSessions {
  std::mutex mutex;
  std::unordered_map<int64_t, std::weak_ptr<PythonSession>> by_id;
  int64_t last_id = 0;
  std::list<ShippedFiles> context = ShipContext();
  std::deque<std::shared_ptr<PythonSession>> stand_ins;  ///< The latest first.
};

OpenSessions& Sessions() {
  static auto* const kSessions = new OpenSessions;  // Tasks may still be running when the process exits.
  return *kSessions;
}

}  // namespace

std::shared_ptr<PythonSession> PythonSession::Create(std::string folder) {
  OpenSessions& sessions = Sessions();
  const std::scoped_lock lock(sessions.mutex);
  std::erase_if(sessions.by_id, [](const auto& entry) { return entry.second.expired(); });
  auto session = std::make_shared<PythonSession>(++sessions.last_id, std::move(folder));
  for (const char* part : {"archives", "files", "pyfiles"}) {
    session->shipped_.emplace_back(Format("{}/{}", ShippedName(session->id()), part), session->folder() + "/" + part);
  }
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

std::shared_ptr<PythonSession> PythonSession::Find(int64_t id, const Settings& settings) {
  const std::optional<std::filesystem::path> folder = ShippedFiles::FindCopy(ShippedName(id), settings);
  if (!folder.has_value()) return Find(id);
  auto& stand_ins = Sessions().stand_ins;
  const std::scoped_lock lock(Sessions().mutex);
  if (const auto found = std::ranges::find(stand_ins, folder->string(), &PythonSession::folder);
      found != stand_ins.end()) {
    std::rotate(stand_ins.begin(), found, found + 1);
    return stand_ins.front();
  }
  std::vector<std::string> variables;
  const std::filesystem::path context = *ShippedFiles::FindCopy(kShippedContext, settings);
  if (std::filesystem::exists(context)) variables.push_back(Format("{}={}", kContextFolderVariable, context.string()));
  if (stand_ins.size() == kMostStandIns) stand_ins.pop_back();
  return stand_ins.emplace_front(std::make_shared<PythonSession>(id, *folder, std::move(variables)));
}

PythonSession::PythonSession(int64_t id, std::string folder, std::vector<std::string> variables)
    : id_(id), folder_(std::move(folder)), variables_(std::move(variables)) {}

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
  return std::make_unique<WorkerProcess>(python, variables_);
}

void PythonSession::ReturnWorker(std::unique_ptr<WorkerProcess> worker) {
  const std::scoped_lock lock(mutex_);
  idle_workers_.push_back(std::move(worker));
}

}  // namespace firesteel::core
