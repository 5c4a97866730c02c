#include "optimizer/samples.h"

#include <algorithm>

#include "base/hash.h"
#include "eval/evaluator.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/python_calls.h"

namespace firesteel::core {
namespace {

bool CanSample(const ExprPtr& expr) { return IsSmall(*expr) && expr->deterministic() && !CallsPython(*expr); }

/// The input that gives what `exprs` need, in terms of whose columns they then are. nullptr if no one input does.
const Plan* StepDown(const Plan& node, std::vector<ExprPtr>& exprs) {
  Definitions definitions;
  if (const auto* project = node.As<Project>()) definitions = DefinitionsOf(project->columns);
  if (const auto* aggregate = node.As<Aggregate>()) definitions = DefinitionsOf(aggregate->keys);
  for (ExprPtr& expr : exprs) expr = Substitute(expr, definitions);
  for (const PlanPtr& input : node.inputs()) {
    const ColumnSet given = IdsOf(input->output());
    if (std::ranges::all_of(exprs, [&](const ExprPtr& expr) { return ReadsOnly(*expr, given); })) return input.get();
  }
  return nullptr;
}

/// A hash of each value, once for each run that has it. Equal neighbours say little about the rest of a table.
std::vector<uint64_t> HashesByRun(const TableSample& sample, Evaluator& evaluator) {
  std::vector<uint64_t> hashes;
  for (const Batch& run : sample.runs) {
    const EncodedKeys keys(evaluator.Evaluate(run), run.size());
    std::vector<uint64_t> of_run(run.size());
    for (size_t row = 0; row < run.size(); ++row) of_run[row] = HashBytes(keys[row]);
    std::ranges::sort(of_run);
    std::ranges::unique_copy(of_run, std::back_inserter(hashes));
  }
  return hashes;
}

/// Haas and Stokes's first-order jackknife: the more values were seen only once, the more were not seen at all.
double EstimateDistinct(std::vector<uint64_t> hashes, double sampled_share) {
  std::ranges::sort(hashes);
  double seen = 0;
  double seen_once = 0;
  for (size_t index = 0; index < hashes.size(); ++index) {
    const bool is_first = index == 0 || hashes[index - 1] != hashes[index];
    const bool is_last = index + 1 == hashes.size() || hashes[index + 1] != hashes[index];
    seen += is_first ? 1 : 0;
    seen_once += is_first && is_last ? 1 : 0;
  }
  return seen / (1 - ((1 - sampled_share) * seen_once / static_cast<double>(hashes.size())));
}

}  // namespace

std::optional<double> Samples::Selectivity(const Plan& plan, const ExprPtr& predicate) {
  std::vector<ExprPtr> exprs{predicate};
  const SampledScan* scan = Trace(plan, exprs);
  if (scan == nullptr) return std::nullopt;
  try {
    RowFilter filter(exprs.front(), scan->columns, settings_);
    size_t matches = 0;
    for (const Batch& run : scan->sample.runs) matches += filter.Matches(run).size();
    constexpr double kUnseenMatches = 0.5;
    return std::max(static_cast<double>(matches), kUnseenMatches) / static_cast<double>(scan->sample.rows);
  } catch (const QueryError&) {
    return std::nullopt;  // The query itself may never compute it for that row.
  }
}

std::optional<double> Samples::DistinctValues(const Plan& plan, std::vector<ExprPtr> exprs) {
  SampledScan* scan = Trace(plan, exprs);
  if (scan == nullptr) return std::nullopt;
  for (const auto& [known, count] : scan->distinct_values) {
    if (std::ranges::equal(known, exprs, ExprEqual())) return count;
  }
  try {
    Evaluator evaluator(exprs, scan->columns, settings_);
    const double share = std::min(1.0, static_cast<double>(scan->sample.rows) / scan->table_rows);
    const double count = EstimateDistinct(HashesByRun(scan->sample, evaluator), share);
    scan->distinct_values.emplace_back(std::move(exprs), count);
    return count;
  } catch (const QueryError&) {
    return std::nullopt;
  }
}

Samples::SampledScan* Samples::Trace(const Plan& plan, std::vector<ExprPtr>& exprs) {
  for (const Plan* node = &plan; node != nullptr; node = StepDown(*node, exprs)) {
    if (!std::ranges::all_of(exprs, CanSample)) return nullptr;
    if (const auto* scan = node->As<Scan>(); scan != nullptr && !scan->columns.empty()) {
      SampledScan& sampled = Sample(*scan);
      return sampled.sample.rows > 0 ? &sampled : nullptr;
    }
  }
  return nullptr;
}

Samples::SampledScan& Samples::Sample(const Scan& scan) {
  // Later rules may drop columns from a scan, but add none.
  if (const auto found = scan_of_column_.find(scan.columns.front().id); found != scan_of_column_.end()) {
    return *found->second;
  }
  SampledScan& sampled = *scans_.emplace_back(std::make_unique<SampledScan>());
  sampled.columns = scan.columns;
  sampled.sample = SampleTable(*scan.table, scan.ordinals, settings_);
  sampled.table_rows = sampled.sample.is_whole ? static_cast<double>(sampled.sample.rows) : scan.table->Size().rows;
  for (const Attribute& column : scan.columns) scan_of_column_.emplace(column.id, &sampled);
  return sampled;
}

}  // namespace firesteel::core
