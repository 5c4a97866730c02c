#include "plan/plan_text.h"
#include "plan/statements.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"

namespace firesteel::core {
namespace {

ExplainMode ModeOf(const Explain& explain) {
  if (explain.mode == Explain::Mode::kAnalyze) return ExplainMode::kAnalyze;
  return explain.mode == Explain::Mode::kExtended ? ExplainMode::kExtended : ExplainMode::kSimple;
}

/// The options of CREATE TEMPORARY VIEW ... USING may hold passwords.
PlanPtr WithoutOptions(const PlanPtr& command) {
  const auto* read = command->Is<CreateView>() ? command->input()->As<UnresolvedRead>() : nullptr;
  if (read == nullptr) return command;
  UnresolvedRead shown = *read;
  for (Option& option : shown.request.options) option.value = "(hidden)";
  return MakePlan(*command->As<CreateView>(), {MakePlan(std::move(shown))});
}

std::string ExplainText(const Plan& statement, const Session& session, QueryContext& context) {
  const ExplainMode mode = ModeOf(*statement.As<Explain>());
  const PlanPtr& explained = statement.input();
  if (FindCommand(*explained) == nullptr) {
    return Session::Explain(session.Analyze(explained, context).plan, mode, context);
  }
  if (mode == ExplainMode::kAnalyze) Fail(kUnsupportedFeature, "EXPLAIN ANALYZE takes a query, not a command.");
  return "== Command ==\n" + PlanText(*WithoutOptions(explained));
}

PlanPtr RunExplain(const Plan& statement, Session& session, QueryContext& context) {
  return CommandResult({{.name = "plan", .type = TypeId::kString}},
                       {{Value::String(ExplainText(statement, session, context))}});
}

const Command kExplain(KindOf<Explain>(), RunExplain);

}  // namespace
}  // namespace firesteel::core
