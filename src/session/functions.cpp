#include "session/functions.h"

#include <set>

#include "catalog/names.h"
#include "functions/registry.h"
#include "plan/memory_table.h"
#include "plan/sql_functions.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFunctionExists{"ROUTINE_ALREADY_EXISTS", "42723", ErrorKind::kAnalysis};
constexpr ErrorClass kFunctionNotFound{"ROUTINE_NOT_FOUND", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kUnresolvedFunction{"UNRESOLVED_ROUTINE", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kDuplicateParameter{"DUPLICATE_ROUTINE_PARAMETER_NAMES", "42734", ErrorKind::kAnalysis};
constexpr ErrorClass kInvalidDefinition{"USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION", "42601",
                                        ErrorKind::kAnalysis};
constexpr ErrorClass kAggregatingBody{"USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS", "42601",
                                      ErrorKind::kAnalysis};
constexpr ErrorClass kCallsItself{"CYCLIC_FUNCTION_REFERENCE", "42887", ErrorKind::kAnalysis};

/// Finds every function that a definition calls, directly or through other SQL functions.
class CalledFunctions final : public MemberWalker {
 public:
  explicit CalledFunctions(const FunctionStore& registered) : registered_(registered) {}

  const std::set<std::string>& names() const { return names_; }

  void Visit(ExprPtr& expr) override {
    if (expr == nullptr) return;
    const auto* call = expr->As<UnresolvedCall>();
    if (call != nullptr && names_.insert(AsciiLower(call->name)).second) {
      ExprPtr definition = registered_.Find(call->name);
      Visit(definition);
    }
    expr->payload().Inspect(*this);
    for (ExprPtr child : expr->children()) Visit(child);
  }

  void Visit(PlanPtr& plan) override {
    if (plan == nullptr) return;
    plan->payload().Inspect(*this);
    for (PlanPtr input : plan->inputs()) Visit(input);
  }

 private:
  const FunctionStore& registered_;
  std::set<std::string> names_;
};

void CheckParameters(const SqlFunctionCall& function, const Settings& settings) {
  std::set<std::string> names;
  bool after_default = false;
  for (const SqlParameter& parameter : function.parameters) {
    if (!names.insert(NameKey(parameter.name, settings.Get(kCaseSensitive))).second) {
      Fail(kDuplicateParameter, "Two parameters are named {}.", QuoteName(parameter.name));
    }
    if (after_default && parameter.default_value == nullptr) {
      Fail(kInvalidDefinition, "The parameter {} needs a default, as the one before it has one.",
           QuoteName(parameter.name));
    }
    after_default = parameter.default_value != nullptr;
  }
}

/// Analyses a call with the defaults, and NULL where there is none.
void CheckBody(const SqlFunctionCall& function, const Session& session, QueryContext& context) {
  std::vector<ExprPtr> arguments;
  for (const SqlParameter& parameter : function.parameters) {
    if (parameter.default_value == nullptr) arguments.push_back(MakeLiteral(Value::Null(parameter.type)));
  }
  const UnresolvedSelect select{.items = {MakeUnresolved(function, std::move(arguments))}};
  RewriteUp(session.Analyze(MakePlan(select, {MakePlan(UnresolvedTable{MakeOneRowTable()})}), context).plan,
            [&](const PlanPtr& node) -> PlanPtr {
              if (node->Is<Aggregate>() || node->Is<Window>()) {
                Fail(kAggregatingBody, "The body of {} cannot aggregate or use a window.", QuoteName(function.name));
              }
              return nullptr;
            });
}

PlanPtr RunCreate(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [function, replace] = *statement.As<CreateFunction>();
  FunctionStore& registered = session.catalog().functions();
  if (!replace && FindFunctionOf(session.catalog(), {function.name}).has_value()) {
    Fail(kFunctionExists, "The function {} already exists. Use CREATE OR REPLACE.", QuoteName(function.name));
  }
  CheckParameters(function, context.settings());
  ExprPtr definition = MakeUnresolved(function);
  CalledFunctions called(registered);
  called.Visit(definition);
  if (called.names().contains(AsciiLower(function.name))) {
    Fail(kCallsItself, "The function {} would call itself.", QuoteName(function.name));
  }
  CheckBody(function, session, context);
  registered.Register(function.name, definition);
  return NoResult();
}

PlanPtr RunDrop(const Plan& statement, Session& session, QueryContext& /*context*/) {
  const auto& [name, if_exists] = *statement.As<DropFunction>();
  Catalog& catalog = session.catalog();
  const bool existed =
      name.size() == 1 && (catalog.functions().Drop(name.front()) || catalog.table_functions().Drop(name.front()));
  if (!existed && !if_exists) Fail(kFunctionNotFound, "There is no temporary function {}.", QuoteParts(name));
  return NoResult();
}

PlanPtr RunShow(const Plan& statement, Session& session, QueryContext& /*context*/) {
  const auto& show = *statement.As<ShowFunctions>();
  ResultRows rows;
  for (const NamedFunction& function : ListFunctionsOf(session.catalog(), show.pattern)) {
    if (function.is_built_in ? show.built_in : show.registered) rows.push_back({Value::String(function.name)});
  }
  return CommandResult({TextField("function")}, rows);
}

PlanPtr RunDescribe(const Plan& statement, Session& session, QueryContext& /*context*/) {
  const NamedFunction function = GetFunctionOf(session.catalog(), statement.As<DescribeFunction>()->name);
  return CommandResult({TextField("function_desc")},
                       {{Value::String("Function: " + function.name)}, {Value::String("Usage: " + function.summary)}});
}

const Command kCreate(KindOf<CreateFunction>(), RunCreate);
const Command kDrop(KindOf<DropFunction>(), RunDrop);
const Command kShow(KindOf<ShowFunctions>(), RunShow);
const Command kDescribe(KindOf<DescribeFunction>(), RunDescribe);

}  // namespace

std::optional<NamedFunction> FindFunctionOf(const Catalog& catalog, const std::vector<std::string>& name) {
  if (name.size() != 1) return std::nullopt;
  const std::string key = AsciiLower(name.front());
  for (const FunctionStore* store : {&catalog.functions(), &catalog.table_functions()}) {
    if (const ExprPtr call = store->Find(key)) {
      return NamedFunction{.name = key,
                           .summary = call->Is<SqlFunctionCall>() ? call->As<SqlFunctionCall>()->comment : "N/A."};
    }
  }
  const Function* built_in = FindFunction(key);
  if (built_in == nullptr) return std::nullopt;
  return NamedFunction{.name = key, .summary = std::string(built_in->summary), .is_built_in = true};
}

NamedFunction GetFunctionOf(const Catalog& catalog, const std::vector<std::string>& name) {
  std::optional<NamedFunction> function = FindFunctionOf(catalog, name);
  if (!function.has_value()) Fail(kUnresolvedFunction, "There is no function {}.", QuoteParts(name));
  return *std::move(function);
}

std::vector<NamedFunction> ListFunctionsOf(const Catalog& catalog, const std::optional<std::string>& pattern) {
  std::set<std::string> names;
  for (const FunctionStore* store : {&catalog.functions(), &catalog.table_functions()}) {
    for (const std::string& name : store->List()) names.insert(name);
  }
  for (const ListedFunction& listed : ListFunctions()) {
    for (const std::string_view name : listed.function->names) names.emplace(name);
  }
  std::vector<NamedFunction> functions;
  for (const std::string& name : names) {
    std::optional<NamedFunction> function = FindFunctionOf(catalog, {name});
    if (function.has_value() && MatchesPattern(name, pattern)) functions.push_back(*std::move(function));
  }
  return functions;
}

}  // namespace firesteel::core
