#include "session/session.h"

#include <re2/re2.h>

#include "base/serial_time.h"
#include "base/threads.h"
#include "cluster/application.h"
#include "exec/executor.h"
#include "formats/datetimes.h"
#include "functions/query_clock.h"
#include "plan/partition_settings.h"
#include "plan/plan_runner.h"
#include "plan/plan_text.h"
#include "plan/validation.h"
#include "scheduler/plan_cache.h"
#include "scheduler/query/cluster_queries.h"
#include "session/command.h"
#include "session/parsing.h"
#include "session/redaction.h"
#include "session/warehouse.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kUnsupportedMaster{"UNSUPPORTED_MASTER_URL", "0A000", ErrorKind::kUnsupported};

template <typename Work>
auto OnDeepStack(const Work& work) {
  decltype(work()) result;
  RunOnDeepStack([&] { result = work(); });
  return result;
}

std::string BytesText(uint64_t bytes) {
  constexpr double kKibibyte = 1024;
  const double kibibytes = static_cast<double>(bytes) / kKibibyte;
  if (kibibytes < 1) return Format("{} B", bytes);
  return kibibytes < kKibibyte ? Format("{:.1f} KiB", kibibytes) : Format("{:.1f} MiB", kibibytes / kKibibyte);
}

std::string MetricsText(const OperatorMetrics* metrics) {
  if (metrics == nullptr) return "  (never run)";
  const double milliseconds = static_cast<double>(metrics->nanoseconds) / 1e6;
  return Format("  (rows={}, bytes={}, time={:.2f} ms)", metrics->rows.load(), BytesText(metrics->bytes), milliseconds);
}

std::string PhysicalText(const PlanPtr& plan, bool runs, SerialTimer& timer, QueryContext& context) {
  if (const std::shared_ptr<Cluster> cluster = ClusterFor(*plan, context.settings())) {
    return ExplainStages(plan, runs, *cluster, context);
  }
  if (!runs) return PlanText(*plan);
  Executor executor(context);
  executor.Execute(plan, [](const Batch& /*batch*/) { return Flow::kMore; });
  const SerialTimer::Reading time = timer.Read();
  return Format("{}\n== Time ==\nelapsed={:.2f} ms, serial={:.2f} ms ({:.1f}%), threads={}\n",
                PlanText(*plan, [&](const Plan& node) { return MetricsText(executor.MetricsOf(node)); }),
                time.elapsed.count(), time.serial.count(), 100 * time.serial / time.elapsed, context.threads());
}

const PlanRunner kRunner(Session::Execute);

}  // namespace

std::shared_ptr<SharedCatalog> NewSharedCatalog(const Settings& settings) {
  return {new SharedCatalog{.metastore = MakeWarehouseMetastore(settings)}, [](SharedCatalog* shared) {
            PlanCache::Get().Release(shared);
            delete shared;
          }};
}

Session::Session(const Settings& settings) : Session(settings, NewSharedCatalog(settings)) {}

Session::Session(Settings settings, std::shared_ptr<SharedCatalog> shared)
    : initial_settings_(settings), settings_(std::move(settings)), catalog_(std::move(shared)) {}

Session::~Session() { PlanCache::Get().Release(this); }

void Session::CopyFrom(const Session& original) {
  catalog_.CopyFrom(original.catalog_);
  const std::scoped_lock lock(mutex_, original.mutex_);
  settings_ = original.settings_;
}

Settings Session::settings() const {
  const std::scoped_lock lock(mutex_);
  return settings_;
}

void Session::Set(std::string_view key, std::string_view text) {
  const std::scoped_lock lock(mutex_);
  settings_.Set(key, text);
}

void Session::Unset(std::string_view key) {
  const std::scoped_lock lock(mutex_);
  settings_.Unset(key);
}

void Session::Reset(std::string_view key) {
  const auto initial = initial_settings_.entries().find(key);
  if (initial == initial_settings_.entries().end()) {
    Unset(key);
  } else {
    Set(key, initial->second);
  }
}

void Session::ResetAll() {
  const std::scoped_lock lock(mutex_);
  settings_ = initial_settings_;
}

std::unique_ptr<QueryContext> Session::NewQuery() const {
  Settings snapshot = settings();
  snapshot.Set(kQueryStartMicros.key(), std::to_string(CurrentMicros()));
  snapshot.Set(kCurrentDatabase.key(), catalog_.current_database());
  if (const std::shared_ptr<Cluster> cluster = FindCluster(snapshot)) {
    snapshot.Set(kClusterCores.key(), std::to_string(std::max(cluster->TotalCores(), 2U)));
  }
  return std::make_unique<QueryContext>(std::move(snapshot));
}

StatementResult Session::Sql(std::string_view text, QueryContext& context) {
  return OnDeepStack(
      [&] { return Run(ParseStatement(text, context.settings(), WithConstants({}, *this, context)), context); });
}

StatementResult Session::Sql(const Origin& statement, QueryContext& context) {
  return OnDeepStack(
      [&] { return Run(ParseStatement(statement, context.settings(), WithConstants({}, *this, context)), context); });
}

StatementResult Session::Run(const PlanPtr& statement, QueryContext& context) {
  const Command::Run command = FindCommand(*statement);
  if (command == nullptr) return {Analyze(statement, context)};
  return {Analyze(WithOrigin(statement->origin(), [&] { return command(*statement, *this, context); }), context)};
}

AnalyzedPlan Session::Analyze(const PlanPtr& unresolved, QueryContext& context) const {
  return OnDeepStack([&] {
    AnalyzedPlan analyzed = core::Analyze(unresolved, catalog_, context);
    if (context.settings().Get(kValidatePlans)) ValidatePlan(*analyzed.plan, "Analysis");
    return analyzed;
  });
}

void Session::Execute(const PlanPtr& analyzed, QueryContext& context, const BatchCallback& emit) {
  RunOnDeepStack(
      [&] { Executor(context).Execute(WhereItRuns(PreparePlan(analyzed, context), context.settings()), emit); });
}

std::vector<Batch> Session::Collect(const PlanPtr& analyzed, QueryContext& context) {
  std::vector<Batch> batches;
  Execute(analyzed, context, [&](Batch batch) {
    batches.push_back(std::move(batch));
    return Flow::kMore;
  });
  return batches;
}

std::string Session::Explain(const PlanPtr& analyzed, ExplainMode mode, QueryContext& context) {
  return OnDeepStack([&] {
    SerialTimer timer;
    const PlanPtr plan = PreparePlan(analyzed, context);
    const std::string before =
        mode == ExplainMode::kExtended ? Format("== Analyzed Logical Plan ==\n{}\n", PlanText(*analyzed)) : "";
    const std::string after = PhysicalText(plan, mode == ExplainMode::kAnalyze, timer, context);
    return RedactPlan(Format("{}== Physical Plan ==\n{}", before, after), context.settings());
  });
}

void ApplyMasterUrl(std::string_view url, Settings& settings) {
  static const RE2 kLocalUrl(R"(local(?:\[(\*|[1-9]\d{0,3})(?:\s*,\s*\d+)?\])?)");
  std::string threads = "*";
  if (IsClusterUrl(url)) {
    JoinCluster(url, settings);
  } else if (!RE2::FullMatch(url, kLocalUrl, &threads)) {
    Fail(kUnsupportedMaster,
         "The master '{}' is not supported. Use local[N] for N threads, local[*] for one on every core, or a cluster: "
         "spark://HOST:PORT, ray or local-cluster[WORKERS,CORES,MB].",
         url);
  }
  if (threads.empty()) threads = "1";
  settings.Set(kThreads.key(), threads == "*" ? "0" : threads);
  settings.Set("spark.master", url);
}

}  // namespace firesteel::core
