#include <utility>

#include "analyzer/inserts.h"
#include "catalog/column_metadata.h"
#include "catalog/names.h"
#include "plan/statements.h"
#include "session/command.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kColumnNotFound{"COLUMN_NOT_FOUND", "42703", ErrorKind::kAnalysis};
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

  void AddIfAny(std::string_view label, std::string_view text) {
    if (!text.empty()) Add(label, text);
  }

  PlanPtr Finish() const {
    return CommandResult({TextField("col_name"), TextField("data_type"), {.name = "comment", .type = TypeId::kString}},
                         rows_);
  }

 private:
  ResultRows rows_;
};

template <typename Pairs>
std::string PairsText(const Pairs& pairs) {
  std::vector<std::string> texts;
  for (const auto& [key, value] : pairs) texts.push_back(Format("{}={}", key, Redact(key, value)));
  return texts.empty() ? "" : Format("[{}]", JoinText(texts, ", "));
}

std::string_view LifetimeOf(TableKind kind) {
  if (kind == TableKind::kView) return kLifetimeNote;
  return kind == TableKind::kManaged ? "Lasts only as long as this engine runs, and so do its rows"
                                     : "Lasts only as long as this engine runs; its files stay";
}

void AddDetails(const CatalogTable& table, Description& description) {
  description.Add("");
  description.Add("# Detailed Table Information");
  description.Add("Catalog", kCatalogName);
  description.Add("Database", table.database);
  description.Add("Table", table.name);
  description.Add("Type", TableKindName(table.kind));
  description.AddIfAny("Provider", table.format);
  description.AddIfAny("Comment", table.comment.value_or(""));
  description.AddIfAny("View Text", table.view_text);
  description.AddIfAny("Table Properties", PairsText(table.properties));
  description.AddIfAny("Location", table.location);
  description.AddIfAny("Storage Properties", PairsText(table.options));
  description.Add("Lifetime", LifetimeOf(table.kind));
}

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

PlanPtr DescribeColumn(const DescribeTable& describe, const Schema& schema, const Settings& settings) {
  const std::optional<size_t> whole = FindColumn(schema, describe.column.front(), settings);
  if (whole.has_value() && describe.column.size() > 1) Fail(kNestedColumn, "Only a whole column can be described.");
  const std::optional<size_t> ordinal = FindColumn(schema, describe.column.back(), settings);
  if (!ordinal.has_value()) Fail(kColumnNotFound, "There is no column {}.", QuoteParts(describe.column));
  const Field& column = schema[*ordinal];
  ResultRows rows;
  const auto add = [&](const char* label, std::string text) {
    rows.push_back({Value::String(label), Value::String(std::move(text))});
  };
  add("col_name", column.name);
  add("data_type", DeclaredType(column));
  add("comment", FindMetadata(column.metadata, kCommentKey).value_or("NULL"));
  if (describe.extended) {
    for (const char* statistic :
         {"min", "max", "num_nulls", "distinct_count", "avg_col_len", "max_col_len", "histogram"}) {
      add(statistic, "NULL");
    }
    if (const std::optional<std::string> sql = FindMetadata(column.metadata, kDefaultKey)) add("default", *sql);
  }
  return CommandResult({TextField("info_name"), TextField("info_value")}, rows);
}

PlanPtr RunDescribeTable(const Plan& statement, Session& session, QueryContext& context) {
  const auto& describe = *statement.As<DescribeTable>();
  const Schema schema = SchemaOfName(session, describe.name, context);
  if (!describe.column.empty()) return DescribeColumn(describe, schema, context.settings());

  Description description;
  description.AddColumns(schema);
  const CatalogTablePtr table = FindPermanent(session, describe.name, context);
  if (table != nullptr && !table->partition_columns.empty()) {
    description.Add("# Partition Information");
    description.Add("# col_name", "data_type", "comment");
    description.AddColumns(std::span(table->schema).last(table->partition_columns.size()));
  }
  if (table != nullptr && describe.extended) AddDetails(*table, description);
  if (table != nullptr && table->kind != TableKind::kView) AddDefaults(schema, description);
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
