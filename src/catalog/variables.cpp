#include "catalog/variables.h"

#include <algorithm>
#include <array>
#include <utility>

#include "catalog/names.h"

namespace firesteel::core {

std::optional<std::string> VariableStore::KeyOf(std::span<const std::string> name, const Settings& settings) {
  constexpr auto kQualifier = std::to_array<std::string_view>({"system", "session"});
  const std::span<const std::string> qualifier = name.first(name.size() - 1);
  if (qualifier.size() > kQualifier.size() ||
      !std::ranges::equal(qualifier, std::span(kQualifier).last(qualifier.size()), EqualsIgnoreCase)) {
    return std::nullopt;
  }
  return NameKey(name.back(), settings.Get(kCaseSensitive));
}

std::optional<Variable> VariableStore::Find(std::span<const std::string> name, const Settings& settings) const {
  const std::optional<std::string> key = KeyOf(name, settings);
  const std::scoped_lock lock(mutex_);
  const auto found = key ? variables_.find(*key) : variables_.end();
  return found == variables_.end() ? std::nullopt : std::optional(found->second);
}

void VariableStore::Put(const std::string& key, Variable variable) {
  const std::scoped_lock lock(mutex_);
  variables_[key] = std::move(variable);
}

void VariableStore::Remove(const std::string& key) {
  const std::scoped_lock lock(mutex_);
  variables_.erase(key);
}

void VariableStore::CopyFrom(const VariableStore& original) {
  const std::scoped_lock lock(mutex_, original.mutex_);
  variables_ = original.variables_;
}

}  // namespace firesteel::core
