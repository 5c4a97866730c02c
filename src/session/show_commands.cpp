#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "base/secrets.h"
#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "formats/written_types.h"
#include "functions/literal_text.h"
#include "plan/statements.h"
#include "plan/view_modes.h"
#include "session/command.h"
#include "session/partitions.h"
#include "session/redaction.h"
#include "session/show.h"
#include "session/table_details.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kNotPartitioned{"INVALID_PARTITION_OPERATION.PARTITION_SCHEMA_IS_EMPTY", "42601",
                                     ErrorKind::kAnalysis};
constexpr ErrorClass kHasNoSerde{"UNSUPPORTED_SHOW_CREATE_TABLE.ON_DATA_SOURCE_TABLE_WITH_AS_SERDE", "0A000",
                                 ErrorKind::kAnalysis};

Field TemporaryFlag() { return {.name = "isTemporary", .type = TypeId::kBoolean, .nullable = false}; }

PlanPtr RunShowTables(const Plan& statement, Session& session, QueryContext& context) {
  const ShowTables& show = *statement.As<ShowTables>();
  ResultRows rows;
  for (const auto& [database, name, permanent] : ListTables(session, show.database, show.pattern, context)) {
    if (show.views_only && permanent != nullptr && permanent->kind != TableKind::kView) continue;
    rows.push_back({Value::String(database), Value::String(name), Value::Boolean(permanent == nullptr)});
  }
  return CommandResult({TextField("namespace"), TextField(show.views_only ? "viewName" : "tableName"), TemporaryFlag()},
                       rows);
}

std::string DetailLines(const std::vector<TableDetail>& details) {
  std::string lines;
  for (const TableDetail& detail : details) lines += Format("{}: {}\n", detail.label, detail.Text());
  return lines;
}

std::string InformationOn(const ListedTable& table, Session& session, QueryContext& context) {
  const CatalogTablePtr& permanent = table.permanent;
  std::vector<TableDetail> details{{"Table", table.name}, {"Type", "VIEW"}};
  if (permanent != nullptr) details = DetailsOf(*permanent, context);
  if (permanent != nullptr && !permanent->partition_columns.empty()) {
    details.push_back({"Partition Columns", permanent->partition_columns});
  }
  const NameParts name = table.database.empty() ? NameParts{table.name} : NameParts{table.database, table.name};
  details.push_back({"Schema", SchemaTree(SchemaOfName(session, name, context))});
  return DetailLines(details);
}

PlanPtr RunShowTableDetails(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [database, pattern, partition] = *statement.As<ShowTableDetails>();
  ResultRows rows;
  const auto add = [&](const ListedTable& table, std::string information) {
    rows.push_back({Value::String(table.database), Value::String(table.name),
                    Value::Boolean(table.permanent == nullptr), Value::String(std::move(information))});
  };
  if (partition.empty()) {
    for (const ListedTable& table : ListTables(session, database, pattern, context)) {
      add(table, InformationOn(table, session, context));
    }
  } else {
    const CatalogTablePtr table =
        GetTable(session, {ResolveDatabaseName(database, context.settings()), pattern}, context);
    add({table->database, table->name, table},
        DetailLines(DetailsOf(*table, GetPartition(partition, *table, session, context), context.settings())));
  }
  return CommandResult({TextField("namespace"), TextField("tableName"), TemporaryFlag(), TextField("information")},
                       rows);
}

PlanPtr ShowColumns(const ShowOfTable& show, Session& session, QueryContext& context) {
  ResultRows rows;
  for (const Field& column : SchemaOfName(session, show.name, context)) rows.push_back({Value::String(column.name)});
  return CommandResult({TextField("col_name")}, rows);
}

PlanPtr ShowPartitions(const ShowOfTable& show, Session& session, QueryContext& context) {
  const CatalogTablePtr table = GetTable(session, show.name, context);
  if (table->partition_columns.empty()) Fail(kNotPartitioned, "{} is not partitioned.", QuoteParts(table->FullName()));
  std::set<std::string> paths;
  for (const PartitionTexts& partition : ListPartitions(show.partition, *table, session, context)) {
    paths.insert(table->PartitionPath(partition));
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
      if (show.property.value_or(key) != key) continue;
      rows.push_back({Value::String(key), Value::String(Redact(key, value, context.settings()))});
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
std::string PairsSql(std::string_view clause, const Pairs& pairs, const Settings& settings) {
  std::vector<std::string> items;
  for (const auto& [key, value] : pairs) {
    items.push_back(Format("{} = {}", TextSql(key), TextSql(Redact(key, value, settings))));
  }
  std::ranges::sort(items);
  return items.empty() ? "" : Format("{} {}\n", clause, ListSql(items));
}

std::string DeclaredSql(const Field& column) {
  const std::optional<std::string> sized = FindMetadata(column.metadata, kSizedTypeKey);
  return sized.has_value() ? WrittenType{column.type, ParseWrittenType(*sized).strings}.ToSql() : column.type.ToSql();
}

std::string ColumnSql(const Field& column, bool with_type) {
  std::string sql = NameSql(column.name);
  if (with_type) {
    sql += " " + DeclaredSql(column);
    if (const auto value = FindMetadata(column.metadata, kDefaultKey)) sql += " DEFAULT " + *value;
  }
  if (const auto comment = FindMetadata(column.metadata, kCommentKey)) sql += " COMMENT " + TextSql(*comment);
  return sql;
}

/// Nothing if there are no `names`.
std::string NamesSql(std::string_view clause, const std::vector<std::string>& names) {
  std::vector<std::string> spelled;
  std::ranges::transform(names, std::back_inserter(spelled), NameSql);
  return names.empty() ? "" : Format("{} ({})\n", clause, JoinText(spelled, ", "));
}

std::string LayoutSql(const CatalogTable& table) {
  const auto& [bucket_count, bucket_columns, sort_columns, cluster_columns] = table.layout;
  return NamesSql("PARTITIONED BY", table.partition_columns) +
         NamesSql("CLUSTER BY", cluster_columns.value_or(NameParts())) + NamesSql("CLUSTERED BY", bucket_columns) +
         NamesSql("SORTED BY", sort_columns) + (bucket_count > 0 ? Format("INTO {} BUCKETS\n", bucket_count) : "");
}

std::string CreateStatement(const CatalogTable& table, const Schema& schema, const Settings& settings) {
  const bool is_view = table.kind == TableKind::kView;
  std::vector<std::string> columns;
  for (const Field& column : schema) columns.push_back(ColumnSql(column, /*with_type=*/!is_view));
  const std::string head = Format("{}.{} {}\n", NameSql(table.database), NameSql(table.name), ListSql(columns));
  const std::string comment = table.comment.has_value() ? Format("COMMENT {}\n", TextSql(*table.comment)) : "";
  const std::string properties = PairsSql("TBLPROPERTIES", table.properties, settings);
  if (is_view) {
    const std::string_view mode = ViewSchemaModeName(table.view->definition->schema_mode);
    return Format("CREATE VIEW {}{}{}{}AS {}\n", head, comment, properties,
                  settings.Get(kViewSchemaModes) ? Format("WITH SCHEMA {}\n", mode) : "", table.view_text);
  }
  return Format("CREATE TABLE {}.{}USING {}\n{}{}{}{}{}", kCatalogName, head, table.format,
                PairsSql("OPTIONS", table.options, settings), LayoutSql(table), comment,
                table.kind == TableKind::kManaged ? "" : Format("LOCATION {}\n", TextSql(RedactUrls(table.location))),
                properties);
}

PlanPtr ShowCreate(const ShowOfTable& show, Session& session, QueryContext& context) {
  if (session.catalog().Find(show.name, context.settings()) != nullptr) {
    Fail(kExpectedPermanent, "{} is a temporary view, whose statement is not kept.", QuoteParts(show.name));
  }
  const CatalogTablePtr table = GetPermanent(session, show.name, context);
  if (show.kind == ShowOfTable::Kind::kCreateSerdeStatement && table->kind != TableKind::kView &&
      !EqualsIgnoreCase(table->format, "hive")) {
    Fail(kHasNoSerde, "{} is no Hive table. Leave out AS SERDE.", QuoteParts(table->FullName()));
  }
  const std::string sql = CreateStatement(*table, SchemaOfName(session, show.name, context), context.settings());
  return CommandResult({TextField("createtab_stmt")}, {{Value::String(sql)}});
}

PlanPtr RunShowOfTable(const Plan& statement, Session& session, QueryContext& context) {
  const auto& show = *statement.As<ShowOfTable>();
  if (show.kind == ShowOfTable::Kind::kColumns) return ShowColumns(show, session, context);
  if (show.kind == ShowOfTable::Kind::kPartitions) return ShowPartitions(show, session, context);
  if (show.kind == ShowOfTable::Kind::kProperties) return ShowProperties(show, session, context);
  return ShowCreate(show, session, context);
}

const Command kShowTables(KindOf<ShowTables>(), RunShowTables);
const Command kShowTableDetails(KindOf<ShowTableDetails>(), RunShowTableDetails);
const Command kShowOfTable(KindOf<ShowOfTable>(), RunShowOfTable);

}  // namespace
}  // namespace firesteel::core
