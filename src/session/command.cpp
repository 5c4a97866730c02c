#include "session/command.h"

#include <unordered_map>

#include "plan/memory_table.h"
#include "plan/unresolved_plans.h"

namespace firesteel::core {
namespace {

std::unordered_map<const NodeKind*, Command::Run>& Commands() {
  static std::unordered_map<const NodeKind*, Command::Run> commands;
  return commands;
}

}  // namespace

Command::Command(const NodeKind& kind, Run run) { Commands().emplace(&kind, run); }

Command::Run FindCommand(const Plan& statement) {
  const auto found = Commands().find(&statement.payload().kind());
  return found == Commands().end() ? nullptr : found->second;
}

PlanPtr CommandResult(Schema schema, const ResultRows& rows) {
  return MakePlan(UnresolvedTable{MakeValuesTable(std::move(schema), rows)});
}

PlanPtr NoResult() { return CommandResult({}, {}); }

Field TextField(std::string name) { return {.name = std::move(name), .type = TypeId::kString, .nullable = false}; }

}  // namespace firesteel::core
