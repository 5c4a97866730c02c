#include "session/catalog_text.h"

#include <array>
#include <nlohmann/json.hpp>

#include "analyzer/unreadable_definitions.h"
#include "base/secrets.h"
#include "base/threads.h"
#include "formats/type_json.h"
#include "plan/sql_functions.h"
#include "plan/unresolved_exprs.h"
#include "plan/view_modes.h"
#include "session/command.h"
#include "session/parsing.h"
#include "session/sqlite.h"
#include "session/tables.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::ordered_json;

/// Only a table that tracks its partitions has this key.
constexpr const char* kLocationsKey = "partition_locations";

constexpr std::array kKinds{TableKind::kManaged, TableKind::kExternal, TableKind::kView};
constexpr std::array kModes{ViewSchemaMode::kBinding, ViewSchemaMode::kCompensation, ViewSchemaMode::kTypeEvolution,
                            ViewSchemaMode::kEvolution};

[[noreturn]] void FailUnreadable(std::string_view what) {
  Fail(kCannotUseCatalog, "The catalog holds an entry that cannot be read: {}.", what);
}

std::string Dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

template <typename Read>
void ReadJson(const std::string& text, const Read& read) {
  try {
    read(Json::parse(text));
  } catch (const Json::exception& error) {
    FailUnreadable(error.what());
  }
}

template <typename T>
Json OrNull(const std::optional<T>& value) {
  return value.has_value() ? Json(*value) : Json();
}

template <typename T>
std::optional<T> UnlessNull(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<T>());
}

template <typename Values, typename NameOf>
auto Named(const Json& name, const Values& values, NameOf name_of) {
  const auto found = std::ranges::find(values, name.get<std::string>(), name_of);
  if (found == values.end()) FailUnreadable(Dump(name));
  return *found;
}

Json SchemaJson(const Schema& schema) { return Json::parse(TypeToJson(DataType::Struct(schema))); }

Schema ReadSchema(const Json& json) {
  const std::optional<DataType> type = ParseTypeJson(Dump(json));
  if (!type.has_value()) FailUnreadable(Dump(json));
  return {type->fields().begin(), type->fields().end()};
}

/// Only those that can bear on what SQL means, and no secret.
template <typename Pairs>
Json SettingsJson(const Pairs& settings) {
  Json kept = Json::object();
  for (const auto& [key, value] : settings) {
    const bool is_of_engine = key.starts_with("spark.sql.") || key.starts_with("spark.firesteel.");
    if (is_of_engine && !NamesSecret(key) && !NamesSecret(value)) kept[key] = value;
  }
  return kept;
}

Settings ReadSettings(const Json& json) {
  Settings settings;
  for (const auto& [key, value] : json.get<Properties>()) settings.Set(key, value);
  return settings;
}

/// Its constants are computed in a session that has nothing in it.
PlanPtr ParseDefinition(const std::string& name, const std::string& sql, const Settings& settings) {
  Session empty(settings, std::make_shared<SharedCatalog>());
  QueryContext context(settings);
  PlanPtr parsed;
  try {
    RunOnDeepStack([&] { parsed = ParseStatement(sql, settings, WithConstants({}, empty, context)); });
  } catch (const QueryError& error) {
    return MakePlan(UnreadableDefinition{name, error.message()});
  }
  return parsed;
}

Json ViewJson(const CatalogTable& table) {
  const ViewDefinition& view = *table.view->definition;
  return {{"text", table.view_text},
          {"query_columns", view.query_columns},
          {"schema_mode", ViewSchemaModeName(view.schema_mode)},
          {"settings", SettingsJson(view.settings.entries())}};
}

void ReadView(const Json& json, CatalogTable& table) {
  json.at("text").get_to(table.view_text);
  const ViewDefinition definition{.schema = table.schema,
                                  .query_columns = json.at("query_columns").get<NameParts>(),
                                  .settings = ReadSettings(json.at("settings")),
                                  .schema_mode = Named(json.at("schema_mode"), kModes, ViewSchemaModeName)};
  const PlanPtr query = ParseDefinition(table.name, table.view_text, definition.settings);
  table.view = std::make_shared<View>(View{.name = table.name, .query = query, .definition = definition});
}

Json PartitionJson(const PartitionTexts& partition) {
  Json texts = Json::array();
  for (const std::optional<std::string>& text : partition) texts.push_back(OrNull(text));
  return texts;
}

PartitionTexts ReadPartition(const Json& json, const CatalogTable& table) {
  PartitionTexts texts;
  for (const Json& text : json) texts.push_back(UnlessNull<std::string>(text));
  if (texts.size() != table.partition_columns.size()) FailUnreadable(Dump(json));
  return texts;
}

Json StorageJson(const CatalogTable& table) {
  Json options = Json::array();
  for (const auto& [key, value] : table.options) options.push_back(Json::array({key, value}));
  Json partitions = Json::array();
  std::ranges::transform(table.declared_partitions, std::back_inserter(partitions), PartitionJson);
  Json json{{"format", table.format},
            {"options", options},
            {"location", table.kind == TableKind::kExternal ? table.location : ""},
            {"partition_columns", table.partition_columns},
            {"partitions", partitions},
            {"bucket_count", table.layout.bucket_count},
            {"bucket_columns", table.layout.bucket_columns},
            {"sort_columns", table.layout.sort_columns},
            {"cluster_columns", OrNull(table.layout.cluster_columns)}};
  if (table.tracks_partitions) json[kLocationsKey] = Json::array();
  for (const auto& [partition, location] : table.partition_locations) {
    json[kLocationsKey].push_back(Json::array({PartitionJson(partition), location}));
  }
  return json;
}

void ReadStorage(const Json& json, CatalogTable& table) {
  json.at("format").get_to(table.format);
  for (const Json& option : json.at("options")) {
    table.options.push_back({option.at(0).get<std::string>(), option.at(1).get<std::string>()});
  }
  json.at("location").get_to(table.location);
  json.at("partition_columns").get_to(table.partition_columns);
  for (const Json& partition : json.at("partitions")) table.declared_partitions.insert(ReadPartition(partition, table));
  table.tracks_partitions = json.contains(kLocationsKey);
  for (const Json& entry : json.value(kLocationsKey, Json::array())) {
    table.partition_locations[ReadPartition(entry.at(0), table)] = entry.at(1).get<std::string>();
  }
  table.layout = {.bucket_count = json.at("bucket_count").get<int64_t>(),
                  .bucket_columns = json.at("bucket_columns").get<NameParts>(),
                  .sort_columns = json.at("sort_columns").get<NameParts>(),
                  .cluster_columns = UnlessNull<NameParts>(json.at("cluster_columns"))};
}

}  // namespace

std::string ToCatalogText(const Database& database) {
  return Dump({{"comment", database.comment}, {"properties", database.properties}, {"location", database.location}});
}

void FromCatalogText(const std::string& text, Database& database) {
  ReadJson(text, [&](const Json& json) {
    json.at("comment").get_to(database.comment);
    json.at("properties").get_to(database.properties);
    json.at("location").get_to(database.location);
  });
}

std::string ToCatalogText(const CatalogTable& table) {
  Json json{{"kind", TableKindName(table.kind)},
            {"schema", SchemaJson(table.schema)},
            {"comment", OrNull(table.comment)},
            {"properties", table.properties},
            {"created_micros", table.created_micros}};
  if (table.kind == TableKind::kView) {
    json["view"] = ViewJson(table);
  } else {
    json["storage"] = StorageJson(table);
  }
  if (table.statistics.has_value()) {
    json["statistics"] = {{"rows", OrNull(table.statistics->rows)}, {"columns", table.statistics->columns}};
  }
  return Dump(json);
}

void FromCatalogText(const std::string& text, CatalogTable& table) {
  ReadJson(text, [&](const Json& json) {
    table.kind = Named(json.at("kind"), kKinds, TableKindName);
    table.schema = ReadSchema(json.at("schema"));
    table.comment = UnlessNull<std::string>(json.at("comment"));
    json.at("properties").get_to(table.properties);
    json.at("created_micros").get_to(table.created_micros);
    if (table.kind == TableKind::kView) {
      ReadView(json.at("view"), table);
    } else {
      ReadStorage(json.at("storage"), table);
    }
    if (const auto found = json.find("statistics"); found != json.end()) {
      table.statistics = RecordedStatistics{.rows = UnlessNull<int64_t>(found->at("rows"))};
      found->at("columns").get_to(table.statistics->columns);
    }
  });
}

int FormatVersionOf(const CatalogTable& table) {
  return table.tracks_partitions || (table.kind == TableKind::kExternal && table.layout.bucket_count > 0) ? 2 : 1;
}

/// The result is recorded since the text may leave it to be inferred.
std::string ToCatalogText(const CatalogFunction& function) {
  const SqlFunctionCall& call = *function.call->As<SqlFunctionCall>();
  Schema result;
  if (call.result_type.has_value()) result.push_back({"result", *call.result_type});
  for (const SqlParameter& column : call.result_columns) result.push_back({column.name, column.type});
  return Dump({{"text", call.text}, {"result", SchemaJson(result)}, {"settings", SettingsJson(call.settings)}});
}

void FromCatalogText(const std::string& text, CatalogFunction& function) {
  ReadJson(text, [&](const Json& json) {
    const Settings settings = ReadSettings(json.at("settings"));
    const PlanPtr create =
        ParseDefinition(function.name, "CREATE FUNCTION f " + json.at("text").get<std::string>(), settings);
    if (const auto* unreadable = create->As<UnreadableDefinition>()) {
      function.call = MakeUnresolved(*unreadable);
      return;
    }
    SqlFunctionCall call = create->As<CreateFunction>()->function;
    call.name = function.name;
    call.database = function.database;
    for (const auto& [key, value] : settings.entries()) call.settings.push_back({key, value});
    const bool infers_columns = call.query != nullptr && call.result_columns.empty();
    for (const Field& column : ReadSchema(json.at("result"))) {
      if (call.body != nullptr) call.result_type = column.type;
      if (infers_columns) call.result_columns.push_back({column.name, column.type});
    }
    function.call = MakeUnresolved(std::move(call));
  });
}

}  // namespace firesteel::core
