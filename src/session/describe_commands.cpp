#include <algorithm>
#include <utility>

#include "analyzer/inserts.h"
#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "plan/statements.h"
#include "session/command.h"
#include "session/partitions.h"
#include "session/table_details.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kPartitionOfView{"FORBIDDEN_OPERATION", "42809", ErrorKind::kAnalysis};
constexpr ErrorClass kNestedColumn{"UNSUPPORTED_FEATURE.DESC_TABLE_COLUMN_NESTED", "0A000", ErrorKind::kAnalysis};

/// The three columns of DESCRIBE.
class Description {
 public:
  void AddColumns(std::span<const Field> columns) {
    for (const Field& column : columns) {
      const std::optional<std::string> comment = FindMetadata(column.metadata, kCommentKey);
      rows_.push_back({Value::String(column.name), Value::String(DeclaredType(column)),
                       comment.has_value() ? Value::String(*comment) : Value::Null(TypeId::kString)});
    }
  }

  void Add(std::string_view first, std::string_view second = {}, std::string_view third = {}) {
    rows_.push_back(
        {Value::String(std::string(first)), Value::String(std::string(second)), Value::String(std::string(third))});
  }

  void AddColumnsNamed(std::string_view heading, const std::vector<std::string>& names, const Schema& schema) {
    Add(heading);
    Add("# col_name", "data_type", "comment");
    for (const std::string& name : names) AddColumns({std::ranges::find(schema, name, &Field::name), 1});
  }

  void AddDetails(std::string_view heading, const std::vector<TableDetail>& details) {
    Add("");
    Add(heading);
    for (const TableDetail& detail : details) Add(detail.label, detail.Text());
  }

  PlanPtr Finish() const {
    return CommandResult({TextField("col_name"), TextField("data_type"), {.name = "comment", .type = TypeId::kString}},
                         rows_);
  }

 private:
  ResultRows rows_;
};

void AddDefaults(const Schema& schema, Description& description) {
  bool has_heading = false;
  for (const Field& column : schema) {
    const std::optional<std::string> sql = FindMetadata(column.metadata, kDefaultKey);
    if (!sql.has_value()) continue;
    if (!std::exchange(has_heading, true)) {
      description.Add("");
      description.Add("# Column Default Values");
    }
    description.Add(column.name, DeclaredType(column), *sql);
  }
}

/// The column that `name` or `table.name` means.
const Field& GetDescribedColumn(const DescribeTable& describe, const Schema& schema, const CatalogTable* table,
                                const Settings& settings) {
  const NameParts table_name = table != nullptr ? table->FullName() : describe.name;
  const auto qualifier = std::span(describe.column).first(describe.column.size() - 1);
  const std::optional<size_t> ordinal = FindColumn(schema, describe.column.back(), settings);
  if (ordinal.has_value() && qualifier.size() <= table_name.size() &&
      std::ranges::equal(qualifier, std::span(table_name).last(qualifier.size()), EqualsIgnoreCase)) {
    return schema[*ordinal];
  }
  if (FindColumn(schema, describe.column.front(), settings).has_value()) {
    Fail(kNestedColumn, "Only a whole column can be described.");
  }
  Fail(kNoSuchColumn, "There is no column {}.", QuoteParts(describe.column));
}

std::string StatisticOf(const CatalogTable* table, const std::string& column, const std::string& label) {
  if (table == nullptr || !table->statistics.has_value() || !table->statistics->columns.contains(column)) return "NULL";
  const Properties& measures = table->statistics->columns.at(column);
  return measures.contains(label) ? measures.at(label) : "NULL";
}

PlanPtr DescribeColumn(const DescribeTable& describe, const Schema& schema, const CatalogTable* table,
                       const Settings& settings) {
  const Field& column = GetDescribedColumn(describe, schema, table, settings);
  ResultRows rows;
  const auto add = [&](const char* label, std::string text) {
    rows.push_back({Value::String(label), Value::String(std::move(text))});
  };
  add("col_name", describe.column.back());
  add("data_type", DeclaredType(column));
  add("comment", FindMetadata(column.metadata, kCommentKey).value_or("NULL"));
  if (describe.extended) {
    for (const char* statistic :
         {"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"}) {
      add(statistic, StatisticOf(table, column.name, statistic));
    }
    if (const std::optional<std::string> sql = FindMetadata(column.metadata, kDefaultKey)) add("default", *sql);
  }
  return CommandResult({TextField("info_name"), TextField("info_value")}, rows);
}

/// Empty if the statement names no partition.
std::vector<TableDetail> PartitionDetails(const DescribeTable& describe, const CatalogTable* table, Session& session,
                                          QueryContext& context) {
  if (describe.partition.empty()) return {};
  if (table == nullptr || table->kind == TableKind::kView) {
    Fail(kPartitionOfView, "{} is a view, which has no partitions.", QuoteParts(describe.name));
  }
  return DetailsOf(*table, GetPartition(describe.partition, *table, session, context), context.settings());
}

void AddTable(const CatalogTable& table, bool extended, std::vector<TableDetail> of_partition, QueryContext& context,
              Description& description) {
  if (!table.partition_columns.empty()) {
    description.AddColumnsNamed("# Partition Information", table.partition_columns, table.schema);
  }
  if (table.layout.cluster_columns.has_value()) {
    description.AddColumnsNamed("# Clustering Information", *table.layout.cluster_columns, table.schema);
  }
  if (extended && of_partition.empty()) {
    description.AddDetails("# Detailed Table Information", DetailsOf(table, context));
  } else if (extended) {
    of_partition.insert(of_partition.begin(), {{"Database", table.database}, {"Table", table.name}});
    description.AddDetails("# Detailed Partition Information", of_partition);
  }
  if (table.kind != TableKind::kView) AddDefaults(table.schema, description);
}

PlanPtr RunDescribeTable(const Plan& statement, Session& session, QueryContext& context) {
  const auto& describe = *statement.As<DescribeTable>();
  const Schema schema = SchemaOfName(session, describe.name, context);
  const CatalogTablePtr table = FindPermanent(session, describe.name, context);
  if (!describe.column.empty()) return DescribeColumn(describe, schema, table.get(), context.settings());

  std::vector<TableDetail> details = PartitionDetails(describe, table.get(), session, context);
  if (describe.as_json) {
    if (table == nullptr) details.push_back({"Type", "VIEW"});
    if (table != nullptr) std::ranges::move(DetailsOf(*table, context), std::back_inserter(details));
    const std::string& name = table != nullptr ? table->name : describe.name.back();
    return CommandResult({TextField("json_metadata")},
                         {{Value::String(DescribeAsJson(name, schema, table.get(), details))}});
  }
  Description description;
  description.AddColumns(schema);
  if (table != nullptr) AddTable(*table, describe.extended, std::move(details), context, description);
  return description.Finish();
}

PlanPtr RunDescribeQuery(const Plan& statement, Session& session, QueryContext& context) {
  Schema schema = SchemaOf(session.Analyze(statement.input(), context).plan->output());
  for (Field& column : schema) SetMetadata(column.metadata, kSizedTypeKey, std::nullopt);
  Description description;
  description.AddColumns(schema);
  return description.Finish();
}

const Command kDescribeTable(KindOf<DescribeTable>(), RunDescribeTable);
const Command kDescribeQuery(KindOf<Describe>(), RunDescribeQuery);

}  // namespace
}  // namespace firesteel::core
