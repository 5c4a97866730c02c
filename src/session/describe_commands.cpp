#include <nlohmann/json.hpp>

#include "plan/plan_text.h"
#include "plan/statements.h"
#include "session/command.h"

namespace firesteel::core {
namespace {

Value CommentOf(const Attribute& column) {
  const auto metadata = nlohmann::json::parse(column.metadata, nullptr, /*allow_exceptions=*/false);
  const auto comment = metadata.find("comment");
  if (comment == metadata.end() || !comment->is_string()) return Value::Null(TypeId::kString);
  return Value::String(comment->get<std::string>());
}

PlanPtr RunDescribe(const Plan& statement, Session& session, QueryContext& context) {
  const PlanPtr described = session.Analyze(statement.input(), context).plan;
  ResultRows rows;
  for (const Attribute& column : described->output()) {
    rows.push_back({Value::String(column.name), Value::String(column.type.ToString()), CommentOf(column)});
  }
  return CommandResult({TextField("col_name"), TextField("data_type"), {.name = "comment", .type = TypeId::kString}},
                       rows);
}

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

const Command kDescribe(KindOf<Describe>(), RunDescribe);
const Command kExplain(KindOf<Explain>(), RunExplain);

}  // namespace
}  // namespace firesteel::core
