#include "scheduler/query/cluster_queries.h"

#include <algorithm>
#include <utility>

#include "exec/morsel_tasks.h"
#include "exec/spill/held_rows.h"
#include "plan/memory_table.h"
#include "plan/node_definition.h"
#include "scheduler/query/exchanges.h"

namespace firesteel::core {
namespace {

/// Gives the rows of its input, which a cluster computes.
struct OnCluster {
  static constexpr std::string_view kName = "OnCluster";
  std::vector<Attribute> Output(const Inputs& inputs) const { return inputs.front()->output(); }
};

bool OnlyReshapesLocalRows(const Plan& node) {
  if (const auto* scan = node.As<Scan>()) return IsMemoryTable(*scan->table);
  return (node.Is<Project>() || node.Is<Filter>() || node.Is<Limit>() || node.Is<Union>()) &&
         std::ranges::all_of(node.inputs(), [](const PlanPtr& input) { return OnlyReshapesLocalRows(*input); });
}

Stream StartOnCluster(const Plan& node, Executor& executor) {
  const auto run = [plan = node.input(), &context = executor.context()](const BatchCallback& emit) {
    const std::shared_ptr<Cluster> cluster = FindCluster(context.settings());
    if (cluster == nullptr) Fail(kCancelled, "The cluster was stopped.");
    Divider divider(plan, *cluster, context);
    CollectRows(divider.Divide(plan), divider, emit);
  };
  return StreamOfTasks({{.read = run}});
}

const Operator kOnCluster(KindOf<OnCluster>(), StartOnCluster);

}  // namespace

std::shared_ptr<Cluster> ClusterFor(const Plan& plan, const Settings& settings) {
  std::shared_ptr<Cluster> cluster = FindCluster(settings);
  return cluster != nullptr && !settings.Get(kAlwaysShuffle) && OnlyReshapesLocalRows(plan) ? nullptr : cluster;
}

PlanPtr WhereItRuns(const PlanPtr& prepared, const Settings& settings) {
  return ClusterFor(*prepared, settings) != nullptr ? MakePlan(OnCluster{}, {prepared}) : prepared;
}

Stream StartInPartitions(const PlanPtr& prepared, Executor& executor) {
  const std::shared_ptr<Cluster> cluster = ClusterFor(*prepared, executor.settings());
  if (cluster == nullptr) return executor.Start(prepared);
  Divider divider(prepared, *cluster, executor.context());
  const DividedRows rows = divider.Divide(prepared);
  return StreamOf(CollectAndHold(rows, divider), rows.partitions);
}

std::vector<std::string> WriteOnCluster(const PlanPtr& prepared, const FileWrite& write, Cluster& cluster,
                                        QueryContext& context) {
  Divider divider(prepared, cluster, context);
  std::vector<std::string> receipts;
  try {
    divider.stages().Collect(InWholePartitions(divider.Divide(prepared), divider),
                             {.kind = Exchange::Kind::kToFiles, .write = write},
                             [&](uint32_t /*task*/, const Buffer& receipt) {
                               receipts.emplace_back(receipt.data(), receipt.size());
                               return Flow::kMore;
                             });
  } catch (...) {
    cluster.AwaitAbandonedAttempts();
    throw;
  }
  cluster.AwaitAbandonedAttempts();
  return receipts;
}

StagedRows CacheOnCluster(const PlanPtr& prepared, StorageLevel level, Cluster& cluster, QueryContext& context) {
  Divider divider(prepared, cluster, context);
  const DividedRows rows = divider.Divide(prepared);
  StagedRows staged{.stage = divider.stages().Declare(rows, ExchangeOf(rows, Exchange::Kind::kByColumn), level),
                    .is_by_column = true,
                    .partitions = rows.partitions};
  for (const Piece& piece : rows.pieces) staged.partition_of_task.push_back(piece.partition);
  return staged;
}

StagePtr PlanToStage(const PlanPtr& prepared, Cluster& cluster, QueryContext& context) {
  Divider divider(prepared, cluster, context);
  const DividedRows rows = InWholePartitions(divider.Divide(prepared), divider);
  return divider.stages().Declare(rows, ExchangeOf(rows, Exchange::Kind::kTogether));
}

std::string ExplainStages(const PlanPtr& prepared, bool runs, Cluster& cluster, QueryContext& context) {
  Divider divider(prepared, cluster, context, runs ? Purpose::kRunAndExplain : Purpose::kExplain);
  CollectRows(divider.Divide(prepared), divider, [](const Batch& /*batch*/) { return Flow::kMore; });
  return divider.stages().text();
}

}  // namespace firesteel::core
