// Relations that make rows: files and tables, the client's own data, ranges, table functions and the text of show().
#include <spark/connect/relations.pb.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "column/arrow/ipc.h"
#include "connect/client_session.h"
#include "connect/translate/translation.h"
#include "formats/written_types.h"
#include "plan/memory_table.h"
#include "plan/partition_settings.h"
#include "session/command.h"
#include "session/show.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

PlanPtr TranslateRead(const pb::Relation& relation, Translation& translation) {
  const pb::Read& read = relation.read();
  if (read.is_streaming()) Fail(kUnsupportedFeature, "Structured Streaming is not available yet. Use spark.read.");
  if (read.has_named_table()) {
    return MakePlan(UnresolvedRelation{ParseQualifiedName(read.named_table().unparsed_identifier())});
  }
  const pb::Read_DataSource& source = read.data_source();
  if (!source.predicates().empty()) Fail(kUnsupportedFeature, "JDBC is not supported. Export the table to files.");
  ReadRequest request{.format = source.format(), .paths = {source.paths().begin(), source.paths().end()}};
  if (request.format.empty()) {
    request.format = translation.settings().Find("spark.sql.sources.default").value_or("parquet");
  }
  for (const auto& [key, value] : source.options()) request.options.emplace_back(key, value);
  if (!source.schema().empty()) request.schema = ParseSchemaText(source.schema(), translation.settings());
  RefuseLengths(source.schema(), translation.settings());
  return MakePlan(UnresolvedRead{std::move(request)});
}

/// Gathers the Arrow streams of createDataFrame(). Without a schema, that of the first stream counts.
class LocalRows {
 public:
  explicit LocalRows(std::string_view schema) {
    if (schema.empty()) return;
    const DataType type = ParseTypeText(schema);
    schema_ = type.Is(TypeId::kStruct) ? Schema(type.fields().begin(), type.fields().end()) : Schema{{"value", type}};
  }

  void Add(std::string_view stream) {
    if (schema_.has_value()) {
      std::ranges::move(ReadArrowAs(stream, *schema_, ArrowCast::kSafe), std::back_inserter(batches_));
      return;
    }
    ArrowRows rows = ReadArrow(stream);
    schema_ = std::move(rows.schema);
    batches_ = std::move(rows.batches);
  }

  /// Spark gives each thread a partition, as far as the rows reach.
  PlanPtr Finish(const QueryContext& context) const {
    if (!schema_.has_value()) Fail(kInvalidPlanInput, "A local relation needs data or a schema.");
    size_t rows = 0;
    for (const Batch& batch : batches_) rows += batch.size();
    const auto partitions = static_cast<uint32_t>(std::clamp<size_t>(rows, 1, DefaultParallelism(context)));
    return MakePlan(UnresolvedTable{MakeMemoryTable(*schema_, batches_, partitions)});
  }

 private:
  std::optional<Schema> schema_;
  std::vector<Batch> batches_;
};

PlanPtr ReadLocal(const pb::LocalRelation& local, const Translation& translation) {
  LocalRows rows(local.schema());
  RefuseLengths(local.schema(), translation.settings());
  if (local.has_data()) rows.Add(local.data());
  return rows.Finish(translation.context());
}

PlanPtr TranslateLocal(const pb::Relation& relation, Translation& translation) {
  return ReadLocal(relation.local_relation(), translation);
}

Buffer ReadArtifact(const std::string& hash, const Translation& translation) {
  std::optional<Buffer> bytes = translation.client().artifacts().ReadCached(hash);
  if (!bytes.has_value()) Fail(kInvalidPlanInput, "This session was never sent the data with the hash {}.", hash);
  return *std::move(bytes);
}

std::string_view BytesOf(const Buffer& buffer) { return {buffer.data<char>(), buffer.size()}; }

PlanPtr TranslateCachedLocal(const pb::Relation& relation, Translation& translation) {
  pb::LocalRelation local;
  if (!local.ParseFromString(BytesOf(ReadArtifact(relation.cached_local_relation().hash(), translation)))) {
    Fail(kInvalidPlanInput, "The cached data is not a local relation.");
  }
  return ReadLocal(local, translation);
}

PlanPtr TranslateChunkedLocal(const pb::Relation& relation, Translation& translation) {
  const pb::ChunkedCachedLocalRelation& chunked = relation.chunked_cached_local_relation();
  LocalRows rows(chunked.has_schemahash() ? BytesOf(ReadArtifact(chunked.schemahash(), translation)) : "");
  for (const std::string& hash : chunked.datahashes()) {
    translation.context().ThrowIfCancelled();
    rows.Add(BytesOf(ReadArtifact(hash, translation)));
  }
  return rows.Finish(translation.context());
}

PlanPtr TranslateRange(const pb::Relation& relation, Translation& /*translation*/) {
  const pb::Range& range = relation.range();
  std::vector<ExprPtr> arguments;
  for (const int64_t number : {range.start(), range.end(), range.step()}) {
    arguments.push_back(MakeLiteral(Value::Long(number)));
  }
  if (range.has_num_partitions()) arguments.push_back(MakeLiteral(Value::Int(range.num_partitions())));
  return MakePlan(UnresolvedTableFunction{MakeUnresolvedCall("range", std::move(arguments))});
}

PlanPtr TranslateTableFunction(const pb::Relation& relation, Translation& translation) {
  const pb::UnresolvedTableValuedFunction& function = relation.unresolved_table_valued_function();
  return MakePlan(UnresolvedTableFunction{
      MakeUnresolvedCall(function.function_name(), translation.TranslateEach(function.arguments()))});
}

template <typename Message>
ShowOptions ShowOptionsOf(const Message& message) {
  return {.rows = static_cast<size_t>(std::max(message.num_rows(), 0)),
          .truncate = static_cast<size_t>(std::max(message.truncate(), 0))};
}

PlanPtr TranslateShow(const pb::Relation& relation, Translation& translation) {
  const pb::ShowString& show = relation.show_string();
  ShowOptions options = ShowOptionsOf(show);
  options.vertical = show.vertical();
  const std::string text = ShowPlan(translation.Analyze(show.input()).plan, options, translation.context());
  return CommandResult({TextField("show_string")}, {{Value::String(text)}});
}

PlanPtr TranslateHtml(const pb::Relation& relation, Translation& translation) {
  const pb::HtmlString& html = relation.html_string();
  const std::string text =
      ShowPlanAsHtml(translation.Analyze(html.input()).plan, ShowOptionsOf(html), translation.context());
  return CommandResult({TextField("html_string")}, {{Value::String(text)}});
}

const std::array kTranslators{
    RelationTranslator(pb::Relation::kRead, TranslateRead),
    RelationTranslator(pb::Relation::kLocalRelation, TranslateLocal),
    RelationTranslator(pb::Relation::kCachedLocalRelation, TranslateCachedLocal),
    RelationTranslator(pb::Relation::kChunkedCachedLocalRelation, TranslateChunkedLocal),
    RelationTranslator(pb::Relation::kRange, TranslateRange),
    RelationTranslator(pb::Relation::kUnresolvedTableValuedFunction, TranslateTableFunction),
    RelationTranslator(pb::Relation::kShowString, TranslateShow),
    RelationTranslator(pb::Relation::kHtmlString, TranslateHtml),
};

}  // namespace
}  // namespace firesteel::core
