#include "session/writing.h"

#include <algorithm>

#include "base/threads.h"
#include "eval/binding.h"
#include "exec/executor.h"
#include "plan/expr_nodes.h"
#include "plan/partition_nodes.h"
#include "scheduler/prepare.h"
#include "scheduler/query/cluster_queries.h"
#include "session/path_caching.h"

namespace firesteel::core {
namespace {

/// The number of each row's partition is that of its bucket, as Spark computes it.
PlanPtr InBuckets(const PlanPtr& rows, const TableLayout& layout, const Settings& settings) {
  const auto column_named = [&](const std::string& name) {
    return MakeColumnRef(*std::ranges::find(rows->output(), name, &Attribute::name));
  };
  std::vector<ExprPtr> hashed;
  std::ranges::transform(layout.bucket_columns, std::back_inserter(hashed), column_named);
  const Repartition buckets{.placement = Placement::kByNumber,
                            .keys = {{MakeCall("hash", std::move(hashed), settings)}},
                            .count = static_cast<uint32_t>(layout.bucket_count)};
  PlanPtr placed = buckets.count == 1 ? MakePlan(MergePartitions{1}, {rows}) : MakePlan(buckets, {rows});
  SortPartitions order;
  for (const std::string& name : layout.sort_columns) order.keys.push_back({column_named(name)});
  return order.keys.empty() ? placed : MakePlan(std::move(order), {placed});
}

}  // namespace

void WriteFiles(const PlanPtr& analyzed, const WriteRequest& request, QueryContext& context, const TableLayout& layout,
                const BeforePublishing& before_publishing) {
  Schema schema;
  for (const Attribute& column : analyzed->output()) {
    schema.push_back({column.name, column.type, column.nullable, column.metadata});
  }
  RunOnDeepStack([&] {
    const TableWrite table{.has_buckets = layout.bucket_count > 0, .before_publishing = before_publishing};
    const auto prepare = [&] {
      return PreparePlan(table.has_buckets ? InBuckets(analyzed, layout, context.settings()) : analyzed, context);
    };
    std::optional<std::string> written;
    if (const std::shared_ptr<Cluster> cluster = FindCluster(context.settings())) {
      written = WriteFolderInTasks(request, schema, table, context, [&](const FileWrite& write) {
        return WriteOnCluster(prepare(), write, *cluster, context);
      });
    } else {
      written = WriteFolder(request, schema, table, context, [&](const Sink& sink) {
        const PlanPtr plan = prepare();
        Executor executor(context);
        executor.Run(executor.Start(plan), sink);
      });
    }
    if (written) RefreshReadersOfPath(*written, context);
  });
}

}  // namespace firesteel::core
