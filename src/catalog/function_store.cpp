#include "catalog/function_store.h"

#include <utility>

#include "catalog/python_sources.h"

namespace firesteel::core {

void FunctionStore::Register(std::string_view name, ExprPtr call) {
  const std::scoped_lock lock(mutex_);
  calls_[AsciiLower(name)] = std::move(call);
}

bool FunctionStore::Drop(std::string_view name) {
  const std::scoped_lock lock(mutex_);
  return calls_.erase(AsciiLower(name)) > 0;
}

ExprPtr FunctionStore::Find(std::string_view name) const {
  const std::scoped_lock lock(mutex_);
  const auto found = calls_.find(AsciiLower(name));
  return found == calls_.end() ? nullptr : found->second;
}

std::vector<std::string> FunctionStore::List() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::string> names;
  names.reserve(calls_.size());
  for (const auto& [name, call] : calls_) {
    if (!name.starts_with(kPythonSourcePrefix)) names.push_back(name);
  }
  return names;
}

void FunctionStore::CopyFrom(const FunctionStore& original) {
  const std::scoped_lock lock(mutex_, original.mutex_);
  calls_ = original.calls_;
}

}  // namespace firesteel::core
