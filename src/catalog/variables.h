#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "base/settings.h"
#include "plan/node.h"

namespace firesteel::core {

struct Variable {
  Value value;
  ExprPtr default_value;  ///< Unresolved. May be null.
};

/// What DECLARE makes. Each is named `x`, `session.x` or `system.session.x`. Thread-safe.
class VariableStore {
 public:
  /// Nothing if `name` has another qualifier.
  static std::optional<std::string> KeyOf(std::span<const std::string> name, const Settings& settings);

  std::optional<Variable> Find(std::span<const std::string> name, const Settings& settings) const;
  void Put(const std::string& key, Variable variable);
  void Remove(const std::string& key);
  void CopyFrom(const VariableStore& original);

 private:
  mutable std::mutex mutex_;
  std::map<std::string, Variable> variables_;
};

}  // namespace firesteel::core
