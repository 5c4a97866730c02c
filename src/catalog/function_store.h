#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "plan/node.h"

namespace firesteel::core {

/// The functions that a session has registered. Each is kept as an unresolved call without arguments. Names match
/// without case. Thread-safe.
class FunctionStore {
 public:
  /// Replaces any function of that name.
  void Register(std::string_view name, ExprPtr call);

  /// Whether there was such a function.
  bool Drop(std::string_view name);

  /// nullptr if there is none.
  ExprPtr Find(std::string_view name) const;

  /// The names, in lower case and in order.
  std::vector<std::string> List() const;

  void CopyFrom(const FunctionStore& original);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, ExprPtr> calls_;
};

}  // namespace firesteel::core
