#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "plan/statements.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/named_caching.h"
#include "session/tables.h"
#include "session/temporary_views.h"

namespace firesteel::core {
namespace {

template <typename Statement>
View DefineView(const NameParts& name, const Plan& statement, Session& session, QueryContext& context) {
  const Statement& create = *statement.As<Statement>();
  View view = DefineSqlView(name, statement.input(), create.columns, session.catalog(), context);
  for (size_t i = 0; i < create.column_comments.size(); ++i) {
    const std::optional<std::string>& comment = create.column_comments[i];
    if (comment.has_value()) SetMetadata(view.definition->schema[i].metadata, kCommentKey, comment);
  }
  return view;
}

PlanPtr RunCreateTemporaryView(const Plan& statement, Session& session, QueryContext& context) {
  const CreateView& create = *statement.As<CreateView>();
  NameParts name = {create.name};
  if (create.global) name.emplace(name.begin(), kGlobalViewDatabase);
  // A view of files lists them, and infers their schema, only once.
  View view = statement.input()->Is<UnresolvedRead>()
                  ? View{.name = create.name, .query = AsLeaf(session.Analyze(statement.input(), context))}
                  : DefineView<CreateView>(name, statement, session, context);
  PutTemporaryView(session, std::move(view), create.global, create.replace, context);
  return NoResult();
}

View DefinePermanentView(const NameParts& name, const Plan& statement, Session& session, const QueryContext& context) {
  Settings settings = context.settings();
  settings.Set(kDefiningPermanentView.key(), "true");
  QueryContext defining(std::move(settings));
  View view = DefineView<CreatePermanentView>(name, statement, session, defining);
  view.definition->settings.Unset(kDefiningPermanentView.key());
  view.definition->settings.Set(kInPermanentView.key(), "true");
  return view;
}

PlanPtr RunCreatePermanentView(const Plan& statement, Session& session, QueryContext& context) {
  const auto& create = *statement.As<CreatePermanentView>();
  if (create.must_exist && session.catalog().Find(create.name, context.settings()) != nullptr) {
    View view = DefineView<CreatePermanentView>(create.name, statement, session, context);
    PutTemporaryView(session, std::move(view), /*global=*/create.name.size() > 1, /*replace=*/true, context);
    return NoResult();
  }
  const CatalogTablePtr old = create.must_exist ? GetPermanent(session, create.name, context)
                                                : session.catalog().FindTable(create.name, context.settings());
  if (old != nullptr && create.if_exists == IfExists::kIgnore) return NoResult();
  const CatalogTablePtr replaced = create.if_exists == IfExists::kReplace ? old : nullptr;
  if (replaced != nullptr && replaced->kind != TableKind::kView) {
    Fail(kExpectedView, "{} is a table, so a view cannot replace it. Drop it first.", QuoteParts(old->FullName()));
  }

  CatalogTable entry = create.must_exist ? *old : NewCatalogEntry(session, create.name, context);
  entry.kind = TableKind::kView;
  entry.view = std::make_shared<View>(DefinePermanentView(entry.FullName(), statement, session, context));
  entry.schema = entry.view->definition->schema;
  entry.view_text = create.query_text;
  if (create.comment.has_value()) entry.comment = create.comment;
  PutProperties(create.properties, entry.properties);
  if (replaced != nullptr) RemoveCacheOf(*replaced, session, context);
  Commit(session, replaced, std::move(entry));
  return NoResult();
}

/// DROP TABLE also drops a temporary view, as in Spark.
PlanPtr Drop(const NameParts& name, bool if_exists, bool wants_view, Session& session, QueryContext& context) {
  const Catalog& catalog = session.catalog();
  if (catalog.Find(name, context.settings()) != nullptr) {
    DropTemporaryView(session, name.back(), /*global=*/name.size() > 1, context);
  } else if (const CatalogTablePtr table = catalog.FindTable(name, context.settings())) {
    if (wants_view != (table->kind == TableKind::kView)) {
      Fail(kWrongKindOfObject, "{} is a {}. Use DROP {}.", QuoteParts(table->FullName()), wants_view ? "table" : "view",
           wants_view ? "TABLE" : "VIEW");
    }
    RemoveCacheOf(*table, session, context);
    Commit(session, table, std::nullopt);
  } else if (!if_exists) {
    catalog.FailNotFound(name, context.settings());
  }
  return NoResult();
}

PlanPtr RunDropView(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, if_exists] = *statement.As<DropView>();
  return Drop(name, if_exists, /*wants_view=*/true, session, context);
}

PlanPtr RunDropTable(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, if_exists] = *statement.As<DropTable>();
  return Drop(name, if_exists, /*wants_view=*/false, session, context);
}

const Command kCreateTemporaryView(KindOf<CreateView>(), RunCreateTemporaryView);
const Command kCreatePermanentView(KindOf<CreatePermanentView>(), RunCreatePermanentView);
const Command kDropView(KindOf<DropView>(), RunDropView);
const Command kDropTable(KindOf<DropTable>(), RunDropTable);

}  // namespace
}  // namespace firesteel::core
