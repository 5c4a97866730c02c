// SQL text, and what gives a DataFrame a name: views, and the ids of pinned plans.
#include <spark/connect/base.pb.h>

#include <array>

#include "column/arrow/ipc.h"
#include "connect/translate/frame_store.h"
#include "connect/translate/tables.h"
#include "connect/translate/translation.h"
#include "session/command.h"
#include "session/parsing.h"
#include "session/temporary_views.h"
#include "sql/parameters.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kQualifiedViewName{"TEMP_VIEW_NAME_TOO_MANY_NAME_PARTS", "428EK", ErrorKind::kAnalysis};

#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wdeprecated-declarations"  // Older clients send these fields.
/// Spark 3.5 puts the statement and its arguments in the command itself.
pb::Relation RelationOf(const pb::SqlCommand& command) {
  if (command.has_input()) return command.input();
  pb::Relation relation;
  pb::SQL& sql = *relation.mutable_sql();
  sql.set_query(command.sql());
  *sql.mutable_args() = command.args();
  *sql.mutable_pos_args() = command.pos_args();
  *sql.mutable_named_arguments() = command.named_arguments();
  *sql.mutable_pos_arguments() = command.pos_arguments();
  return relation;
}

PlanPtr ParseSql(const pb::SQL& sql, Translation& translation) {
  SqlParameters parameters{.positional = translation.TranslateEach(sql.pos_arguments())};
  for (const auto& [name, value] : sql.named_arguments()) parameters.named[name] = translation.Translate(value);
  for (const auto& [name, value] : sql.args()) parameters.named.emplace(name, MakeLiteral(ValueFromProto(value)));
  if (parameters.positional.empty()) {
    for (const auto& value : sql.pos_args()) parameters.positional.push_back(MakeLiteral(ValueFromProto(value)));
  }
  return ParseStatement(sql.query(), translation.settings(),
                        WithConstants(std::move(parameters), translation.session(), translation.context()));
}
#pragma GCC diagnostic pop

/// `statement`, with `tables` in reach of its queries.
PlanPtr WithTables(const PlanPtr& statement, const UnresolvedWith& tables) {
  if (FindCommand(*statement) == nullptr) return MakePlan(tables, {statement});
  std::vector<PlanPtr> inputs;
  for (const PlanPtr& input : statement->inputs()) inputs.push_back(WithTables(input, tables));
  return statement->WithInputs(std::move(inputs));
}

bool IsSql(const pb::Relation& relation) { return relation.has_sql() || relation.with_relations().root().has_sql(); }

/// A relation for which IsSql holds. The DataFrames of spark.sql("... {df}", df=df) come as references with an alias.
PlanPtr ParseSqlRelation(const pb::Relation& relation, Translation& translation) {
  if (relation.has_sql()) return ParseSql(relation.sql(), translation);
  UnresolvedWith tables;
  for (const pb::Relation& reference : relation.with_relations().references()) {
    translation.AddReference(reference);
    if (!reference.has_subquery_alias()) continue;
    const pb::SubqueryAlias& alias = reference.subquery_alias();
    tables.tables.push_back({alias.alias(), translation.Translate(alias.input())});
  }
  return WithTables(ParseSql(relation.with_relations().root().sql(), translation), tables);
}

PlanPtr TranslateSql(const pb::Relation& relation, Translation& translation) {
  if (!IsSql(relation)) return nullptr;
  const PlanPtr statement = ParseSqlRelation(relation, translation);
  return FindCommand(*statement) == nullptr ? statement : AsLeaf(RunStatement(statement, translation));
}

PlanPtr TranslateWithSubqueries(const pb::Relation& relation, Translation& translation) {
  if (IsSql(relation)) return nullptr;
  for (const pb::Relation& reference : relation.with_relations().references()) translation.AddReference(reference);
  return translation.Translate(relation.with_relations().root());
}

/// Arrow keeps no collation, no fields of an interval and no precision of a time. Empty if nothing is lost.
std::string SchemaBeyondArrow(const Schema& schema) {
  const DataType row = DataType::Struct(schema);
  const bool loses = row.IsCollated() || row.Contains(TypeId::kYearMonthInterval) ||
                     row.Contains(TypeId::kDayTimeInterval) || row.Contains(TypeId::kTime);
  return loses ? row.ToSql() : "";
}

/// A command runs now and answers with its rows. A query is only checked, and answers with itself.
bool RunSql(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& response) {
  pb::Relation relation = RelationOf(command.sql_command());
  if (!IsSql(relation)) Fail(kInvalidPlanInput, "A SQL command needs SQL as its input.");
  const PlanPtr statement = ParseSqlRelation(relation, translation);
  pb::Relation& answer = *response.mutable_sql_command_result()->mutable_relation();
  if (FindCommand(*statement) == nullptr) {
    translation.session().Analyze(statement, translation.context());
    answer = std::move(relation);
    return true;
  }
  const PlanPtr rows = RunStatement(statement, translation).plan;
  const Buffer stream = ArrowWriter(SchemaOf(rows->output()), {}).Write(Session::Collect(rows, translation.context()));
  answer.mutable_local_relation()->set_data(std::string_view(stream.data<char>(), stream.size()));
  if (const std::string schema = SchemaBeyondArrow(SchemaOf(rows->output())); !schema.empty()) {
    answer.mutable_local_relation()->set_schema(schema);
  }
  return true;
}

/// The view keeps the files and views that its DataFrame has now.
bool CreateView(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& /*response*/) {
  const pb::CreateDataFrameViewCommand& create = command.create_dataframe_view();
  const std::vector<std::string> parts = ParseQualifiedName(create.name());
  if (parts.size() != 1) {
    Fail(kQualifiedViewName, "The name of a temporary view has one part, unlike {}.", create.name());
  }
  PutTemporaryView(translation.session(), {.name = parts.front(), .query = AsLeaf(translation.Analyze(create.input()))},
                   create.is_global(), create.replace(), translation.context());
  return true;
}

PlanPtr TranslateBinding(const pb::Relation& relation, Translation& translation) {
  const pb::Hint& hint = relation.hint();
  if (hint.name() != kBindHint) return nullptr;
  if (hint.parameters().empty()) Fail(kInvalidPlanInput, "The hint {} needs an id.", kBindHint);
  for (int i = 1; i < hint.parameters_size(); ++i) translation.frames().Release(hint.parameters(i).literal().string());
  const AnalyzedPlan analyzed = translation.Analyze(hint.input());
  translation.frames().Pin(hint.parameters(0).literal().string(), analyzed);
  return AsLeaf(analyzed);
}

PlanPtr TranslatePinned(const pb::Relation& relation, Translation& translation) {
  return AsLeaf(translation.frames().Get(relation.cached_remote_relation().relation_id()));
}

bool ReleasePinned(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& /*response*/) {
  translation.frames().Release(command.remove_cached_remote_relation_command().relation().relation_id());
  return true;
}

const std::array kRelations{
    RelationTranslator(pb::Relation::kSql, TranslateSql),
    RelationTranslator(pb::Relation::kWithRelations, TranslateSql),
    RelationTranslator(pb::Relation::kWithRelations, TranslateWithSubqueries),
    RelationTranslator(pb::Relation::kHint, TranslateBinding),
    RelationTranslator(pb::Relation::kCachedRemoteRelation, TranslatePinned),
};

const std::array kCommands{
    CommandTranslator(pb::Command::kSqlCommand, RunSql),
    CommandTranslator(pb::Command::kCreateDataframeView, CreateView),
    CommandTranslator(pb::Command::kRemoveCachedRemoteRelationCommand, ReleasePinned),
};

}  // namespace
}  // namespace firesteel::core
