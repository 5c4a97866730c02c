// The AnalyzePlan method: what can be told of a DataFrame without running it, and its place in the cache.

#include <nlohmann/json.hpp>

#include "base/spark_version.h"
#include "column/field_names.h"
#include "connect/errors.h"
#include "connect/requests.h"
#include "connect/translate/sized_strings.h"
#include "connect/translate/tables.h"
#include "connect/translate/translation.h"
#include "formats/utf8.h"
#include "plan/plan_identity.h"
#include "session/caching.h"
#include "session/explain_cost.h"
#include "session/show.h"

namespace firesteel::core {
namespace {

using Request = pb::AnalyzePlanRequest;
using Response = pb::AnalyzePlanResponse;

/// The version whose answers Firesteel gives.

template <typename Question>
PlanPtr PlanOf(Question* question, Translation& translation) {
  Decompress(*question->mutable_plan());
  return translation.Analyze(question->plan().root()).plan;
}

bool HaveSameSemantics(Request::SameSemantics& question, Translation& translation) {
  Decompress(*question.mutable_target_plan());
  Decompress(*question.mutable_other_plan());
  return SameSemantics(*translation.Analyze(question.target_plan().root()).plan,
                       *translation.Analyze(question.other_plan().root()).plan);
}

std::string Explain(Request::Explain& question, Translation& translation) {
  if (question.explain_mode() == Request::Explain::EXPLAIN_MODE_COST) {
    return ExplainCost(PlanOf(&question, translation), translation.context());
  }
  const bool is_extended = question.explain_mode() == Request::Explain::EXPLAIN_MODE_EXTENDED;
  return Session::Explain(PlanOf(&question, translation), is_extended ? ExplainMode::kExtended : ExplainMode::kSimple,
                          translation.context());
}

/// The lines of a schema's tree that are at most `levels` deep; all of them unless that is above zero.
std::string TopLevels(std::string_view tree, int32_t levels) {
  if (levels <= 0) return std::string(tree);
  constexpr size_t kIndent = std::string_view("    |").size();
  std::string kept;
  while (!tree.empty()) {
    const std::string_view line = tree.substr(0, tree.find('\n') + 1);
    if (!line.starts_with(' ') || std::cmp_less(line.find('-') / kIndent, levels)) kept += line;
    tree.remove_prefix(line.size());
  }
  return kept;
}

std::string CommentClause(const Field& field) {
  const auto metadata = nlohmann::json::parse(field.metadata, nullptr, /*allow_exceptions=*/false);
  if (!metadata.contains("comment") || !metadata["comment"].is_string()) return "";
  std::string clause = " COMMENT '";
  for (const char letter : metadata["comment"].get<std::string>()) {
    if (letter == '\'' || letter == '\\') clause += '\\';
    clause += letter;
  }
  return clause + "'";
}

/// StructType.toDDL.
std::string ToDdl(const Schema& schema) {
  std::vector<std::string> columns;
  for (const Field& field : schema) {
    columns.push_back(Format("{} {}{}{}", QuoteIfNeeded(field.name), field.type.ToSql(),
                             field.nullable ? "" : " NOT NULL", CommentClause(field)));
  }
  return JoinText(columns, ",");
}

StorageLevel LevelOf(const Request::Persist& request) {
  return request.has_storage_level() ? StorageLevelFromProto(request.storage_level()) : StorageLevel();
}

void LevelToProto(const StorageLevel& level, pb::StorageLevel& message) {
  message.set_use_disk(level.use_disk);
  message.set_use_memory(level.use_memory);
  message.set_use_off_heap(level.use_off_heap);
  message.set_deserialized(level.deserialized);
  message.set_replication(level.replication);
}

void Answer(Request& request, Translation& translation, Response& response) {
  switch (request.analyze_case()) {
    case Request::kSchema:
      return SchemaToProto(SchemaOf(PlanOf(request.mutable_schema(), translation)->output()),
                           *response.mutable_schema()->mutable_schema());
    case Request::kExplain:
      return response.mutable_explain()->set_explain_string(
          RepairUtf8(Explain(*request.mutable_explain(), translation)));
    case Request::kTreeString: {
      const std::string tree = SchemaTree(SchemaOf(PlanOf(request.mutable_tree_string(), translation)->output()));
      return response.mutable_tree_string()->set_tree_string(TopLevels(tree, request.tree_string().level()));
    }
    case Request::kIsLocal:
      return response.mutable_is_local()->set_is_local(IsLocal(*PlanOf(request.mutable_is_local(), translation)));
    case Request::kIsStreaming:
      PlanOf(request.mutable_is_streaming(), translation);  // Throws for a streaming source.
      return response.mutable_is_streaming()->set_is_streaming(false);
    case Request::kInputFiles: {
      const std::vector<std::string> files = InputFiles(PlanOf(request.mutable_input_files(), translation));
      return response.mutable_input_files()->mutable_files()->Assign(files.begin(), files.end());
    }
    case Request::kSparkVersion:
      return response.mutable_spark_version()->set_version(kSparkVersion);
    case Request::kDdlParse: {
      pb::DataType& parsed = *response.mutable_ddl_parse()->mutable_parsed();
      TypeToProto(ParseTypeText(request.ddl_parse().ddl_string(), translation.settings()), parsed);
      return RestoreLengths(request.ddl_parse().ddl_string(), parsed);
    }
    case Request::kJsonToDdl:
      return response.mutable_json_to_ddl()->set_ddl_string(
          ToDdl(ParseSchemaText(request.json_to_ddl().json_string())));
    case Request::kSameSemantics:
      return response.mutable_same_semantics()->set_result(
          HaveSameSemantics(*request.mutable_same_semantics(), translation));
    case Request::kSemanticHash:
      return response.mutable_semantic_hash()->set_result(
          SemanticHash(*PlanOf(request.mutable_semantic_hash(), translation)));
    case Request::kPersist:
      response.mutable_persist();
      return Persist(translation.Analyze(request.persist().relation()), LevelOf(request.persist()),
                     translation.session());
    case Request::kUnpersist:
      response.mutable_unpersist();
      return Unpersist(translation.Analyze(request.unpersist().relation()));
    case Request::kGetStorageLevel:
      return LevelToProto(StorageLevelOf(translation.Analyze(request.get_storage_level().relation())),
                          *response.mutable_get_storage_level()->mutable_storage_level());
    case Request::ANALYZE_NOT_SET:
      Fail(kMalformedRequest, "The request asks nothing, or something from a Spark newer than 4.1.");
  }
}

void AnalyzePlan(const std::shared_ptr<RpcCall>& call) {
  const Parsed<Request> request(ReceiveRequest(*call));
  const std::shared_ptr<ClientSession> client = SessionOf(*request);
  // Analysis can take long, as when it infers the schema of a file.
  const std::shared_ptr<QueryContext> context = client->session().NewQuery();
  call->Watch([context, watched = call.get()] {
    if (watched->abandoned()) context->Cancel();
  });
  Translation translation(*client, *context);
  auto response = ResponseFrom<Response>(*client);
  Answer(*request, translation, response);
  call->Finish({}, ToRpcMessage(response.SerializePartialAsString()));
}

const RpcMethod kAnalyzePlan{ConnectPath("AnalyzePlan"), AnalyzePlan};

}  // namespace
}  // namespace firesteel::core
