// df.write to a path.
#include <spark/connect/base.pb.h>

#include "catalog/python_sources.h"
#include "connect/translate/analysis_cache.h"
#include "connect/translate/tables.h"
#include "connect/translate/translation.h"
#include "python/source_write.h"
#include "scheduler/prepare.h"
#include "scheduler/query/cluster_queries.h"
#include "session/writing.h"

namespace firesteel::core {
namespace {

SaveMode ModeOf(const pb::WriteOperation& write) {
  switch (write.mode()) {
    case pb::WriteOperation::SAVE_MODE_APPEND:
      return SaveMode::kAppend;
    case pb::WriteOperation::SAVE_MODE_OVERWRITE:
      return SaveMode::kOverwrite;
    case pb::WriteOperation::SAVE_MODE_IGNORE:
      return SaveMode::kIgnore;
    default:
      return SaveMode::kErrorIfExists;
  }
}

bool WriteToPath(const pb::Command& command, Translation& translation, pb::ExecutePlanResponse& /*response*/) {
  const pb::WriteOperation& write = command.write_operation();
  if (write.has_table()) return false;
  if (write.has_bucket_by() || !write.sort_column_names().empty()) {
    Fail(kNeedsTable, "'save' does not support bucketBy or sortBy. Use saveAsTable.");
  }
  WriteRequest request{.format = write.source(), .path = write.path(), .mode = ModeOf(write)};
  if (request.format.empty()) {
    request.format = translation.settings().Find("spark.sql.sources.default").value_or("parquet");
  }
  for (const auto& [key, value] : write.options()) request.options.emplace_back(key, value);
  request.partition_by.assign(write.partitioning_columns().begin(), write.partitioning_columns().end());

  const PlanPtr rows = translation.Analyze(write.input()).plan;
  QueryContext& context = translation.context();
  if (const std::optional<PythonFunction> source = FindPythonSource(translation.session().catalog(), request.format)) {
    const auto prepare = [&](const PlanPtr& analyzed) {
      return WhereItRuns(PreparePlan(analyzed, context), context.settings());
    };
    WriteToPythonSource(*source, rows, request, prepare, context);
  } else {
    WriteFiles(rows, request, context);
  }
  translation.client().State<AnalysisCache>().Clear();
  return true;
}

const CommandTranslator kWrite(pb::Command::kWriteOperation, WriteToPath);

}  // namespace
}  // namespace firesteel::core
