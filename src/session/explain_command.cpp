#include <set>

#include "base/secrets.h"
#include "plan/plan_text.h"
#include "plan/statements.h"
#include "session/command.h"
#include "session/redaction.h"

namespace firesteel::core {
namespace {

ExplainMode ModeOf(const Explain& explain) {
  if (explain.mode == Explain::Mode::kAnalyze) return ExplainMode::kAnalyze;
  return explain.mode == Explain::Mode::kExtended ? ExplainMode::kExtended : ExplainMode::kSimple;
}

/// A command's text lists its strings, among them each key of its options and properties and then the value.
class SecretFinder final : public MemberWalker {
 public:
  explicit SecretFinder(const Settings& settings) : settings_(settings) {}

  void Walk(const Plan& node) {
    node.payload().Inspect(*this);
    for (const PlanPtr& input : node.inputs()) Walk(*input);
  }

  void Visit(int64_t& /*number*/) override { follows_secret_key_ = false; }

  void Visit(std::string& text) override {
    if (follows_secret_key_ && !text.empty()) secrets_.insert(text);
    follows_secret_key_ = Redact(text, "", settings_) == kRedacted;
  }

  std::string Hide(std::string text) const {
    for (const std::string& secret : secrets_) ReplaceAll(text, ", " + secret, Format(", {}", kRedacted));
    return text;
  }

 private:
  const Settings& settings_;
  bool follows_secret_key_ = false;
  std::set<std::string, std::greater<>> secrets_;  ///< Each comes before those that it starts with.
};

std::string ExplainText(const Plan& statement, const Session& session, QueryContext& context) {
  const ExplainMode mode = ModeOf(*statement.As<Explain>());
  const PlanPtr& explained = statement.input();
  if (FindCommand(*explained) == nullptr) {
    return Session::Explain(session.Analyze(explained, context).plan, mode, context);
  }
  if (mode == ExplainMode::kAnalyze) Fail(kUnsupportedFeature, "EXPLAIN ANALYZE takes a query, not a command.");
  SecretFinder secrets(context.settings());
  secrets.Walk(*explained);
  return RedactPlan(secrets.Hide("== Command ==\n" + PlanText(*explained)), context.settings());
}

PlanPtr RunExplain(const Plan& statement, Session& session, QueryContext& context) {
  return CommandResult({{.name = "plan", .type = TypeId::kString}},
                       {{Value::String(ExplainText(statement, session, context))}});
}

const Command kExplain(KindOf<Explain>(), RunExplain);

}  // namespace
}  // namespace firesteel::core
