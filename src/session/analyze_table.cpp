// ANALYZE TABLE. What it finds is for DESCRIBE to show: the optimizer needs no such step.
#include "analyzer/inserts.h"
#include "catalog/names.h"
#include "plan/plan_runner.h"
#include "plan/unresolved_plans.h"
#include "session/caching.h"
#include "session/command.h"
#include "session/partitions.h"
#include "session/tables.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUncachedView{"UNSUPPORTED_FEATURE.ANALYZE_VIEW", "0A000", ErrorKind::kAnalysis};
constexpr ErrorClass kUncachedTemporaryView{"UNSUPPORTED_FEATURE.ANALYZE_UNCACHED_TEMP_VIEW", "0A000",
                                            ErrorKind::kAnalysis};
constexpr ErrorClass kUnsupportedColumn{"UNSUPPORTED_FEATURE.ANALYZE_UNSUPPORTED_COLUMN_TYPE", "0A000",
                                        ErrorKind::kAnalysis};

const Setting<bool> kHistograms{"spark.sql.statistics.histogram.enabled", "false"};

/// DESCRIBE's label, and the aggregate that computes it. `_` stands for the column.
using Measures = std::vector<std::pair<std::string, std::string>>;

std::string BoundSql(std::string_view aggregate, const DataType& type) {
  if (type.Is(TypeId::kTimestamp)) return Format("date_format({}(_), 'yyyy-MM-dd HH:mm:ss.SSSSSS Z')", aggregate);
  if (type.Is(TypeId::kTimestampNtz)) return Format("date_format({}(_), 'yyyy-MM-dd HH:mm:ss.SSSSSS')", aggregate);
  return Format("{}(_)", aggregate);
}

Measures MeasuresOf(const Field& column) {
  const DataType& type = column.type;
  Measures measures{{"num_nulls", "count(*) - count(_)"},
                    {"distinct_count", "least(approx_count_distinct(_), count(_))"}};
  if (type.Is(TypeId::kString) || type.Is(TypeId::kBinary)) {
    const int assumed_length = type.Is(TypeId::kString) ? 20 : 100;
    measures.emplace_back("avg_col_len", Format("coalesce(ceil(avg(length(_))), {})", assumed_length));
    measures.emplace_back("max_col_len", Format("coalesce(max(length(_)), {})", assumed_length));
  } else if (type.IsNumeric() || type.IsDatetime() || type.Is(TypeId::kBoolean)) {
    for (const char* bound : {"min", "max"}) measures.emplace_back(bound, BoundSql(bound, type));
    const std::string width = std::to_string(ByteWidth(type.physical()));
    for (const char* length : {"avg_col_len", "max_col_len"}) measures.emplace_back(length, width);
  } else {
    Fail(kUnsupportedColumn, "There are no statistics of {}, which is {}.", QuoteName(column.name), type.ToSql());
  }
  return measures;
}

ExprPtr MeasureAsText(const std::string& sql, const Field& column) {
  const ExprPtr measure = RewriteUp(ParseExpression(sql, Settings()), [&](const ExprPtr& part) {
    return part->Is<UnresolvedColumn>() ? MakeUnresolved(UnresolvedColumn{{column.name}}) : nullptr;
  });
  return MakeUnresolved(UnresolvedCast{.type = TypeId::kString}, {measure});
}

/// Counts the rows and measures `columns`, in one scan.
RecordedStatistics Measure(const CatalogTable& table, const Schema& columns, Session& session, QueryContext& context) {
  UnresolvedSelect select{.items = {ParseExpression("count(*)", Settings())}};
  for (const Field& column : columns) {
    for (const auto& [label, sql] : MeasuresOf(column)) select.items.push_back(MeasureAsText(sql, column));
  }
  const PlanPtr query = MakePlan(std::move(select), {MakePlan(UnresolvedRelation{table.FullName()})});
  const std::vector<Value> row = RunPlanForRows(session.Analyze(query, context).plan, context).at(0);
  RecordedStatistics statistics{.rows = row.front().AsInt64()};
  auto value = row.begin();
  for (const Field& column : columns) {
    for (const auto& [label, sql] : MeasuresOf(column)) {
      if (!(++value)->is_null()) statistics.columns[column.name][label] = value->AsString();
    }
  }
  return statistics;
}

void AnalyzeRows(const CatalogTable& table, bool counts_rows, const Schema& columns, Session& session,
                 QueryContext& context) {
  const RecordedStatistics found = counts_rows ? Measure(table, columns, session, context) : RecordedStatistics();
  UpdateEntry(session, table, [&](CatalogTable& entry) {
    RecordedStatistics& statistics = entry.statistics.has_value() ? *entry.statistics : entry.statistics.emplace();
    if (counts_rows) statistics.rows = found.rows;
    for (const auto& [name, measures] : found.columns) statistics.columns[name] = measures;
  });
}

Schema ChosenColumns(const AnalyzeTable& analyze, const Schema& schema, const Settings& settings) {
  if (!analyze.columns.has_value()) return {};
  if (settings.Get(kHistograms)) Fail(kUnsupportedFeature, "There are no histograms. Set {}=false.", kHistograms.key());
  if (analyze.columns->empty()) return schema;
  Schema chosen;
  for (const std::string& name : *analyze.columns) {
    const std::optional<size_t> ordinal = FindColumn(schema, name, settings);
    if (!ordinal.has_value()) Fail(kNoSuchColumn, "{} has no column {}.", QuoteParts(analyze.name), QuoteName(name));
    chosen.push_back(schema[*ordinal]);
  }
  return chosen;
}

/// Spark takes a view only while it is cached, and shows nothing of what it finds.
void CheckView(const AnalyzeTable& analyze, bool is_temporary, Session& session, QueryContext& context) {
  const bool is_cached = StorageLevelOf(AnalyzeName(session, analyze.name, context)).stores();
  if (is_temporary && !analyze.columns.has_value()) {
    Fail(kExpectedPermanent, "{} is a temporary view, whose rows are not counted.", QuoteParts(analyze.name));
  }
  if (is_cached) return;
  Fail(is_temporary ? kUncachedTemporaryView : kUncachedView, "The view {} is not cached.", QuoteParts(analyze.name));
}

PlanPtr RunAnalyzeTable(const Plan& statement, Session& session, QueryContext& context) {
  const auto& analyze = *statement.As<AnalyzeTable>();
  const CatalogTablePtr table = FindPermanent(session, analyze.name, context);
  if (table == nullptr || table->kind == TableKind::kView) {
    CheckView(analyze, table == nullptr, session, context);
  } else if (analyze.partition.empty() || analyze.columns.has_value()) {
    AnalyzeRows(*table, analyze.counts_rows, ChosenColumns(analyze, table->schema, context.settings()), session,
                context);
  } else if (ListPartitions(analyze.partition, *table, session, context).empty() &&
             analyze.partition.front().value != nullptr) {
    FailNoSuchPartition(*table);
  }
  return NoResult();
}

PlanPtr RunAnalyzeDatabase(const Plan& statement, Session& session, QueryContext& context) {
  const auto& [name, counts_rows] = *statement.As<AnalyzeDatabase>();
  const Catalog& catalog = session.catalog();
  const std::string database = catalog.GetDatabase(name, context.settings()).name;
  for (const CatalogTablePtr& table : catalog.metastore().ListTables(database)) {
    if (table->kind != TableKind::kView) AnalyzeRows(*table, counts_rows, {}, session, context);
  }
  return NoResult();
}

const Command kAnalyzeTable(KindOf<AnalyzeTable>(), RunAnalyzeTable);
const Command kAnalyzeDatabase(KindOf<AnalyzeDatabase>(), RunAnalyzeDatabase);

}  // namespace
}  // namespace firesteel::core
