#include "plan/plan_text.h"
#include "plan/statements.h"
#include "session/command.h"

namespace firesteel::core {
namespace {

ExplainMode ModeOf(const Explain& explain) {
  if (explain.mode == Explain::Mode::kAnalyze) return ExplainMode::kAnalyze;
  return explain.mode == Explain::Mode::kExtended ? ExplainMode::kExtended : ExplainMode::kSimple;
}

std::string ExplainText(const Plan& statement, const Session& session, QueryContext& context) {
  const ExplainMode mode = ModeOf(*statement.As<Explain>());
  const PlanPtr& explained = statement.input();
  if (FindCommand(*explained) == nullptr) {
    return Session::Explain(session.Analyze(explained, context).plan, mode, context);
  }
  if (mode == ExplainMode::kAnalyze) Fail(kUnsupportedFeature, "EXPLAIN ANALYZE takes a query, not a command.");
  return "== Command ==\n" + PlanText(*explained);
}

PlanPtr RunExplain(const Plan& statement, Session& session, QueryContext& context) {
  return CommandResult({{.name = "plan", .type = TypeId::kString}},
                       {{Value::String(ExplainText(statement, session, context))}});
}

const Command kExplain(KindOf<Explain>(), RunExplain);

}  // namespace
}  // namespace firesteel::core
