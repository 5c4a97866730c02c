#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "base/settings.h"
#include "plan/node.h"

namespace firesteel::core {

/// The innermost block of the SQL script that a statement belongs to, or 0. It is in the statement's own settings.
inline const Setting<int64_t> kScriptBlock{"spark.firesteel.internal.scriptBlock", "0"};

struct Variable {
  Value value;
  ExprPtr default_value;                     ///< Unresolved. May be null.
  std::string qualifier = "system.session";  ///< As it appears in generated names.
};

/// What DECLARE makes. A session's variable is named `x`, `session.x` or `system.session.x`. That of a script's block
/// is named `x` or `label.x`, and hides those outside the block. Thread-safe.
class VariableStore {
 public:
  /// Of a session's variable. Nothing if `name` has another qualifier.
  static std::optional<std::string> KeyOf(std::span<const std::string> name, const Settings& settings);

  std::optional<Variable> Find(std::span<const std::string> name, const Settings& settings) const;
  /// Changes what Find gives, if anything.
  void Assign(std::span<const std::string> name, const Settings& settings, Value value);

  /// These three concern the session's variables.
  void Put(const std::string& key, Variable variable);
  void Remove(const std::string& key);
  void CopyFrom(const VariableStore& original);

  /// Gives the value for kScriptBlock. `label` may be empty.
  int64_t OpenBlock(int64_t outer, std::string label);
  void CloseBlock(int64_t block);
  /// False if the block has a variable of that key.
  bool AddToBlock(int64_t block, const std::string& key, Variable variable);

 private:
  using Variables = std::map<std::string, Variable>;
  struct Block {
    int64_t outer = 0;
    std::string label;
    Variables variables;
  };

  /// Requires the lock.
  Variable* Lookup(std::span<const std::string> name, const Settings& settings) const;

  mutable std::mutex mutex_;
  mutable Variables variables_;
  mutable std::map<int64_t, Block> blocks_;
  int64_t blocks_opened_ = 0;
};

}  // namespace firesteel::core
