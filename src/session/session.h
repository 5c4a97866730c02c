#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include "analyzer/analyzer.h"
#include "base/query_context.h"
#include "catalog/catalog.h"
#include "plan/plan.h"
#include "plan/table.h"
#include "scheduler/prepare.h"

namespace firesteel::core {

/// The rows of a statement, as a plan that is ready for Session::Execute.
struct StatementResult : AnalyzedPlan {
  /// False for a command such as CREATE VIEW. Its plan has no columns and no rows.
  bool returns_rows() const { return !plan->output().empty(); }
};

enum class ExplainMode : uint8_t {
  kSimple,    ///< The plan that would run.
  kExtended,  ///< Also the plan before it was optimised.
  kAnalyze,   ///< Runs the plan, and gives the rows, bytes and time of each operator.
};

/// Sessions that are given the same one share their databases, tables and global temporary views. `settings`
/// say where it is stored.
std::shared_ptr<SharedCatalog> NewSharedCatalog(const Settings& settings);

/// Settings, temporary views, and the way from a statement to its rows. Thread-safe: queries may run at the same time.
class Session {
 public:
  explicit Session(const Settings& settings = {});
  Session(Settings settings, std::shared_ptr<SharedCatalog> shared);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  /// Takes the settings and everything temporary that `original` has now.
  void CopyFrom(const Session& original);

  /// A copy of the settings as they are now.
  Settings settings() const;
  void Set(std::string_view key, std::string_view text);
  void Unset(std::string_view key);
  /// These go back to what the session was made with.
  void Reset(std::string_view key);
  void ResetAll();

  Catalog& catalog() { return catalog_; }

  /// For one statement. It has the settings and the time of this moment.
  std::unique_ptr<QueryContext> NewQuery() const;

  /// Parses and analyses one statement. A command has run when this returns; a query has not started.
  StatementResult Sql(std::string_view text, QueryContext& context);

  /// The same for a part of a script, so that errors count lines from the start of the script.
  StatementResult Sql(const Origin& statement, QueryContext& context);

  /// The same for a statement that a front end built. Call it on a deep stack.
  StatementResult Run(const PlanPtr& statement, QueryContext& context);

  /// Resolves the names and types of a query that a front end built.
  AnalyzedPlan Analyze(const PlanPtr& unresolved, QueryContext& context) const;

  /// Optimises and runs a plan. `emit` gets the rows in order, one call at a time, from any thread.
  static void Execute(const PlanPtr& analyzed, QueryContext& context, const BatchCallback& emit);

  /// The same, keeping every batch.
  static std::vector<Batch> Collect(const PlanPtr& analyzed, QueryContext& context);

  static std::string Explain(const PlanPtr& analyzed, ExplainMode mode, QueryContext& context);

 private:
  const Settings initial_settings_;
  mutable std::mutex mutex_;
  Settings settings_;  ///< Guarded by mutex_.
  Catalog catalog_;
};

/// Applies `--master`: local, local[N], local[*], or a cluster, which this joins. Throws for any other URL.
void ApplyMasterUrl(std::string_view url, Settings& settings);

}  // namespace firesteel::core
