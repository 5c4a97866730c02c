#include "optimizer/samples.h"

#include <algorithm>

#include "base/hash.h"
#include "eval/evaluator.h"
#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "optimizer/python_calls.h"
#include "plan/column_ranges.h"

namespace firesteel::core {
namespace {

constexpr size_t kSampledRows = 8192;
constexpr size_t kMostPlaces = 16;
/// Each place in a table of columns costs a page of each column, and a page may hold a whole row group.
constexpr size_t kLeastPlaces = 4;
constexpr size_t kRowsForEachPlace = size_t{1} << 20U;
/// So a filter is tried on all of such a table that is no larger than this. Calendars, for one, are small and sorted.
constexpr size_t kMostRowsReadWhole = size_t{1} << 17U;
/// With more room than this for each row, a range says nothing about how many values there are.
constexpr double kMostRoomForEachRow = 16;
constexpr double kUnseenMatches = 0.5;

Settings ForSampling(Settings settings) {
  settings.Set(kReadsSample.key(), "true");
  return settings;
}

bool CanSample(const ExprPtr& expr) { return expr->deterministic() && !CallsPython(*expr); }

bool IsStoredByColumn(const Table& table) {
  const auto* stored = dynamic_cast<const HasColumnRanges*>(&table);
  return stored != nullptr && stored->IsStoredByColumn();
}

SampleSize UsualSize(const Table& table) {
  if (!IsStoredByColumn(table)) return {kSampledRows, kMostPlaces};
  const auto rows = static_cast<size_t>(table.Size().rows);
  return {kSampledRows, std::clamp(rows / kRowsForEachPlace, kLeastPlaces, kMostPlaces)};
}

SampleSize SizeForFilter(const Table& table) {
  const bool is_read_whole = IsStoredByColumn(table) && table.Size().rows <= kMostRowsReadWhole;
  return is_read_whole ? SampleSize{kMostPlaces * kMostRowsReadWhole, kMostPlaces} : UsualSize(table);
}

bool TestsRange(const Expr& test) { return IsComparison(test) && !IsCallTo(test, "=") && !IsCallTo(test, "<=>"); }

double ShareThatPasses(const ExprPtr& predicate, RowFilter filter, const TableSample& sample) {
  size_t matches = 0;
  for (const Batch& run : sample.runs) matches += filter.Matches(run).size();
  if (matches > 0) return static_cast<double>(matches) / static_cast<double>(sample.rows);
  // In a sorted table, a range of values may lie between two places.
  const bool may_lie_between = !sample.is_whole && AnyExpr(*predicate, TestsRange);
  return kUnseenMatches / static_cast<double>(may_lie_between ? std::max(sample.places, kLeastPlaces) : sample.rows);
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

Samples::Samples(Settings settings) : context_(ForSampling(std::move(settings))) {}

std::optional<double> Samples::Selectivity(const Scan& scan, const ExprPtr& predicate) {
  if (!CanSample(predicate)) return std::nullopt;
  const ExprPtr test = OverTable(scan, predicate);
  const auto [known, is_new] = Known(scan).selectivities.try_emplace(test);
  if (!is_new) return known->second;
  const Sample& sample = SampleFor(scan, {&test, 1}, SizeForFilter(*scan.table));
  if (sample.rows.rows == 0) return std::nullopt;
  try {
    known->second = ShareThatPasses(test, RowFilter(test, sample.columns, context_.settings()), sample.rows);
    return known->second;
  } catch (const QueryError&) {
    return std::nullopt;  // The query itself may never compute it for that row.
  }
}

std::optional<double> Samples::DistinctValues(const Scan& scan, std::span<const ExprPtr> exprs) {
  const double table_rows = scan.table->Size().rows;
  const std::optional<double> most = MostValues(scan, exprs);
  if (most.has_value() && *most <= table_rows / 2) return most;  // Most places in so tight a range are taken.
  if (!std::ranges::all_of(exprs, CanSample)) return std::nullopt;
  std::vector<ExprPtr> values;
  for (const ExprPtr& expr : exprs) values.push_back(OverTable(scan, expr));
  for (const auto& [known, count] : Known(scan).distinct_values) {
    if (std::ranges::is_permutation(known, values, ExprEqual())) return count;
  }
  const Sample& sample = SampleFor(scan, values, UsualSize(*scan.table));
  if (sample.rows.rows == 0) return std::nullopt;
  try {
    Evaluator evaluator(values, sample.columns, context_.settings());
    const double share = sample.rows.is_whole ? 1 : std::min(1.0, static_cast<double>(sample.rows.rows) / table_rows);
    const double count = EstimateDistinct(HashesByRun(sample.rows, evaluator), share);
    return Known(scan).distinct_values.emplace_back(std::move(values), count).second;
  } catch (const QueryError&) {
    return std::nullopt;
  }
}

std::optional<double> Samples::MostValues(const Scan& scan, std::span<const ExprPtr> exprs) {
  const double rows = scan.table->Size().rows;
  double most = 1;
  for (const ExprPtr& expr : exprs) {
    const std::optional<Bounds> range = RangeOf(scan, *expr);
    if (!range.has_value()) return std::nullopt;
    const double room = static_cast<double>(range->max) - static_cast<double>(range->min) + 1;
    if (room < 1 || room > rows * kMostRoomForEachRow) return std::nullopt;
    most = std::min(rows, most * room);
  }
  return most;
}

Samples::KnownTable& Samples::Known(const Scan& scan) {
  const auto [known, is_new] = tables_.try_emplace(scan.table);
  if (!is_new) return known->second;
  for (const Field& field : scan.table->schema()) known->second.columns.push_back(NewAttribute(field.name, field.type));
  return known->second;
}

ExprPtr Samples::OverTable(const Scan& scan, const ExprPtr& expr) {
  const KnownTable& table = Known(scan);
  Definitions own;
  for (size_t place = 0; place < scan.columns.size(); ++place) {
    Attribute column = scan.columns[place];
    column.id = table.columns[scan.ordinals[place]].id;
    own.emplace(scan.columns[place].id, MakeColumnRef(column));
  }
  return Substitute(expr, own);
}

const Samples::Sample& Samples::SampleFor(const Scan& scan, std::span<const ExprPtr> exprs, SampleSize size) {
  KnownTable& table = Known(scan);
  ColumnSet read;
  for (const ExprPtr& expr : exprs) CollectColumns(*expr, read);
  for (const Sample& sample : table.samples) {
    const auto has = [&](ColumnId id) { return std::ranges::contains(sample.columns, id, &Attribute::id); };
    if (sample.wanted_rows == size.rows && std::ranges::all_of(read, has)) return sample;
  }
  Sample& sample = table.samples.emplace_back(Sample{.wanted_rows = size.rows});
  const bool takes_all = !IsStoredByColumn(*scan.table);  // Others may be asked for later.
  std::vector<size_t> ordinals;
  for (size_t place = 0; place < scan.columns.size(); ++place) {
    const ColumnId id = table.columns[scan.ordinals[place]].id;
    if (!takes_all && !read.contains(id)) continue;
    ordinals.push_back(scan.ordinals[place]);
    sample.columns.emplace_back(scan.columns[place]).id = id;
  }
  sample.rows = SampleTable(*scan.table, ordinals, size, context_);
  return sample;
}

std::optional<Bounds> Samples::RangeOf(const Scan& scan, const Expr& expr) {
  if (IsIntegerWidening(expr)) return RangeOf(scan, *expr.child());
  const auto* column = expr.As<ColumnRef>();
  const auto* table = dynamic_cast<const HasColumnRanges*>(scan.table.get());
  if (column == nullptr || table == nullptr) return std::nullopt;
  if (!expr.type().IsIntegral() && !expr.type().Is(TypeId::kDate)) return std::nullopt;
  const size_t ordinal =
      scan.ordinals[std::ranges::find(scan.columns, column->id, &Attribute::id) - scan.columns.begin()];
  const auto [known, is_new] = Known(scan).ranges.try_emplace(ordinal);
  try {
    if (is_new) known->second = table->RangeOf(ordinal, context_);
    return known->second;
  } catch (const QueryError&) {
    return std::nullopt;  // That is for the scan to report.
  }
}

}  // namespace firesteel::core
