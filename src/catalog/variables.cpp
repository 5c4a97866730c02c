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

Variable* VariableStore::Lookup(std::span<const std::string> name, const Settings& settings) const {
  const std::string key = NameKey(name.back(), settings.Get(kCaseSensitive));
  auto block = blocks_.find(settings.Get(kScriptBlock));
  for (; block != blocks_.end(); block = blocks_.find(block->second.outer)) {
    auto& [outer, label, variables] = block->second;
    const bool is_reached = name.size() == 1 || (name.size() == 2 && EqualsIgnoreCase(name.front(), label));
    if (is_reached && variables.contains(key)) return &variables.at(key);
  }
  return KeyOf(name, settings).has_value() && variables_.contains(key) ? &variables_.at(key) : nullptr;
}

std::optional<Variable> VariableStore::Find(std::span<const std::string> name, const Settings& settings) const {
  const std::scoped_lock lock(mutex_);
  const Variable* variable = Lookup(name, settings);
  return variable == nullptr ? std::nullopt : std::optional(*variable);
}

void VariableStore::Assign(std::span<const std::string> name, const Settings& settings, Value value) {
  const std::scoped_lock lock(mutex_);
  if (Variable* variable = Lookup(name, settings)) variable->value = std::move(value);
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

int64_t VariableStore::OpenBlock(int64_t outer, std::string label) {
  const std::scoped_lock lock(mutex_);
  blocks_[++blocks_opened_] = {.outer = outer, .label = std::move(label)};
  return blocks_opened_;
}

void VariableStore::CloseBlock(int64_t block) {
  const std::scoped_lock lock(mutex_);
  blocks_.erase(block);
}

bool VariableStore::AddToBlock(int64_t block, const std::string& key, Variable variable) {
  const std::scoped_lock lock(mutex_);
  Block& owner = blocks_.at(block);
  variable.qualifier = owner.label.empty() ? "local" : "local." + owner.label;
  return owner.variables.emplace(key, std::move(variable)).second;
}

}  // namespace firesteel::core
