#include "session/functions.h"

#include <set>

#include "catalog/names.h"
#include "functions/registry.h"
#include "plan/sql_functions.h"
#include "session/command.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFunctionNotFound{"ROUTINE_NOT_FOUND", "42883", ErrorKind::kAnalysis};
constexpr ErrorClass kUnresolvedFunction{"UNRESOLVED_ROUTINE", "42883", ErrorKind::kAnalysis};

NamedFunction Summarize(const std::string& name, const Expr& call, const std::string& database = "") {
  const auto* function = call.As<SqlFunctionCall>();
  if (function == nullptr) return {.name = name, .database = database, .summary = "N/A."};
  return {.name = name,
          .database = database,
          .summary = function->comment.empty() ? "N/A." : function->comment,
          .java_class = function->java_class,
          .details = Format("{} {}", name, function->text)};
}

std::optional<NamedFunction> FindTemporaryOrBuiltIn(const Catalog& catalog, const std::string& name) {
  for (const FunctionStore* store : {&catalog.functions(), &catalog.table_functions()}) {
    if (const ExprPtr call = store->Find(name)) return Summarize(name, *call);
  }
  const Function* built_in = FindFunction(name);
  if (built_in == nullptr) return std::nullopt;
  return NamedFunction{.name = name,
                       .summary = std::string(built_in->summary),
                       .details = Format("{}\n    {}", built_in->example, built_in->result),
                       .is_built_in = true};
}

std::optional<NamedFunction> FindInDatabase(const Catalog& catalog, const NameParts& name, const Settings& settings) {
  const TableName place = ResolveTableName(name, settings);
  const std::optional<CatalogFunction> function =
      catalog.metastore().FindFunction(place.database, AsciiLower(place.name));
  return function.has_value() ? std::optional(Summarize(function->name, *function->call, place.database))
                              : std::nullopt;
}

/// Nothing if no function has the name and that is allowed.
std::optional<NamedFunction> GetFromDatabase(const Catalog& catalog, const NameParts& name, bool if_exists,
                                             const Settings& settings) {
  if (std::optional<NamedFunction> function = FindInDatabase(catalog, name, settings)) return function;
  if (if_exists && !FindFunctionOf(catalog, name, settings).has_value()) return std::nullopt;
  const bool is_built_in = GetFunctionOf(catalog, name, settings).is_built_in;
  Fail(kWrongKindOfObject, "{} is {}, but this statement takes a permanent function.", QuoteParts(name),
       is_built_in ? "built in" : "temporary");
}

PlanPtr RunDrop(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, temporary, if_exists] = *statement.As<DropFunction>();
  Catalog& catalog = session.catalog();
  if (!temporary) {
    const std::optional<NamedFunction> function = GetFromDatabase(catalog, name, if_exists, context.settings());
    if (function.has_value()) catalog.metastore().RemoveFunction(function->database, function->name);
  } else if (!catalog.functions().Drop(name.front()) && !catalog.table_functions().Drop(name.front()) && !if_exists) {
    Fail(kFunctionNotFound, "There is no temporary function {}.", QuoteParts(name));
  }
  return NoResult();
}

/// No copy of a permanent function is kept, so none can be out of date.
PlanPtr RunRefresh(const Plan& statement, Session& session, QueryContext& context) {
  GetFromDatabase(session.catalog(), statement.As<RefreshFunction>()->name, /*if_exists=*/false, context.settings());
  return NoResult();
}

PlanPtr RunShow(const Plan& statement, Session& session, QueryContext& context) {
  const auto& show = *statement.As<ShowFunctions>();
  std::set<std::string> names;
  for (const NamedFunction& function :
       ListFunctionsOf(session.catalog(), show.database, show.pattern, context.settings())) {
    if (function.is_built_in ? show.built_in : show.registered) names.insert(function.FullName());
  }
  ResultRows rows;
  for (const std::string& name : names) rows.push_back({Value::String(name)});
  return CommandResult({TextField("function")}, rows);
}

PlanPtr RunDescribe(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, extended] = *statement.As<DescribeFunction>();
  const NamedFunction function = GetFunctionOf(session.catalog(), name, context.settings());
  ResultRows rows{{Value::String("Function: " + function.FullName())}};
  if (!function.java_class.empty()) rows.push_back({Value::String("Class: " + function.java_class)});
  rows.push_back({Value::String("Usage: " + function.summary)});
  if (extended) rows.push_back({Value::String(Format("Extended Usage:\n    {}\n", function.details))});
  return CommandResult({TextField("function_desc")}, rows);
}

const Command kDrop(KindOf<DropFunction>(), RunDrop);
const Command kRefresh(KindOf<RefreshFunction>(), RunRefresh);
const Command kShow(KindOf<ShowFunctions>(), RunShow);
const Command kDescribe(KindOf<DescribeFunction>(), RunDescribe);

}  // namespace

std::string NamedFunction::FullName() const {
  return database.empty() ? name : Format("{}.{}.{}", kCatalogName, database, name);
}

std::optional<NamedFunction> FindFunctionOf(const Catalog& catalog, const NameParts& name, const Settings& settings) {
  if (name.size() == 1) {
    if (auto function = FindTemporaryOrBuiltIn(catalog, AsciiLower(name.front()))) return function;
  }
  return FindInDatabase(catalog, name, settings);
}

NamedFunction GetFunctionOf(const Catalog& catalog, const NameParts& name, const Settings& settings) {
  std::optional<NamedFunction> function = FindFunctionOf(catalog, name, settings);
  if (!function.has_value()) Fail(kUnresolvedFunction, "There is no function {}.", QuoteParts(name));
  return *std::move(function);
}

std::vector<NamedFunction> ListFunctionsOf(const Catalog& catalog, const NameParts& database,
                                           const std::optional<std::string>& pattern, const Settings& settings) {
  std::set<std::string> names;
  for (const FunctionStore* store : {&catalog.functions(), &catalog.table_functions()}) {
    for (const std::string& name : store->List()) names.insert(name);
  }
  for (const ListedFunction& listed : ListFunctions()) {
    for (const std::string_view name : listed.function->names) names.emplace(name);
  }
  std::vector<NamedFunction> functions;
  for (const std::string& name : names) {
    if (auto function = FindTemporaryOrBuiltIn(catalog, name)) functions.push_back(*std::move(function));
  }
  for (const CatalogFunction& function :
       catalog.metastore().ListFunctions(catalog.GetDatabase(database, settings).name)) {
    functions.push_back(Summarize(function.name, *function.call, function.database));
  }
  std::erase_if(functions, [&](const NamedFunction& function) { return !MatchesPattern(function.name, pattern); });
  return functions;
}

}  // namespace firesteel::core
