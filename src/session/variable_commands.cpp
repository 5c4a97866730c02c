#include <set>

#include "catalog/names.h"
#include "plan/execute_immediate.h"
#include "plan/memory_table.h"
#include "plan/plan_runner.h"
#include "plan/table_statements.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "sql/parameters.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kVariableExists{"VARIABLE_ALREADY_EXISTS", "42723", ErrorKind::kAnalysis};
constexpr ErrorClass kVariableNotFound{"VARIABLE_NOT_FOUND", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kUnresolvedVariable{"UNRESOLVED_VARIABLE", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kAssignedTwice{"DUPLICATE_ASSIGNMENTS", "42701", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongValueCount{"ASSIGNMENT_ARITY_MISMATCH", "42802", ErrorKind::kAnalysis};
constexpr ErrorClass kTextOfOtherType{"INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNullText{"NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "22004", ErrorKind::kAnalysis};
constexpr ErrorClass kNestedExecute{"NESTED_EXECUTE_IMMEDIATE", "07501", ErrorKind::kAnalysis};
constexpr ErrorClass kIntoFromCommand{"INVALID_STATEMENT_FOR_EXECUTE_INTO", "07501", ErrorKind::kAnalysis};
constexpr ErrorClass kNamedTwice{"EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES", "42701", ErrorKind::kAnalysis};
constexpr ErrorClass kTooManyRows{"ROW_SUBQUERY_TOO_MANY_ROWS", "21000"};

std::string KeyOf(const NameParts& name, const Settings& settings) {
  std::optional<std::string> key = VariableStore::KeyOf(name, settings);
  if (!key.has_value())
    Fail(kUnresolvedVariable, "{} cannot name a variable: they are all in system.session.", QuoteParts(name));
  return *std::move(key);
}

/// `value`, or NULL if there is none, as `type` if that is given.
ExprPtr Converted(const ExprPtr& value, const std::optional<DataType>& type) {
  ExprPtr expr = value != nullptr ? value : MakeLiteral(Value());
  return type.has_value() ? MakeUnresolved(UnresolvedCast{.type = *type}, {std::move(expr)}) : expr;
}

std::vector<Value> Evaluate(std::vector<ExprPtr> exprs, const Session& session, QueryContext& context) {
  const PlanPtr select =
      MakePlan(UnresolvedSelect{.items = std::move(exprs)}, {MakePlan(UnresolvedTable{MakeOneRowTable()})});
  ResultRows rows = RunPlanForRows(session.Analyze(select, context).plan, context);
  if (rows.size() != 1) Fail(kTooManyRows, "The value of a variable must be one row.");
  return std::move(rows.front());
}

PlanPtr RunDeclare(const Plan& statement, Session& session, QueryContext& context) {
  const auto& declare = *statement.As<DeclareVariables>();
  VariableStore& variables = session.catalog().variables();
  const Value value = Evaluate({Converted(declare.default_value, declare.type)}, session, context).at(0);
  std::set<std::string> keys;
  for (const NameParts& name : declare.names) {
    const bool is_repeated = !keys.insert(KeyOf(name, context.settings())).second;
    if (is_repeated || (!declare.replace && variables.Find(name, context.settings()).has_value())) {
      Fail(kVariableExists, "The variable {} already exists. Use DECLARE OR REPLACE.", QuoteParts(name));
    }
  }
  for (const std::string& key : keys) variables.Put(key, {.value = value, .default_value = declare.default_value});
  return NoResult();
}

/// The one row of `query` as literals, which are null if it has no row.
std::vector<ExprPtr> RowOf(const PlanPtr& query, size_t width, const Session& session, QueryContext& context) {
  const PlanPtr plan = session.Analyze(query, context).plan;
  if (plan->output().size() != width) {
    Fail(kWrongValueCount, "{} variables are set from {} columns.", width, plan->output().size());
  }
  const ResultRows rows = RunPlanForRows(MakePlan(Limit{.count = 2}, {plan}), context);
  if (rows.size() > 1) Fail(kTooManyRows, "Variables are set from one row, but the query has more.");
  std::vector<ExprPtr> values;
  for (size_t i = 0; i < width; ++i) values.push_back(MakeLiteral(rows.empty() ? Value() : rows.front()[i]));
  return values;
}

PlanPtr RunSet(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [names, written] = *statement.As<SetVariables>();
  const Settings& settings = context.settings();
  std::vector<Variable> variables;
  std::set<std::string> keys;
  for (const NameParts& name : names) {
    std::optional<Variable> variable = session.catalog().variables().Find(name, settings);
    if (!variable.has_value())
      Fail(kUnresolvedVariable, "There is no variable {}. DECLARE it first.", QuoteParts(name));
    if (!keys.insert(KeyOf(name, settings)).second) Fail(kAssignedTwice, "{} is set twice.", QuoteParts(name));
    variables.push_back(*std::move(variable));
  }
  std::vector<ExprPtr> exprs = written.empty() ? RowOf(statement.input(), names.size(), session, context) : written;
  for (size_t i = 0; i < exprs.size(); ++i) {
    const ExprPtr value =
        Converted(exprs[i] != nullptr ? exprs[i] : variables[i].default_value, variables[i].value.type());
    // As in Spark, the values after this one see it.
    exprs[i] = MakeUnresolved(Alias{.names = {names[i].back()}}, {value});
  }
  const std::vector<Value> values = Evaluate(std::move(exprs), session, context);
  for (size_t i = 0; i < names.size(); ++i) {
    session.catalog().variables().Put(KeyOf(names[i], settings), {values[i], variables[i].default_value});
  }
  return NoResult();
}

PlanPtr RunDrop(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, if_exists] = *statement.As<DropVariable>();
  VariableStore& variables = session.catalog().variables();
  if (variables.Find(name, context.settings()).has_value()) {
    variables.Remove(KeyOf(name, context.settings()));
  } else if (!if_exists) {
    Fail(kVariableNotFound, "There is no variable {}.", QuoteParts(name));
  }
  return NoResult();
}

SqlParameters ParametersOf(const std::vector<ExprPtr>& arguments, const Session& session, QueryContext& context) {
  SqlParameters parameters;
  for (const ExprPtr& argument : arguments) {
    const ExprPtr value = MakeLiteral(Evaluate({argument}, session, context).at(0));
    parameters.positional.push_back(value);
    const auto* alias = argument->As<Alias>();
    const auto* variable = argument->As<UnresolvedColumn>();
    if (alias == nullptr && variable == nullptr) continue;
    const std::string& name = alias != nullptr ? alias->names.front() : variable->parts.back();
    if (!parameters.named.emplace(name, value).second && alias != nullptr) {
      Fail(kNamedTwice, "Two arguments are named {}.", QuoteName(name));
    }
  }
  return parameters;
}

PlanPtr RunExecute(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [text, into, arguments] = *statement.As<ExecuteImmediate>();
  const Value sql = Evaluate({text}, session, context).at(0);
  if (!sql.type().Is(TypeId::kString))
    Fail(kTextOfOtherType, "The statement must be a STRING, not {}.", sql.type().ToSql());
  if (sql.is_null()) Fail(kNullText, "The statement to execute is NULL.");
  const PlanPtr inner = ParseStatement(sql.AsString(), context.settings(), ParametersOf(arguments, session, context));
  if (inner->Is<ExecuteImmediate>()) Fail(kNestedExecute, "EXECUTE IMMEDIATE cannot run another.");
  if (into.empty()) return AsLeaf(session.Run(inner, context));
  if (FindCommand(*inner) != nullptr) Fail(kIntoFromCommand, "INTO takes its values from a query, not from a command.");
  return RunSet(*MakePlan(SetVariables{.names = into}, {inner}), session, context);
}

const Command kExecute(KindOf<ExecuteImmediate>(), RunExecute);
const Command kDeclare(KindOf<DeclareVariables>(), RunDeclare);
const Command kSet(KindOf<SetVariables>(), RunSet);
const Command kDrop(KindOf<DropVariable>(), RunDrop);

}  // namespace
}  // namespace firesteel::core
