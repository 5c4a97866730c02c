#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "functions/literal_text.h"
#include "plan/plan_runner.h"
#include "plan/statements.h"
#include "plan/unresolved_plans.h"
#include "session/command.h"
#include "session/table_writes.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotPartitioned{"INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "42601",
                                     ErrorKind::kAnalysis};

PlanPtr RunShowTables(const Plan& statement, Session& session, QueryContext& context) {
  const ShowTables& show = *statement.As<ShowTables>();
  ResultRows rows;
  for (const auto& [database, name, permanent] : ListTables(session, show.database, show.pattern, context)) {
    if (show.views_only && permanent != nullptr && permanent->kind != TableKind::kView) continue;
    rows.push_back({Value::String(database), Value::String(name), Value::Boolean(permanent == nullptr)});
  }
  return CommandResult({TextField("namespace"),
                        TextField(show.views_only ? "viewName" : "tableName"),
                        {.name = "isTemporary", .type = TypeId::kBoolean, .nullable = false}},
                       rows);
}

PlanPtr ShowColumns(const ShowOfTable& show, Session& session, QueryContext& context) {
  ResultRows rows;
  for (const Field& column : SchemaOfName(session, show.name, context)) rows.push_back({Value::String(column.name)});
  return CommandResult({TextField("col_name")}, rows);
}

/// As Hive writes a value in the name of a folder.
std::string EscapePartitionText(const Value& text) {
  if (text.is_null() || text.AsString().empty()) return "__HIVE_DEFAULT_PARTITION__";
  constexpr std::string_view kSpecial = "\"#%'*/:=?\\\x7F{[]^";
  std::string escaped;
  for (const char byte : text.AsString()) {
    const auto code = static_cast<unsigned char>(byte);
    escaped += code < ' ' || kSpecial.contains(byte) ? Format("%{:02X}", code) : std::string(1, byte);
  }
  return escaped;
}

PlanPtr ShowPartitions(const ShowOfTable& show, Session& session, QueryContext& context) {
  const CatalogTablePtr table = GetTable(session, show.name, context);
  if (table->partition_columns.empty()) Fail(kNotPartitioned, "{} is not partitioned.", QuoteParts(table->FullName()));
  UnresolvedSelect select{.distinct = true};
  for (const std::string& column : table->partition_columns) {
    select.items.push_back(
        MakeUnresolved(UnresolvedCast{.type = TypeId::kString}, {MakeUnresolved(UnresolvedColumn{{column}})}));
  }
  const PlanPtr chosen = RowsWhere(*table, PartitionCondition(show.partition, *table, session, context));
  std::set<std::string> paths;
  for (const auto& values :
       RunPlanForRows(session.Analyze(MakePlan(std::move(select), {chosen}), context).plan, context)) {
    std::vector<std::string> folders;
    for (const Value& value : values) {
      folders.push_back(Format("{}={}", table->partition_columns[folders.size()], EscapePartitionText(value)));
    }
    paths.insert(JoinText(folders, "/"));
  }
  ResultRows rows;
  for (const std::string& path : paths) rows.push_back({Value::String(path)});
  return CommandResult({TextField("partition")}, rows);
}

PlanPtr ShowProperties(const ShowOfTable& show, Session& session, QueryContext& context) {
  ResultRows rows;
  if (session.catalog().Find(show.name, context.settings()) == nullptr) {
    const CatalogTablePtr table = GetPermanent(session, show.name, context);
    for (const auto& [key, value] : table->properties) {
      if (show.property.value_or(key) == key) rows.push_back({Value::String(key), Value::String(Redact(key, value))});
    }
    if (show.property.has_value() && rows.empty()) {
      rows.push_back(
          {Value::String(*show.property), Value::String(Format("Table {} does not have property: {}",
                                                               JoinText(table->FullName(), "."), *show.property))});
    }
  }
  return CommandResult({TextField("key"), TextField("value")}, rows);
}

std::string NameSql(const std::string& name) {
  static const RE2 kPlain(R"([A-Za-z_]\w*)");
  return RE2::FullMatch(name, kPlain) ? name : QuoteName(name);
}

std::string TextSql(const std::string& text) { return LiteralSql(Value::String(text)); }

std::string ListSql(std::span<const std::string> items) { return Format("(\n  {})", JoinText(items, ",\n  ")); }

template <typename Pairs>
std::string PairsSql(std::string_view clause, const Pairs& pairs) {
  std::vector<std::string> items;
  for (const auto& [key, value] : pairs) items.push_back(Format("{} = {}", TextSql(key), TextSql(Redact(key, value))));
  std::ranges::sort(items);
  return items.empty() ? "" : Format("{} {}\n", clause, ListSql(items));
}

std::string ColumnSql(const Field& column, bool with_type) {
  std::string sql = NameSql(column.name);
  if (with_type) {
    sql += " " + (FindLengthLimit(column.metadata) ? AsciiUpper(DeclaredType(column)) : column.type.ToSql());
    if (const auto value = FindMetadata(column.metadata, kDefaultKey)) sql += " DEFAULT " + *value;
  }
  if (const auto comment = FindMetadata(column.metadata, kCommentKey)) sql += " COMMENT " + TextSql(*comment);
  return sql;
}

std::string CreateStatement(const CatalogTable& table) {
  const bool is_view = table.kind == TableKind::kView;
  std::vector<std::string> columns;
  for (const Field& column : table.schema) columns.push_back(ColumnSql(column, /*with_type=*/!is_view));
  const std::string head = Format("{}.{} {}\n", NameSql(table.database), NameSql(table.name), ListSql(columns));
  const std::string comment = table.comment.has_value() ? Format("COMMENT {}\n", TextSql(*table.comment)) : "";
  const std::string properties = PairsSql("TBLPROPERTIES", table.properties);
  if (is_view)
    return Format("CREATE VIEW {}{}{}WITH SCHEMA COMPENSATION\nAS {}\n", head, comment, properties, table.view_text);

  std::vector<std::string> partitions;
  std::ranges::transform(table.partition_columns, std::back_inserter(partitions), NameSql);
  return Format("CREATE TABLE {}.{}USING {}\n{}{}{}{}{}", kCatalogName, head, table.format,
                PairsSql("OPTIONS", table.options),
                partitions.empty() ? "" : Format("PARTITIONED BY ({})\n", JoinText(partitions, ", ")), comment,
                table.location.empty() ? "" : Format("LOCATION {}\n", TextSql(table.location)), properties);
}

PlanPtr RunShowOfTable(const Plan& statement, Session& session, QueryContext& context) {
  const auto& show = *statement.As<ShowOfTable>();
  if (show.kind == ShowOfTable::Kind::kColumns) return ShowColumns(show, session, context);
  if (show.kind == ShowOfTable::Kind::kPartitions) return ShowPartitions(show, session, context);
  if (show.kind == ShowOfTable::Kind::kProperties) return ShowProperties(show, session, context);
  return CommandResult({TextField("createtab_stmt")},
                       {{Value::String(CreateStatement(*GetPermanent(session, show.name, context)))}});
}

const Command kShowTables(KindOf<ShowTables>(), RunShowTables);
const Command kShowOfTable(KindOf<ShowOfTable>(), RunShowOfTable);

}  // namespace
}  // namespace firesteel::core
