#include "scheduler/task.h"

#include <algorithm>
#include <mutex>
#include <set>

namespace firesteel::core {
namespace {

std::map<std::string_view, TaskRunner::Run>& Runners() {
  static std::map<std::string_view, TaskRunner::Run> runners;
  return runners;
}

}  // namespace

ErrorClass InternErrorClass(std::string_view name, std::string_view sql_state, ErrorKind kind) {
  static std::mutex mutex;
  static auto* const kTexts = new std::set<std::string>;
  const std::scoped_lock lock(mutex);
  return {*kTexts->emplace(name).first, *kTexts->emplace(sql_state).first, kind};
}

Buffer CopyToBuffer(std::string_view bytes) {
  Buffer copy = Buffer::Allocate(bytes.size());
  std::ranges::copy(bytes, copy.mutable_data());
  return copy;
}

TaskRunner::TaskRunner(std::string_view kind, Run run) { Runners().emplace(kind, run); }

TaskRunner::Run FindTaskRunner(std::string_view kind) {
  const auto found = Runners().find(kind);
  if (found == Runners().end()) Fail(kUnsupportedFeature, "This process cannot run functions of the kind '{}'.", kind);
  return found->second;
}

}  // namespace firesteel::core
