#pragma once

#include <vector>

#include "session/session.h"

namespace firesteel::core {

/// A constant of this type tells at start-up how to run one kind of statement.
class Command {
 public:
  /// Does the work, and gives an unresolved plan for the rows of its result.
  using Run = PlanPtr (*)(const Plan& statement, Session& session, QueryContext& context);
  Command(const NodeKind& kind, Run run);
};

/// nullptr for a query.
Command::Run FindCommand(const Plan& statement);

using ResultRows = std::vector<std::vector<Value>>;

PlanPtr CommandResult(Schema schema, const ResultRows& rows);

/// For a command that returns no rows.
PlanPtr NoResult();

/// A STRING column that is never NULL.
Field TextField(std::string name);

}  // namespace firesteel::core
