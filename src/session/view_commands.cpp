#include <re2/re2.h>

#include "catalog/names.h"
#include "plan/statements.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"

namespace firesteel::core {
namespace {

ViewStore& StoreOf(Catalog& catalog, bool global) {
  return global ? *catalog.global_views() : catalog.temporary_views();
}

View DefineView(const Plan& statement, Session& session, QueryContext& context) {
  const CreateView& create = *statement.As<CreateView>();
  // A view of files lists them, and infers their schema, only once.
  if (statement.input()->Is<UnresolvedRead>()) {
    return {.name = create.name, .query = AsLeaf(session.Analyze(statement.input(), context))};
  }
  std::vector<std::string> name = {create.name};
  if (create.global) name.emplace(name.begin(), kGlobalViewDatabase);
  return DefineSqlView(name, statement.input(), create.columns, session.catalog(), context);
}

PlanPtr RunCreateView(const Plan& statement, Session& session, QueryContext& context) {
  const CreateView& create = *statement.As<CreateView>();
  StoreOf(session.catalog(), create.global)
      .Create(DefineView(statement, session, context), create.replace, context.settings());
  return NoResult();
}

PlanPtr RunDropView(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [parts, if_exists] = *statement.As<DropView>();
  Catalog& catalog = session.catalog();
  const ViewPtr view = catalog.Find(parts, context.settings());
  if (view == nullptr && !if_exists) catalog.FailNotFound(parts, context.settings());
  if (view != nullptr) StoreOf(catalog, parts.size() > 1).Drop(parts.back(), context.settings());
  return NoResult();
}

/// Spark reads each alternative as a regular expression, and one that is malformed matches nothing.
bool MatchesPattern(const std::string& name, std::string_view pattern) {
  RE2::Options options(RE2::Quiet);
  options.set_case_sensitive(false);
  std::string expression(Trim(pattern));
  RE2::GlobalReplace(&expression, R"(\*)", ".*");
  return RE2::FullMatch(name, RE2(expression, options));
}

/// Whether `database` is that of the global views. Throws unless it is that or the default one.
bool IsGlobalDatabase(const std::vector<std::string>& database) {
  const bool is_in_catalog =
      database.size() == 1 || (database.size() == 2 && EqualsIgnoreCase(database.front(), "spark_catalog"));
  if (is_in_catalog && EqualsIgnoreCase(database.back(), kGlobalViewDatabase)) return true;
  if (database.empty() || (is_in_catalog && EqualsIgnoreCase(database.back(), "default"))) return false;
  Fail(kSchemaNotFound, "There is no schema {}. The only ones are `default` and `{}`.", QuoteParts(database),
       kGlobalViewDatabase);
}

PlanPtr RunShowTables(const Plan& statement, Session& session, QueryContext& context) {
  const ShowTables& show = *statement.As<ShowTables>();
  ResultRows rows;
  const auto add_views = [&](const ViewStore& store, std::string_view database) {
    for (const ViewPtr& view : store.List()) {
      std::string name = NameKey(view->name, context.settings().Get(kCaseSensitive));
      if (show.pattern.has_value() && !MatchesPattern(name, *show.pattern)) continue;
      rows.push_back({Value::String(std::string(database)), Value::String(std::move(name)), Value::Boolean(true)});
    }
  };
  if (IsGlobalDatabase(show.database)) add_views(*session.catalog().global_views(), kGlobalViewDatabase);
  add_views(session.catalog().temporary_views(), "");
  return CommandResult({TextField("namespace"),
                        TextField(show.views_only ? "viewName" : "tableName"),
                        {.name = "isTemporary", .type = TypeId::kBoolean, .nullable = false}},
                       rows);
}

const Command kCreateView(KindOf<CreateView>(), RunCreateView);
const Command kDropView(KindOf<DropView>(), RunDropView);
const Command kShowTables(KindOf<ShowTables>(), RunShowTables);

}  // namespace
}  // namespace firesteel::core
