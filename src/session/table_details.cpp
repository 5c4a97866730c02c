#include "session/table_details.h"

#include <algorithm>
#include <array>
#include <ctime>
#include <nlohmann/json.hpp>

#include "base/secrets.h"
#include "catalog/column_metadata.h"
#include "plan/listed_partitions.h"
#include "plan/table_statements.h"
#include "plan/view_modes.h"
#include "session/command.h"
#include "session/redaction.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::ordered_json;

std::string InstantText(CreationTime instant, const char* pattern) {
  const std::time_t seconds = instant.micros / 1'000'000;
  std::tm parts{};
  std::array<char, 64> text{};
  return {text.data(), std::strftime(text.data(), text.size(), pattern, gmtime_r(&seconds, &parts))};
}

template <typename Pairs>
std::vector<Option> Redacted(const Pairs& pairs, const Settings& settings) {
  std::vector<Option> shown;
  for (const auto& [key, value] : pairs) shown.push_back({key, Redact(key, value, settings)});
  return shown;
}

template <typename Contents>
void AddIfAny(std::vector<TableDetail>& details, std::string label, Contents value) {
  if (!value.empty()) details.push_back({std::move(label), std::move(value)});
}

void AddViewDetails(const CatalogTable& table, const Settings& settings, std::vector<TableDetail>& details) {
  const ViewDefinition& view = *table.view->definition;
  details.push_back({"View Text", table.view_text});
  details.push_back({"View Original Text", table.view_text});
  if (settings.Get(kViewSchemaModes)) {
    details.push_back({"View Schema Mode", std::string(ViewSchemaModeName(view.schema_mode))});
  }
  details.push_back({"View Catalog and Namespace", Format("{}.{}", kCatalogName, view.settings.Get(kCurrentDatabase))});
  if (view.schema_mode != ViewSchemaMode::kEvolution)
    details.push_back({"View Query Output Columns", view.query_columns});
}

std::string StatisticsText(const CatalogTable& table, QueryContext& context) {
  const std::optional<int64_t> rows = table.statistics->rows;
  return Format("{} bytes{}", table.Open(context)->Size().bytes, rows.has_value() ? Format(", {} rows", *rows) : "");
}

Json FieldsJson(std::span<const Field> fields);

Json IntervalJson(const DataType& type) {
  constexpr auto kUnits = std::to_array<std::string_view>({"year", "month", "day", "hour", "minute", "second"});
  return {{"name", "interval"},
          {"start_unit", kUnits.at(static_cast<size_t>(type.start_field()))},
          {"end_unit", kUnits.at(static_cast<size_t>(type.end_field()))}};
}

Json TypeJson(const DataType& type) {
  if (type.IsAnsiInterval()) return IntervalJson(type);
  switch (type.id()) {
    case TypeId::kDecimal:
      return {{"name", "decimal"}, {"precision", type.precision()}, {"scale", type.scale()}};
    case TypeId::kString: {
      const std::string text = type.ToString();
      return {{"name", "string"}, {"collation", type.IsCollated() ? text.substr(text.rfind(' ') + 1) : "UTF8_BINARY"}};
    }
    case TypeId::kTimestamp:
      return {{"name", "timestamp_ltz"}};
    case TypeId::kArray:
      return {
          {"name", "array"}, {"element_type", TypeJson(type.element())}, {"element_nullable", type.contains_null()}};
    case TypeId::kMap:
      return {{"name", "map"},
              {"key_type", TypeJson(type.key())},
              {"value_type", TypeJson(type.value())},
              {"value_nullable", type.contains_null()}};
    case TypeId::kStruct:
      return {{"name", "struct"}, {"fields", FieldsJson(type.fields())}};
    default:
      return {{"name", type.ToString()}};
  }
}

Json FieldsJson(std::span<const Field> fields) {
  Json list = Json::array();
  for (const Field& field : fields) {
    Json entry{{"name", field.name}, {"type", TypeJson(field.type)}, {"nullable", field.nullable}};
    if (const std::optional<LengthLimit> limit = FindLengthLimit(field.metadata)) {
      entry["type"] = {{"name", limit->is_padded ? "char" : "varchar"}, {"length", limit->characters}};
    }
    if (const auto comment = FindMetadata(field.metadata, kCommentKey)) entry["comment"] = *comment;
    if (const auto sql = FindMetadata(field.metadata, kDefaultKey)) entry["default"] = *sql;
    list.push_back(std::move(entry));
  }
  return list;
}

Json DetailJson(const TableDetail& detail) {
  if (const auto* number = std::get_if<int64_t>(&detail.value)) return *number;
  if (const auto* instant = std::get_if<CreationTime>(&detail.value)) return InstantText(*instant, "%FT%TZ");
  if (const auto* names = std::get_if<std::vector<std::string>>(&detail.value)) return *names;
  const auto* pairs = std::get_if<std::vector<Option>>(&detail.value);
  if (pairs == nullptr) return detail.Text();
  Json object = Json::object();
  for (const auto& [key, value] : *pairs) object[key] = value;
  return object;
}

}  // namespace

std::string TableDetail::Text() const {
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  if (const auto* number = std::get_if<int64_t>(&value)) return std::to_string(*number);
  if (const auto* instant = std::get_if<CreationTime>(&value)) return InstantText(*instant, "%a %b %d %T UTC %Y");
  std::vector<std::string> items;
  if (const auto* names = std::get_if<std::vector<std::string>>(&value)) {
    for (const std::string& name : *names) items.push_back(QuoteName(name));
  } else {
    for (const auto& [key, text] : std::get<std::vector<Option>>(value)) items.push_back(Format("{}={}", key, text));
  }
  return Format("[{}]", JoinText(items, ", "));
}

std::vector<TableDetail> DetailsOf(const CatalogTable& table, QueryContext& context) {
  std::vector<TableDetail> details{{"Catalog", std::string(kCatalogName)},
                                   {"Database", table.database},
                                   {"Table", table.name},
                                   {"Created Time", CreationTime{table.created_micros}},
                                   {"Last Access", "UNKNOWN"},
                                   {"Created By", "Firesteel"},
                                   {"Type", std::string(TableKindName(table.kind))}};
  AddIfAny(details, "Provider", table.format);
  if (table.layout.bucket_count > 0) {
    details.push_back({"Num Buckets", table.layout.bucket_count});
    details.push_back({"Bucket Columns", table.layout.bucket_columns});
    details.push_back({"Sort Columns", table.layout.sort_columns});
  }
  if (table.comment.has_value()) details.push_back({"Comment", *table.comment});
  if (const auto collation = table.properties.find(std::string(kCollationProperty));
      collation != table.properties.end()) {
    details.push_back({"Collation", collation->second});
  }
  if (table.kind == TableKind::kView) AddViewDetails(table, context.settings(), details);
  AddIfAny(details, "Table Properties", Redacted(table.properties, context.settings()));
  if (table.statistics.has_value()) details.push_back({"Statistics", StatisticsText(table, context)});
  AddIfAny(details, "Location", RedactUrls(table.location));
  AddIfAny(details, "Storage Properties", Redacted(table.options, context.settings()));
  if (!table.partition_columns.empty()) details.push_back({"Partition Provider", "Catalog"});
  if (table.kind == TableKind::kManaged && table.location.empty())
    details.push_back({"Lifetime", std::string(kLifetimeNote)});
  return details;
}

std::vector<TableDetail> DetailsOf(const CatalogTable& table, const PartitionTexts& partition,
                                   const Settings& settings) {
  std::vector<Option> values;
  for (size_t i = 0; i < partition.size(); ++i) {
    values.push_back({table.partition_columns[i], partition[i].value_or(std::string(kNullPartition))});
  }
  std::vector<TableDetail> details{{"Partition Values", values}};
  if (!table.location.empty()) {
    details.push_back({"Location", RedactUrls(table.LocationOf(partition))});
  }
  AddIfAny(details, "Storage Properties", Redacted(table.options, settings));
  return details;
}

std::string DescribeAsJson(const std::string& name, const Schema& schema, const CatalogTable* table,
                           const std::vector<TableDetail>& details) {
  const std::string database = table != nullptr ? table->database : "session";
  Json object{{"table_name", name},
              {"catalog_name", table != nullptr ? kCatalogName : "system"},
              {"namespace", Json::array({database})},
              {"schema_name", database},
              {"columns", FieldsJson(schema)}};
  for (const TableDetail& detail : details) {
    std::string key = AsciiLower(detail.label);
    std::ranges::replace(key, ' ', '_');
    if (key != "catalog" && key != "database" && key != "table") object.emplace(key, DetailJson(detail));
  }
  if (table != nullptr && !table->partition_columns.empty()) object["partition_columns"] = table->partition_columns;
  if (table != nullptr && table->layout.cluster_columns.has_value()) {
    object["clustering_columns"] = *table->layout.cluster_columns;
  }
  return object.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace firesteel::core
