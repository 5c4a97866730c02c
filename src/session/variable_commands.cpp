#include <set>

#include "analyzer/constants.h"
#include "analyzer/inserts.h"
#include "catalog/names.h"
#include "plan/execute_immediate.h"
#include "plan/plan_runner.h"
#include "plan/sql_scripts.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/nested_query.h"
#include "session/parsing.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kVariableExists{"VARIABLE_ALREADY_EXISTS", "42723", ErrorKind::kAnalysis};
constexpr ErrorClass kDeclaredTwice{"DUPLICATE_VARIABLE_NAME_INSIDE_DECLARE", "42734", ErrorKind::kAnalysis};
constexpr ErrorClass kVariableNotFound{"VARIABLE_NOT_FOUND", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kUnresolvedVariable{"UNRESOLVED_VARIABLE", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kAssignedTwice{"DUPLICATE_ASSIGNMENTS", "42701", ErrorKind::kAnalysis};
constexpr ErrorClass kWrongValueCount{"ASSIGNMENT_ARITY_MISMATCH", "42802", ErrorKind::kAnalysis};
constexpr ErrorClass kTooManyRows{"ROW_SUBQUERY_TOO_MANY_ROWS", "21000"};
constexpr ErrorClass kReplacesLocal{"INVALID_VARIABLE_DECLARATION.REPLACE_LOCAL_VARIABLE", "42K0M",
                                    ErrorKind::kAnalysis};
constexpr ErrorClass kQualifiedLocal{"INVALID_VARIABLE_DECLARATION.QUALIFIED_LOCAL_VARIABLE", "42K0M",
                                     ErrorKind::kAnalysis};
constexpr ErrorClass kDropInScript{"UNSUPPORTED_FEATURE.SQL_SCRIPTING_DROP_TEMPORARY_VARIABLE", "0A000",
                                   ErrorKind::kAnalysis};
constexpr ErrorClass kTextOfOtherType{"INVALID_EXPR_TYPE_FOR_QUERY_EXECUTE_IMMEDIATE", "42K09", ErrorKind::kAnalysis};
constexpr ErrorClass kNullText{"NULL_QUERY_STRING_EXECUTE_IMMEDIATE", "22004", ErrorKind::kAnalysis};
constexpr ErrorClass kExecutesScript{"SQL_SCRIPT_IN_EXECUTE_IMMEDIATE", "07501", ErrorKind::kAnalysis};
constexpr ErrorClass kIntoFromCommand{"INVALID_STATEMENT_FOR_EXECUTE_INTO", "07501", ErrorKind::kAnalysis};
constexpr ErrorClass kNamedTwice{"EXEC_IMMEDIATE_DUPLICATE_ARGUMENT_ALIASES", "42701", ErrorKind::kAnalysis};
constexpr ErrorClass kVaryingArgument{"UNSUPPORTED_EXPR_FOR_PARAMETER", "42K0E", ErrorKind::kAnalysis};

std::string KeyOf(const NameParts& name, const Settings& settings) {
  std::optional<std::string> key = VariableStore::KeyOf(name, settings);
  if (!key.has_value())
    Fail(kUnresolvedVariable, "{} cannot name a variable: they are all in system.session.", QuoteParts(name));
  return *std::move(key);
}

/// The keys of the new variables.
std::set<std::string> CheckNames(const DeclareVariables& declare, const VariableStore& variables,
                                 const Settings& settings) {
  const bool is_local = settings.Get(kScriptBlock) != 0;
  if (is_local && declare.replace) Fail(kReplacesLocal, "A script's variable takes no OR REPLACE.");
  std::set<std::string> keys;
  for (const NameParts& name : declare.names) {
    if (is_local && name.size() > 1) Fail(kQualifiedLocal, "The name of a script's variable has one part.");
    if (!keys.insert(KeyOf(name, settings)).second) Fail(kDeclaredTwice, "{} is declared twice.", QuoteParts(name));
    if (!is_local && !declare.replace && variables.Find(name, settings).has_value()) {
      Fail(kVariableExists, "The variable {} already exists. Use DECLARE OR REPLACE.", QuoteParts(name));
    }
  }
  return keys;
}

PlanPtr RunDeclare(const Plan& statement, Session& session, QueryContext& context) {
  const auto& declare = *statement.As<DeclareVariables>();
  VariableStore& variables = session.catalog().variables();
  const std::set<std::string> keys = CheckNames(declare, variables, context.settings());
  ExprPtr initial = declare.default_value != nullptr ? declare.default_value : MakeLiteral(Value());
  CheckHasNoSubquery(*initial);
  if (declare.type.has_value()) initial = MakeUnresolved(UnresolvedCast{.type = *declare.type}, {initial});
  const Variable variable{.value = EvaluateAlone(initial, session, context), .default_value = initial};
  const int64_t block = context.settings().Get(kScriptBlock);
  for (const std::string& key : keys) {
    if (block == 0) {
      variables.Put(key, variable);
    } else if (!variables.AddToBlock(block, key, variable)) {
      Fail(kVariableExists, "This block has a variable {} already.", QuoteName(key));
    }
  }
  return NoResult();
}

std::vector<Variable> GetAssigned(const std::vector<NameParts>& names, Session& session, const Settings& settings) {
  std::vector<Variable> variables;
  std::set<std::pair<std::string, std::string>> seen;
  for (const NameParts& name : names) {
    std::optional<Variable> variable = session.catalog().variables().Find(name, settings);
    if (!variable.has_value())
      Fail(kUnresolvedVariable, "There is no variable {}. DECLARE it first.", QuoteParts(name));
    if (!seen.emplace(variable->qualifier, NameKey(name.back(), settings.Get(kCaseSensitive))).second) {
      Fail(kAssignedTwice, "{} is set twice.", QuoteParts(name));
    }
    variables.push_back(*std::move(variable));
  }
  return variables;
}

/// With no row, they all become NULL.
void SetFrom(const PlanPtr& query, const std::vector<NameParts>& names, Session& session, QueryContext& context) {
  const std::vector<Variable> variables = GetAssigned(names, session, context.settings());
  const auto default_of = [&](size_t position) {
    return position < variables.size() ? variables[position].default_value : nullptr;
  };
  const PlanPtr plan = session.Analyze(WithDefaults(query, default_of), context).plan;
  if (plan->output().size() != names.size()) {
    Fail(kWrongValueCount, "{} variables are set from {} columns.", names.size(), plan->output().size());
  }
  const ResultRows rows = RunPlanForRows(MakePlan(Limit{.count = 2}, {plan}), context);
  if (rows.size() > 1) Fail(kTooManyRows, "Variables are set from one row, but the query has more.");
  std::vector<Value> values;
  for (size_t i = 0; i < names.size(); ++i) {
    const Value value = rows.empty() ? Value::Null(plan->output()[i].type) : rows.front()[i];
    values.push_back(ConvertConstant(value, variables[i].value.type(), session.catalog(), context));
  }
  for (size_t i = 0; i < names.size(); ++i)
    session.catalog().variables().Assign(names[i], context.settings(), values[i]);
}

PlanPtr RunSet(const Plan& statement, Session& session, QueryContext& context) {
  SetFrom(statement.input(), statement.As<SetVariables>()->names, session, context);
  return NoResult();
}

PlanPtr RunDrop(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, if_exists] = *statement.As<DropVariable>();
  if (context.settings().Get(kScriptBlock) != 0)
    Fail(kDropInScript, "A script drops variables only with EXECUTE IMMEDIATE.");
  VariableStore& variables = session.catalog().variables();
  if (variables.Find(name, context.settings()).has_value()) {
    variables.Remove(KeyOf(name, context.settings()));
  } else if (!if_exists) {
    Fail(kVariableNotFound, "There is no variable {}.", QuoteParts(name));
  }
  return NoResult();
}

Value EvaluateArgument(const ExprPtr& argument, Session& session, QueryContext& context) {
  std::optional<Value> value = WithConstants({}, session, context).evaluate(argument);
  if (!value.has_value())
    FailAt(argument->origin(), kVaryingArgument, "This must be a constant. Put it in a variable.");
  return *std::move(value);
}

SqlParameters ParametersOf(const std::vector<ExprPtr>& arguments, Session& session, QueryContext& context) {
  SqlParameters parameters;
  for (const ExprPtr& argument : arguments) {
    const auto* alias = argument->As<Alias>();
    const auto* variable = argument->As<UnresolvedColumn>();
    const ExprPtr value =
        MakeLiteral(EvaluateArgument(alias != nullptr ? argument->child() : argument, session, context));
    parameters.positional.push_back(value);
    if (alias == nullptr && variable == nullptr) {
      parameters.has_unnamed = true;
      continue;
    }
    const std::string& name = alias != nullptr ? alias->names.front() : variable->parts.back();
    if (!parameters.named.emplace(name, value).second && alias != nullptr) {
      Fail(kNamedTwice, "Two arguments are named {}.", QuoteName(name));
    }
  }
  return parameters;
}

/// Counts the EXECUTE IMMEDIATEs that run inside one another, since the text of one may name itself.
class ExecutionDepth {
 public:
  ExecutionDepth() {
    constexpr int kDeepest = 100;
    if (depth_ == kDeepest) Fail(kNestedTooDeeply, "EXECUTE IMMEDIATE is nested more than {} deep.", kDeepest);
    ++depth_;
  }
  ExecutionDepth(const ExecutionDepth&) = delete;
  ExecutionDepth& operator=(const ExecutionDepth&) = delete;
  ~ExecutionDepth() { --depth_; }

 private:
  static inline thread_local int depth_ = 0;
};

PlanPtr RunExecute(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [text, into, arguments] = *statement.As<ExecuteImmediate>();
  const Value sql = EvaluateAlone(text, session, context);
  if (!sql.type().Is(TypeId::kString))
    Fail(kTextOfOtherType, "The statement must be a STRING, not {}.", sql.type().ToSql());
  if (sql.is_null()) Fail(kNullText, "The statement to execute is NULL.");
  const ExecutionDepth depth;
  NestedQuery nested(session, context, /*block=*/0);  // It does not see the variables of a script.
  const SqlParameters parameters = WithConstants(ParametersOf(arguments, session, context), session, nested.context());
  const PlanPtr inner = ParseStatement(sql.AsString(), context.settings(), parameters);
  if (inner->Is<SqlScript>()) Fail(kExecutesScript, "EXECUTE IMMEDIATE cannot run a script.");
  if (into.empty()) return AsLeaf(session.Run(inner, nested.context()));
  if (FindCommand(*inner) != nullptr) Fail(kIntoFromCommand, "INTO takes its values from a query, not from a command.");
  SetFrom(AsLeaf(session.Analyze(inner, nested.context())), into, session, context);
  return NoResult();
}

const Command kExecute(KindOf<ExecuteImmediate>(), RunExecute);
const Command kDeclare(KindOf<DeclareVariables>(), RunDeclare);
const Command kSet(KindOf<SetVariables>(), RunSet);
const Command kDrop(KindOf<DropVariable>(), RunDrop);

}  // namespace
}  // namespace firesteel::core
