#include <set>

#include "analyzer/sql_functions.h"
#include "analyzer/views.h"
#include "catalog/names.h"
#include "functions/registry.h"
#include "plan/subqueries.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kFunctionExists{"ROUTINE_ALREADY_EXISTS", "42723", ErrorKind::kAnalysis};
constexpr ErrorClass kDuplicateParameter{"DUPLICATE_ROUTINE_PARAMETER_NAMES", "42734", ErrorKind::kAnalysis};
constexpr ErrorClass kDuplicateResult{"DUPLICATE_ROUTINE_RETURNS_COLUMNS", "42711", ErrorKind::kAnalysis};
constexpr ErrorClass kReadsTable{"INVALID_SQL_FUNCTION_DATA_ACCESS", "42K0E", ErrorKind::kAnalysis};
constexpr ErrorClass kMissingDefault{"USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_PARAMETER_POSITION", "42601",
                                     ErrorKind::kAnalysis};
constexpr ErrorClass kQueryAsDefault{"USER_DEFINED_FUNCTIONS.NOT_A_VALID_DEFAULT_EXPRESSION", "42601",
                                     ErrorKind::kAnalysis};
constexpr ErrorClass kAggregatingBody{"USER_DEFINED_FUNCTIONS.CANNOT_CONTAIN_COMPLEX_FUNCTIONS", "42601",
                                      ErrorKind::kAnalysis};
constexpr ErrorClass kUnnamedResult{"USER_DEFINED_FUNCTIONS.SQL_TABLE_UDF_MISSING_COLUMN_NAMES", "42601",
                                    ErrorKind::kAnalysis};

/// Throws at the first table or view that a definition names.
class TableRefuser final : public MemberWalker {
 public:
  TableRefuser(const Catalog& catalog, const Settings& settings) : catalog_(catalog), settings_(settings) {}

  void Visit(ExprPtr& expr) override {
    if (expr == nullptr) return;
    expr->payload().Inspect(*this);
    for (ExprPtr child : expr->children()) Visit(child);
  }

  void Visit(PlanPtr& plan) override {
    if (plan == nullptr) return;
    const auto* name = plan->As<UnresolvedRelation>();
    if (name != nullptr && (catalog_.Find(name->parts, settings_) || catalog_.FindTable(name->parts, settings_))) {
      FailAt(plan->origin(), kReadsTable, "A function that reads a table needs READS SQL DATA, not CONTAINS SQL.");
    }
    plan->payload().Inspect(*this);
    for (PlanPtr input : plan->inputs()) Visit(input);
  }

 private:
  const Catalog& catalog_;
  const Settings& settings_;
};

void CheckDistinct(const std::vector<SqlParameter>& items, const ErrorClass& repeated, const Settings& settings) {
  std::set<std::string> names;
  for (const SqlParameter& item : items) {
    if (names.insert(NameKey(item.name, settings.Get(kCaseSensitive))).second) continue;
    Fail(repeated, "The name {} is given twice.", QuoteName(item.name));
  }
}

void CheckDefaults(const std::vector<SqlParameter>& parameters) {
  bool after_default = false;
  for (const auto& [name, type, value] : parameters) {
    if (after_default && value == nullptr) {
      Fail(kMissingDefault, "The parameter {} needs a default, as the one before it has one.", QuoteName(name));
    }
    after_default = value != nullptr;
    if (after_default && AnyExpr(*value, &Expr::Is<UnresolvedSubquery>)) {
      Fail(kQueryAsDefault, "The default of {} cannot hold a subquery.", QuoteName(name));
    }
  }
}

bool NeedsManyRows(const Expr& part) {
  const auto* call = part.As<UnresolvedCall>();
  const Function* function = call != nullptr ? FindFunction(call->name) : nullptr;
  return part.Is<UnresolvedWindow>() || (function != nullptr && function->As<AggregateFunction>() != nullptr);
}

void CheckBody(const SqlFunctionCall& function) {
  if (function.body != nullptr && AnyExpr(*function.body, NeedsManyRows)) {
    Fail(kAggregatingBody, "The body of {} can aggregate or use a window only in a query.", QuoteName(function.name));
  }
  if (function.query == nullptr || !function.result_columns.empty()) return;
  for (const ExprPtr& item : NamingItems(*function.query)) {
    if (item->Is<Alias>() || item->Is<UnresolvedColumn>() || item->Is<UnresolvedStar>()) continue;
    FailAt(item->origin(), kUnnamedResult, "This column needs a name: with AS, or after RETURNS TABLE.");
  }
}

ExprPtr Define(const CreateFunction& create, const TableName& place, Session& session, QueryContext& context) {
  const Settings& settings = context.settings();
  SqlFunctionCall function = create.function;
  function.name = place.name;
  function.database = place.database;
  if (!function.java_class.empty()) return MakeUnresolved(std::move(function));
  CheckDistinct(function.parameters, kDuplicateParameter, settings);
  CheckDefaults(function.parameters);
  CheckBody(function);
  function = DefineSqlFunction(std::move(function), session.catalog(), context);
  CheckDistinct(function.result_columns, kDuplicateResult, settings);
  ExprPtr call = MakeUnresolved(std::move(function));
  if (create.reads_no_table) TableRefuser(session.catalog(), settings).Visit(call);
  return call;
}

[[noreturn]] void FailExists(const CreateFunction& create) {
  Fail(kFunctionExists, "The function {} already exists. Use CREATE OR REPLACE.", QuoteParts(create.name));
}

void CreateTemporary(const CreateFunction& create, Session& session, QueryContext& context) {
  if (!create.function.java_class.empty()) {
    Fail(kNoJavaClass, "There is no JVM to run {}. Write the function in SQL, or register a Python function.",
         create.function.java_class);
  }
  Catalog& catalog = session.catalog();
  const std::string& name = create.name.front();
  const bool gives_table = create.function.query != nullptr;
  FunctionStore& store = gives_table ? catalog.table_functions() : catalog.functions();
  const bool is_taken = store.Find(name) != nullptr || (!gives_table && FindFunction(AsciiLower(name)) != nullptr);
  if (is_taken && !create.replace) FailExists(create);
  store.Register(name, Define(create, {.name = name}, session, context));
}

void CreatePermanent(const CreateFunction& create, Session& session, QueryContext& context) {
  const CatalogTable entry = NewCatalogEntry(session, create.name, context);
  const TableName place{.database = entry.database, .name = AsciiLower(entry.name)};
  const CatalogFunction function{place.database, place.name, Define(create, place, session, context)};
  if (!session.catalog().metastore().PutFunction(function, create.replace) && !create.if_not_exists) FailExists(create);
}

PlanPtr RunCreate(const Plan& statement, Session& session, QueryContext& context) {
  const auto& create = *statement.As<CreateFunction>();
  (create.temporary ? CreateTemporary : CreatePermanent)(create, session, context);
  return NoResult();
}

const Command kCreate(KindOf<CreateFunction>(), RunCreate);

}  // namespace
}  // namespace firesteel::core
