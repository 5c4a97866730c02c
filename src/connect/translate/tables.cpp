// saveAsTable(), insertInto(), writeTo() and checkpoint().
#include "connect/translate/tables.h"

#include <spark/connect/base.pb.h>

#include <array>
#include <atomic>

#include "catalog/names.h"
#include "connect/translate/analysis_cache.h"
#include "connect/translate/frame_store.h"
#include "plan/expr_nodes.h"
#include "session/caching.h"
#include "session/tables.h"
#include "sql/parser.h"

namespace firesteel::core {
namespace {

template <typename Names>
void AppendNames(const Names& names, std::vector<std::string>& list) {
  list.insert(list.end(), names.begin(), names.end());
}

PlanPtr InsertInto(const pb::WriteOperation& write, const NameParts& name, const PlanPtr& rows) {
  if (!write.partitioning_columns().empty()) {
    Fail(kCannotAlter, "insertInto() takes no partitionBy(): the table has its partition columns already.");
  }
  if (write.has_bucket_by() || !write.sort_column_names().empty()) {
    Fail(kNeedsTable, "insertInto() takes no bucketBy() or sortBy(): the table has its buckets already.");
  }
  const bool overwrites = write.mode() == pb::WriteOperation::SAVE_MODE_OVERWRITE;
  Insert insert{.table = name, .mode = overwrites ? Insert::Mode::kOverwrite : Insert::Mode::kAppend};
  for (const auto& [key, value] : write.options()) {
    if (overwrites && EqualsIgnoreCase(key, "partitionOverwriteMode") && EqualsIgnoreCase(value, "dynamic")) {
      insert.mode = Insert::Mode::kOverwritePartitions;
    }
  }
  return MakePlan(std::move(insert), {rows});
}

PlanPtr AppendTo(const CatalogTable& table, const pb::WriteOperation& write, const PlanPtr& rows) {
  const auto same = [](const std::string& left, const std::string& right) { return SameName(left, right, false); };
  if (!write.partitioning_columns().empty() &&
      !std::ranges::equal(write.partitioning_columns(), table.partition_columns, same)) {
    Fail(kCannotAlter, "{} is partitioned by [{}], unlike the rows to append.", QuoteParts(table.FullName()),
         JoinText(table.partition_columns, ", "));
  }
  const TableLayout& layout = table.layout;
  if (write.has_bucket_by() &&
      (write.bucket_by().num_buckets() != layout.bucket_count ||
       !std::ranges::equal(write.bucket_by().bucket_column_names(), layout.bucket_columns, same) ||
       !std::ranges::equal(write.sort_column_names(), layout.sort_columns, same))) {
    Fail(kCannotAlter, "{} is not bucketed and sorted as the rows to append are.", QuoteParts(table.FullName()));
  }
  return MakePlan(Insert{.table = table.FullName(), .by_name = true, .needs_every_column = true}, {rows});
}

PlanPtr SaveAsTable(const pb::WriteOperation& write, const NameParts& name, const PlanPtr& rows,
                    Translation& translation) {
  const CatalogTablePtr old = translation.session().catalog().FindTable(name, translation.settings());
  if (old != nullptr && write.mode() == pb::WriteOperation::SAVE_MODE_APPEND) return AppendTo(*old, write, rows);
  CreateTable create{.name = name, .format = std::string(write.source()), .options = OptionsFromProto(write.options())};
  if (write.mode() == pb::WriteOperation::SAVE_MODE_OVERWRITE) create.if_exists = IfExists::kReplace;
  if (write.mode() == pb::WriteOperation::SAVE_MODE_IGNORE) create.if_exists = IfExists::kIgnore;
  create.appends_to_files = write.mode() == pb::WriteOperation::SAVE_MODE_APPEND;
  AppendNames(write.partitioning_columns(), create.partition_columns);
  create.layout.bucket_count = write.bucket_by().num_buckets();
  AppendNames(write.bucket_by().bucket_column_names(), create.layout.bucket_columns);
  AppendNames(write.sort_column_names(), create.layout.sort_columns);
  if (!write.clustering_columns().empty())
    AppendNames(write.clustering_columns(), create.layout.cluster_columns.emplace());
  return MakePlan(std::move(create), {rows});
}

bool WriteToTable(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& /*response*/) {
  const pb::WriteOperation& write = command.write_operation();
  if (!write.has_table()) return false;
  const NameParts name = ParseQualifiedName(write.table().table_name());
  const PlanPtr rows = translation.Translate(write.input());
  const bool inserts = write.table().save_method() == pb::WriteOperation::SaveTable::TABLE_SAVE_METHOD_INSERT_INTO;
  RunStatement(inserts ? InsertInto(write, name, rows) : SaveAsTable(write, name, rows, translation), translation);
  return true;
}

std::string NameOfKey(const Expr& key) {
  const auto* column = key.As<UnresolvedColumn>();
  if (column == nullptr || column->parts.size() != 1) {
    Fail(kUnsupportedFeature, "A table is partitioned by columns, not by expressions. Compute it in a column first.");
  }
  return column->parts.front();
}

CreateTable CreationOf(const pb::WriteOperationV2& write, const NameParts& name, Translation& translation) {
  CreateTable create{
      .name = name,
      .if_exists = write.mode() == pb::WriteOperationV2::MODE_CREATE ? IfExists::kFail : IfExists::kReplace,
      .must_exist = write.mode() == pb::WriteOperationV2::MODE_REPLACE,
      .format = std::string(write.provider()),
      .options = OptionsFromProto(write.options()),
      .properties = OptionsFromProto(write.table_properties())};
  for (const ExprPtr& key : translation.TranslateEach(write.partitioning_columns())) {
    const auto* call = key->As<UnresolvedCall>();
    const auto* count = call != nullptr && call->name == "bucket" && key->children().size() == 2
                            ? key->child(0)->As<Literal>()
                            : nullptr;
    if (count != nullptr && count->value.type().IsIntegral() && !count->value.is_null() &&
        create.layout.bucket_columns.empty()) {
      create.layout = {.bucket_count = count->value.AsInt64(), .bucket_columns = {NameOfKey(*key->child(1))}};
    } else {
      create.partition_columns.push_back(NameOfKey(*key));
    }
  }
  if (!write.clustering_columns().empty())
    AppendNames(write.clustering_columns(), create.layout.cluster_columns.emplace());
  return create;
}

bool WriteTo(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& /*response*/) {
  const pb::WriteOperationV2& write = command.write_operation_v2();
  const NameParts name = ParseQualifiedName(write.table_name());
  const PlanPtr rows = translation.Translate(write.input());
  Insert insert{.table = name, .by_name = true};
  switch (write.mode()) {
    case pb::WriteOperationV2::MODE_CREATE:
    case pb::WriteOperationV2::MODE_REPLACE:
    case pb::WriteOperationV2::MODE_CREATE_OR_REPLACE:
      RunStatement(MakePlan(CreationOf(write, name, translation), {rows}), translation);
      return true;
    case pb::WriteOperationV2::MODE_APPEND:
      break;
    case pb::WriteOperationV2::MODE_OVERWRITE_PARTITIONS:
      insert.mode = Insert::Mode::kOverwritePartitions;
      break;
    case pb::WriteOperationV2::MODE_OVERWRITE:
      insert.mode = Insert::Mode::kOverwriteWhere;
      insert.condition = translation.Translate(write.overwrite_condition());
      break;
    default:
      Fail(kInvalidPlanInput, "writeTo() needs a mode.");
  }
  RunStatement(MakePlan(std::move(insert), {rows}), translation);
  return true;
}

bool RunCheckpoint(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& response) {
  static std::atomic<uint64_t> next_number = 0;
  const pb::CheckpointCommand& checkpoint = command.checkpoint_command();
  StorageLevel level = checkpoint.local() ? StorageLevel() : kDiskOnly;
  if (checkpoint.has_storage_level()) level = StorageLevelFromProto(checkpoint.storage_level());
  const std::string id = Format("checkpoint-{}", next_number++);
  translation.frames().Pin(
      id, Checkpoint(translation.Analyze(checkpoint.relation()), checkpoint.eager(), level, translation.context()));
  response.mutable_checkpoint_command_result()->mutable_relation()->set_relation_id(id);
  return true;
}

const std::array kCommands{
    CommandTranslator(pb::Command::kWriteOperation, WriteToTable),
    CommandTranslator(pb::Command::kWriteOperationV2, WriteTo),
    CommandTranslator(pb::Command::kCheckpointCommand, RunCheckpoint),
};

}  // namespace

StatementResult RunStatement(const PlanPtr& statement, const Translation& translation) {
  translation.client().State<AnalysisCache>().Clear();
  return translation.session().Run(statement, translation.context());
}

StorageLevel StorageLevelFromProto(const pb::StorageLevel& level) {
  return {.use_disk = level.use_disk(),
          .use_memory = level.use_memory(),
          .use_off_heap = level.use_off_heap(),
          .deserialized = level.deserialized(),
          .replication = level.replication()};
}

}  // namespace firesteel::core
