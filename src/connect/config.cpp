// The Config method: spark.conf.

#include <algorithm>
#include <array>

#include "connect/errors.h"
#include "connect/requests.h"
#include "formats/time_zone.h"
#include "session/warehouse.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kSettingNotFound{"SQL_CONF_NOT_FOUND", "42K0I"};

// Settings that clients and programs read, with Spark's defaults. Those that the engine reads are declared there.
const Setting<bool> kSwitches[] = {
    {"spark.python.sql.dataFrameDebugging.enabled", "true"},
    {"spark.sql.adaptive.coalescePartitions.enabled", "true"},
    {"spark.sql.adaptive.enabled", "true"},
    {"spark.sql.adaptive.skewJoin.enabled", "true"},
    {"spark.sql.connect.serverStacktrace.enabled", "false"},
    {"spark.sql.datetime.java8API.enabled", "false"},
    {"spark.sql.execution.arrow.pyspark.enabled", "false"},
    {"spark.sql.execution.arrow.pyspark.fallback.enabled", "true"},
    {"spark.sql.execution.arrow.pyspark.selfDestruct.enabled", "false"},
    {"spark.sql.execution.pandas.convertToArrowArraySafely", "true"},
    {"spark.sql.execution.pandas.inferPandasDictAsMap", "false"},
    {"spark.sql.execution.pyspark.binaryAsBytes", "true"},
    {"spark.sql.execution.pythonUDF.arrow.enabled", "false"},
    {"spark.sql.execution.pythonUDTF.arrow.enabled", "false"},
    {"spark.sql.pyspark.inferNestedDictAsStruct.enabled", "false"},
    {"spark.sql.pyspark.jvmStacktrace.enabled", "false"},
    {"spark.sql.pyspark.legacy.inferArrayTypeFromFirstElement.enabled", "false"},
    {"spark.sql.pyspark.legacy.inferMapTypeFromFirstPair.enabled", "false"},
    {"spark.sql.repl.eagerEval.enabled", "false"},
};

const Setting<int64_t> kNumbers[] = {
    {"spark.connect.session.planCompression.threshold", "10485760"},
    {"spark.sql.pyspark.plotting.max_rows", "1000"},
    {"spark.sql.repl.eagerEval.maxNumRows", "20"},
    {"spark.sql.repl.eagerEval.truncate", "20"},
    {"spark.sql.session.localRelationBatchOfChunksSizeBytes", "1073741824"},
    {"spark.sql.session.localRelationCacheThreshold", "1048576"},
    {"spark.sql.session.localRelationChunkSizeBytes", "16777216"},
    {"spark.sql.session.localRelationChunkSizeRows", "10000"},
    {"spark.sql.shuffle.partitions", "200"},
    {"spark.sql.stackTracesInDataFrameContext", "1"},
};

const Setting<ByteSize> kSizes[] = {
    {"spark.sql.autoBroadcastJoinThreshold", "10485760b"},
    {"spark.sql.files.maxPartitionBytes", "134217728b"},
    {"spark.sql.session.localRelationSizeLimit", "3221225472"},
};

void ValidateTimestampType(std::string_view key, std::string_view text) {
  if (!EqualsIgnoreCase(text, "TIMESTAMP_LTZ")) {
    FailInvalidSetting(key, text, "only TIMESTAMP_LTZ; name TIMESTAMP_NTZ where it is wanted");
  }
}

const Setting<std::string> kTexts[] = {
    {"spark.app.name", "Spark Connect server"},
    {"spark.connect.session.planCompression.defaultAlgorithm", "ZSTD"},
    {"spark.master", "local[*]"},
    {"spark.sql.catalogImplementation", "in-memory"},
    {"spark.sql.execution.pandas.structHandlingMode", "legacy"},
    {"spark.sql.globalTempDatabase", "global_temp"},
    {"spark.sql.timestampType", "TIMESTAMP_LTZ", ValidateTimestampType},
};

/// These are fixed when the server starts.
constexpr auto kStaticKeys = std::to_array<std::string_view>({
    "spark.firesteel.classicBinding",
    "spark.python.sql.dataFrameDebugging.enabled",
    "spark.sql.catalogImplementation",
    "spark.sql.extensions",
    "spark.sql.globalTempDatabase",
    kCatalogPathKey,
    kWarehouseKey,
});

bool IsStatic(std::string_view key) { return std::ranges::contains(kStaticKeys, key); }

void CheckNotStatic(std::string_view key) {
  if (IsStatic(key)) Fail(kStaticSetting, "The setting \"{}\" is static. Pass it with --conf at the start.", key);
}

std::optional<std::string> Find(const Settings& settings, std::string_view key) {
  std::optional<std::string> value = settings.Find(key);
  if (key == kWarehouseKey && !value) return DefaultWarehouseUri();
  return key == kSessionTimeZone.key() && value == "" ? SystemTimeZoneId() : value;
}

void AddPair(pb::ConfigResponse& response, std::string_view key, const std::optional<std::string>& value) {
  pb::KeyValue& pair = *response.add_pairs();
  pair.set_key(key);
  if (value) pair.set_value(*value);
}

/// A silent request carries the options of a session's builder. They are the start of a classic session, so static
/// settings count and a bad value is an error. Spark Connect only warns.
void Set(const pb::ConfigRequest::Set& request, ClientSession& client, pb::ConfigResponse& response) {
  const bool is_classic_start = request.silent() && client.classic_binding();
  for (const pb::KeyValue& pair : request.pairs()) {
    try {
      if (!is_classic_start) CheckNotStatic(pair.key());
      if (!pair.has_value()) FailInvalidSetting(pair.key(), "None", "a value");
      client.session().Set(pair.key(), pair.value());
      if (pair.key() == kWarehouseKey || pair.key() == kCatalogPathKey) {
        SwitchWarehouse(client.session().catalog(), client.session().settings());
      }
    } catch (const QueryError& error) {
      if (!request.silent() || is_classic_start) throw;
      response.add_warnings(Format("Failed to set {}: {}", pair.key(), error.what()));
    }
  }
}

void Read(const pb::ConfigRequest::Operation& operation, const Settings& settings, pb::ConfigResponse& response) {
  for (const std::string& key : operation.get().keys()) {
    const std::optional<std::string> value = Find(settings, key);
    if (!value) Fail(kSettingNotFound, "The setting \"{}\" is not set, and has no default.", key);
    AddPair(response, key, value);
  }
  for (const std::string& key : operation.get_option().keys()) AddPair(response, key, Find(settings, key));
  for (const pb::KeyValue& pair : operation.get_with_default().pairs()) {
    const auto fallback = pair.has_value() ? std::optional(pair.value()) : std::nullopt;
    AddPair(response, pair.key(), settings.entries().contains(pair.key()) ? Find(settings, pair.key()) : fallback);
  }
  for (const std::string& key : operation.is_modifiable().keys()) {
    const bool is_of_session = key.starts_with("spark.sql.") || key.starts_with("spark.firesteel.");
    AddPair(response, key, is_of_session && FindSetting(key) != nullptr && !IsStatic(key) ? "true" : "false");
  }
  if (!operation.has_get_all()) return;
  const std::string& prefix = operation.get_all().prefix();
  for (const auto& [key, value] : settings.entries()) {
    if (key.starts_with(prefix)) AddPair(response, key.substr(prefix.size()), value);
  }
}

std::string Config(std::string_view bytes) {
  const Parsed<pb::ConfigRequest> request(bytes);
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  auto response = ResponseFrom<pb::ConfigResponse>(*client);
  const pb::ConfigRequest::Operation& operation = request->operation();
  switch (operation.op_type_case()) {
    case pb::ConfigRequest::Operation::OP_TYPE_NOT_SET:
      Fail(kMalformedRequest, "The request has no operation.");
    case pb::ConfigRequest::Operation::kSet:
      Set(operation.set(), *client, response);
      break;
    case pb::ConfigRequest::Operation::kUnset:
      for (const std::string& key : operation.unset().keys()) {
        CheckNotStatic(key);
        client->session().Unset(key);
      }
      break;
    default:
      Read(operation, client->session().settings(), response);
  }
  return response.SerializeAsString();
}

const RpcMethod kConfig{ConnectPath("Config"), Config};

}  // namespace
}  // namespace firesteel::core
