#include "plan/sql_scripts.h"

#include <algorithm>
#include <utility>

#include "catalog/names.h"
#include "plan/execute_immediate.h"
#include "plan/memory_table.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/nested_query.h"
#include "session/parsing.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotBoolean{"INVALID_BOOLEAN_STATEMENT", "22546"};

/// The jump that is on its way out to its label, or nullptr.
using Jump = const ScriptJump*;

/// The one that fits most closely, or nullptr.
const ScriptHandler* FindHandler(const ScriptBlock& block, const ErrorClass& error) {
  if (error.name == kCancelled.name) return nullptr;
  std::vector conditions{error.name, error.name.substr(0, error.name.find('.')), error.sql_state};
  if (error.sql_state.starts_with("02")) {
    conditions.push_back(ScriptHandler::kNotFound);
  } else if (!error.sql_state.starts_with("XX")) {
    conditions.push_back(ScriptHandler::kAnyError);
  }
  for (const std::string_view condition : conditions) {
    for (const ScriptHandler& handler : block.handlers) {
      if (std::ranges::contains(handler.conditions, condition)) return &handler;
    }
  }
  return nullptr;
}

/// Holds variables while it lives, and is meanwhile the `current` block.
class BlockScope {
 public:
  BlockScope(VariableStore& variables, int64_t& current, const std::string& label)
      : variables_(variables), current_(current), outer_(std::exchange(current, variables.OpenBlock(current, label))) {}
  BlockScope(const BlockScope&) = delete;
  BlockScope& operator=(const BlockScope&) = delete;
  ~BlockScope() { variables_.CloseBlock(std::exchange(current_, outer_)); }

 private:
  VariableStore& variables_;
  int64_t& current_;
  int64_t outer_;
};

class Interpreter {
 public:
  Interpreter(const SqlScript& script, Session& session, QueryContext& context) : session_(session), context_(context) {
    for (const auto& [name, value] : script.parameters) parameters_.named.emplace(name, value);
  }

  /// The rows of the last query that ran.
  const PlanPtr& result() const { return result_; }

  Jump Run(const Plan& step) {
    context_.ThrowIfCancelled();
    if (const auto* block = step.As<ScriptBlock>()) return RunBlock(*block, step.inputs());
    if (const auto* choice = step.As<ScriptChoice>()) return RunChoice(*choice, step.inputs());
    if (const auto* loop = step.As<ScriptLoop>()) {
      const Jump jump = loop->query.has_value() ? RunForEachRow(*loop, *step.input()) : RunLoop(*loop, *step.input());
      return Past(loop->label, jump);
    }
    if (const auto* statement = step.As<ScriptStatement>()) RunStatement(statement->text);
    return step.As<ScriptJump>();
  }

 private:
  struct Rows {
    Schema schema;
    std::vector<Batch> batches;
  };

  /// What is left of `jump` outside the block or loop with this label.
  static Jump Past(const std::string& label, Jump jump) {
    return jump != nullptr && jump->label == label ? nullptr : jump;
  }

  /// Nothing for a command.
  std::optional<Rows> Execute(const Origin& text) {
    NestedQuery query(session_, context_, block_);
    QueryContext& context = query.context();
    const PlanPtr statement =
        ParseScriptStatement(text, context.settings(), WithConstants(parameters_, session_, context));
    const StatementResult result = session_.Run(statement, context);
    const bool is_query = FindCommand(*statement) == nullptr || statement->Is<ExecuteImmediate>();
    if (!is_query || !result.returns_rows()) return std::nullopt;
    return Rows{SchemaOf(result.plan->output()), Session::Collect(result.plan, context)};
  }

  void RunStatement(const Origin& text) {
    if (const std::optional<Rows> rows = Execute(text)) {
      result_ = MakePlan(UnresolvedTable{MakeMemoryTable(rows->schema, rows->batches)});
    }
  }

  /// With a `subject`, whether the expression equals it.
  Value Evaluate(const Origin& text, const std::optional<Value>& subject = std::nullopt) {
    NestedQuery query(session_, context_, block_);
    QueryContext& context = query.context();
    ExprPtr expr = ParseScriptExpression(text, context.settings(), WithConstants(parameters_, session_, context));
    if (subject.has_value()) expr = MakeUnresolvedCall("=", {MakeLiteral(*subject), expr}, text);
    return EvaluateAlone(expr, session_, context);
  }

  bool Holds(const Origin& test, const std::optional<Value>& subject = std::nullopt) {
    const Value value = Evaluate(test, subject);
    if (!value.type().Is(TypeId::kBoolean)) {
      FailAt(test, kNotBoolean, "This condition is {}, but must be BOOLEAN.", value.type().ToSql());
    }
    return !value.is_null() && value.AsBoolean();
  }

  Jump RunBlock(const ScriptBlock& block, const std::vector<PlanPtr>& steps) {
    const BlockScope open(session_.catalog().variables(), block_, block.label);
    try {
      for (const PlanPtr& step : steps) {
        if (const Jump jump = Run(*step)) return Past(block.label, jump);
      }
      return nullptr;
    } catch (const QueryError& error) {
      const ScriptHandler* handler = FindHandler(block, error.error_class());
      if (handler == nullptr) throw;
      return Past(block.label, Run(*handler->step));
    }
  }

  Jump RunChoice(const ScriptChoice& choice, const std::vector<PlanPtr>& branches) {
    const std::optional<Value> subject =
        choice.subject.has_value() ? std::optional(Evaluate(*choice.subject)) : std::nullopt;
    for (size_t i = 0; i < branches.size(); ++i) {
      if (i == choice.tests.size() || Holds(choice.tests[i], subject)) return Run(*branches[i]);
    }
    return nullptr;
  }

  /// Gives a jump only if it ends the loop.
  Jump RunBody(const ScriptLoop& loop, const Plan& body) {
    const Jump jump = Run(body);
    return jump != nullptr && jump->iterates ? Past(loop.label, jump) : jump;
  }

  Jump RunLoop(const ScriptLoop& loop, const Plan& body) {
    while (!loop.while_true.has_value() || Holds(*loop.while_true)) {
      if (const Jump jump = RunBody(loop, body)) return jump;
      if (loop.until_true.has_value() && Holds(*loop.until_true)) break;
    }
    return nullptr;
  }

  Jump RunForEachRow(const ScriptLoop& loop, const Plan& body) {
    const std::optional<Rows> rows = Execute(*loop.query);
    if (!rows.has_value()) FailAt(*loop.query, kUnsupportedFeature, "FOR takes a query, not a command.");
    VariableStore& variables = session_.catalog().variables();
    for (const Batch& batch : rows->batches) {
      const std::vector<Vector> columns = batch.columns();
      for (size_t row = 0; row < batch.size(); ++row) {
        const BlockScope open(variables, block_, loop.row_name);
        for (size_t i = 0; i < rows->schema.size(); ++i) {
          const std::string key = NameKey(rows->schema[i].name, context_.settings().Get(kCaseSensitive));
          if (variables.AddToBlock(block_, key, {.value = columns[i].GetValue(row)})) continue;
          FailAt(*loop.query, kUnsupportedFeature, "Two columns of this query are named {}.", QuoteName(key));
        }
        if (const Jump jump = RunBody(loop, body)) return jump;
      }
    }
    return nullptr;
  }

  Session& session_;
  QueryContext& context_;
  SqlParameters parameters_;
  int64_t block_ = 0;
  PlanPtr result_ = NoResult();
};

PlanPtr RunSqlScript(const Plan& statement, Session& session, QueryContext& context) {
  Interpreter interpreter(*statement.As<SqlScript>(), session, context);
  interpreter.Run(*statement.input());
  return interpreter.result();
}

const Command kScript(KindOf<SqlScript>(), RunSqlScript);

}  // namespace
}  // namespace firesteel::core
