#include "optimizer/size_estimates.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "optimizer/expr_properties.h"
#include "optimizer/plan_helpers.h"
#include "plan/shared_rows.h"

namespace firesteel::core {
namespace {

/// Below this, even a poor plan takes little longer than sampling does.
const Setting<int64_t> kLeastRowsToSample{"spark.firesteel.optimizer.leastRowsToSample", "50000"};
constexpr double kEqualitySelectivity = 0.1;
constexpr double kOtherSelectivity = 0.5;
/// Conjuncts are seldom independent, and taking a large table for a small one is the costly mistake.
constexpr double kLeastGuessedSelectivity = 0.02;
constexpr double kHavingSelectivity = 0.05;
constexpr double kGroupsPerRow = 0.1;
constexpr double kGeneratedPerRow = 2;
/// A sample cannot tell a unique key from one that is nearly so.
constexpr double kUniqueShare = 0.8;
/// A sample sees most of this many values several times.
constexpr double kMostSurelyCounted = 5000;
constexpr double kSmallPart = 0.25;
constexpr ptrdiff_t kMostSampledTexts = 2;

bool ReadsTableOf(double least_rows, const Plan& node) {
  if (const auto* scan = node.As<Scan>()) return scan->table->Size().rows >= least_rows;
  return std::ranges::any_of(node.inputs(), [&](const PlanPtr& input) { return ReadsTableOf(least_rows, *input); });
}

double GuessSelectivity(std::span<const ExprPtr> conjuncts) {
  double selectivity = 1;
  for (const ExprPtr& conjunct : conjuncts) {
    selectivity *= IsCallTo(*conjunct, "=") ? kEqualitySelectivity : kOtherSelectivity;
  }
  return std::max(selectivity, kLeastGuessedSelectivity);
}

double AtMost(double rows, std::optional<int64_t> limit) {
  return limit.has_value() ? std::min(rows, static_cast<double>(*limit)) : rows;
}

double JoinedRows(JoinType type, double left, double right, double selectivity) {
  const double pairs = left * right * selectivity;
  if (type == JoinType::kSemi) return std::min(pairs, left);
  if (type == JoinType::kAnti) return left;
  return std::max({pairs, KeepsUnmatched(type, 0) ? left : 0, KeepsUnmatched(type, 1) ? right : 0});
}

/// For a node that needs no sample.
double OutputRows(const Plan& node, const std::vector<double>& inputs) {
  if (const auto* read = node.As<ReadShared>()) return read->estimated_rows;
  if (node.Is<ShareRows>()) return inputs[1];
  double rows = 0;
  for (const double input : inputs) rows += input;
  if (const auto* expand = node.As<Expand>()) return rows * static_cast<double>(expand->projections.size());
  if (const auto* limit = node.As<Limit>()) return AtMost(rows, limit->count);
  if (const auto* sort = node.As<Sort>()) return AtMost(rows, sort->limit);
  return node.Is<Generate>() ? rows * kGeneratedPerRow : rows;
}

/// Inlining could double an expression at every projection.
bool IsTraceable(const Expr& expr) {
  constexpr size_t kMostNodes = 1024;
  size_t nodes = 0;
  return !expr.foldable() && !AnyExpr(expr, [&](const Expr& /*part*/) { return ++nodes > kMostNodes; });
}

/// `expr`, which reads `columns`, over the columns of `source` that stand at the same places, or at `places`.
ExprPtr ByPosition(const ExprPtr& expr, std::span<const Attribute> columns, const Plan& source,
                   std::span<const size_t> places = {}) {
  Definitions definitions;
  for (size_t index = 0; index < columns.size(); ++index) {
    definitions.emplace(columns[index].id, MakeColumnRef(source.output()[places.empty() ? index : places[index]]));
  }
  return Substitute(expr, definitions);
}

/// How many of `values`, each of which stands in as many of `rows`, are among `drawn` of those rows.
double ValuesAmong(double drawn, double values, double rows) {
  if (drawn >= rows || values >= rows) return std::min(values, drawn);
  return values * (1 - std::pow(1 - (drawn / rows), rows / values));
}

}  // namespace

SizeEstimator::SizeEstimator(const Plan& plan, const Settings& settings)
    : many_rows_(static_cast<double>(settings.Get(kLeastRowsToSample))) {
  if (ReadsTableOf(many_rows_, plan)) samples_.emplace(settings);
}

SizeEstimate SizeEstimator::Of(const PlanPtr& plan) {
  if (const auto found = known_.find(plan); found != known_.end()) return found->second;
  const SizeEstimate estimate = Compute(*plan);
  known_.emplace(plan, estimate);
  return estimate;
}

double SizeEstimator::JoinSelectivity(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> conjuncts) {
  const ColumnSet left_columns = IdsOf(left->output());
  const ColumnSet right_columns = IdsOf(right->output());
  std::vector<ExprPtr> keys;
  std::vector<ExprPtr> others;
  for (const ExprPtr& conjunct : conjuncts) {
    (IsJoinKey(*conjunct, left_columns, right_columns) ? keys : others).push_back(conjunct);
  }
  return GuessSelectivity(others) / (keys.empty() ? 1 : std::max(1.0, KeyCount(left, right, keys)));
}

double SizeEstimator::DistinctValues(const PlanPtr& plan, std::span<const ExprPtr> exprs) {
  const double rows = std::max(1.0, Of(plan).rows);
  const Lineages lineages = TraceAll(plan, exprs);
  double combinations = 1;
  for (const Lineage& values : lineages.traced) combinations *= DistinctValues(values);
  if (!std::ranges::all_of(lineages.others, &Expr::foldable)) combinations *= std::max(1.0, rows * kGroupsPerRow);
  const bool rows_draw = lineages.traced.size() > 1 || std::ranges::any_of(lineages.traced, &Lineage::is_repeated);
  if (rows_draw && std::isfinite(combinations)) combinations *= -std::expm1(-rows / combinations);
  return std::clamp(combinations, 1.0, rows);
}

double SizeEstimator::ScannedRows(const PlanPtr& plan, const ExprPtr& key) {
  const std::optional<Lineage> lineage = TakesKeyFilter(*key) ? Trace(plan, key) : std::nullopt;
  return lineage.has_value() && !lineage->is_shared && TakesKeyFilter(*lineage->exprs.front())
             ? lineage->scanned_rows * lineage->kept_share
             : 0;
}

/// A union is known by its largest input.
std::optional<SizeEstimator::Lineage> SizeEstimator::Trace(PlanPtr node, ExprPtr expr) {
  if (!samples_.has_value()) return std::nullopt;
  Lineage lineage{.fewest = Of(node)};
  double copies = 1;  // Of what this part of a union gives, in the whole.
  while (IsTraceable(*expr)) {
    const SizeEstimate size = Of(node);
    lineage.fewest = {std::min(lineage.fewest.rows, size.rows * copies),
                      std::min(lineage.fewest.unfiltered_rows, size.unfiltered_rows * copies)};
    if (const auto* scan = node->As<Scan>()) {
      lineage.scan = scan;
      lineage.exprs = {expr};
      if (lineage.filter == nullptr) lineage.scanned_rows = size.rows;
      return lineage;
    }
    if (const auto* filter = node->As<Filter>(); filter != nullptr && node->input()->Is<Scan>()) {
      lineage.filter = filter->predicate;
      lineage.scanned_rows = size.rows;
    }
    if (const auto* read = node->As<ReadShared>(); read != nullptr && shared_.contains(read->id)) {
      expr = ByPosition(expr, read->columns, *shared_.at(read->id), read->ordinals);
      node = shared_.at(read->id);
      lineage.is_shared = true;
    } else if (node->Is<Union>()) {
      const PlanPtr largest =
          std::ranges::max(node->inputs(), {}, [&](const PlanPtr& input) { return Of(input).rows; });
      copies *= size.rows / std::max(1.0, Of(largest).rows);
      expr = ByPosition(expr, node->output(), *largest);
      node = largest;
    } else if (std::optional<InputExpr> below = StepDown(*node, expr)) {
      const SizeEstimate input = Of(node->input(below->input));
      if (node->Is<Join>()) {
        lineage.kept_share *= std::min(1.0, size.rows / std::max(1.0, input.rows));
        lineage.is_repeated |= Of(node->input(1 - below->input)).unfiltered_rows > input.unfiltered_rows;
      }
      expr = std::move(below->expr);
      node = PlanPtr(node->input(below->input));
    } else {
      break;
    }
  }
  return std::nullopt;
}

SizeEstimator::Lineages SizeEstimator::TraceAll(const PlanPtr& plan, std::span<const ExprPtr> exprs) {
  Lineages lineages;
  for (const ExprPtr& expr : exprs) {
    std::optional<Lineage> lineage = Trace(plan, expr);
    if (!lineage.has_value()) {
      lineages.others.push_back(expr);
    } else if (const auto same = std::ranges::find(lineages.traced, lineage->scan, &Lineage::scan);
               same != lineages.traced.end()) {
      same->exprs.push_back(lineage->exprs.front());
    } else {
      lineages.traced.push_back(*std::move(lineage));
    }
  }
  return lineages;
}

/// The number of values that the keys of both sides are drawn from. Keys between other tables are independent.
double SizeEstimator::KeyCount(const PlanPtr& left, const PlanPtr& right, std::span<const ExprPtr> key_conjuncts) {
  std::vector<std::pair<Lineage, Lineage>> pairs;
  double count = 1;
  for (const ExprPtr& equality : key_conjuncts) {
    const size_t of_left = Gives(*left, *equality->child(0)) ? 0 : 1;
    std::optional<Lineage> one = Trace(left, equality->child(of_left));
    std::optional<Lineage> other = Trace(right, equality->child(1 - of_left));
    if (!one.has_value() || !other.has_value()) {
      count /= kEqualitySelectivity;
      continue;
    }
    const auto same = std::ranges::find_if(
        pairs, [&](const auto& pair) { return pair.first.scan == one->scan && pair.second.scan == other->scan; });
    if (same == pairs.end()) {
      pairs.emplace_back(*std::move(one), *std::move(other));
    } else {
      same->first.exprs.push_back(one->exprs.front());
      same->second.exprs.push_back(other->exprs.front());
    }
  }
  const auto [fewer, more] = std::minmax({Of(left).unfiltered_rows, Of(right).unfiltered_rows});
  if (pairs.empty()) return fewer;
  for (const auto& [one, other] : pairs) count *= KeyCount(one, other);
  return std::min(count, more);
}

double SizeEstimator::KeyCount(const Lineage& one, const Lineage& other) {
  const auto values_of = [&](const Lineage& keys) {
    return samples_->MostValues(*keys.scan, keys.exprs)
        .or_else([&] { return samples_->DistinctValues(*keys.scan, keys.exprs); })
        .transform([&](double values) { return std::min(values, keys.fewest.unfiltered_rows); });
  };
  const bool is_first_smaller = one.fewest.unfiltered_rows < other.fewest.unfiltered_rows;
  const Lineage& smaller = is_first_smaller ? one : other;
  const double smaller_rows = smaller.fewest.unfiltered_rows;
  const double in_smaller = values_of(smaller).value_or(smaller_rows);
  const double in_larger = values_of(is_first_smaller ? other : one).value_or(0);
  if (in_smaller < smaller_rows * kUniqueShare) return std::max(in_smaller, in_larger);
  // Facts may refer to a small part of a dimension, as sales do to a calendar. A filter usually asks for that part.
  if (in_larger > 0 && in_larger <= kMostSurelyCounted && in_larger < in_smaller * kSmallPart) {
    return std::max(in_larger, smaller.fewest.rows);
  }
  // A unique key is usually what the other side refers to, and its count is the surer one.
  return in_smaller;
}

double SizeEstimator::DistinctValues(const Lineage& values) {
  const double table_rows = values.scan->table->Size().rows;
  // The columns that describe the rows of a small table mostly tell them apart, and are costly to read.
  const auto is_text = [](const ExprPtr& expr) { return expr->type().physical() == PhysicalType::kString; };
  const bool is_description = std::ranges::count_if(values.exprs, is_text) > kMostSampledTexts;
  const std::optional<double> counted =
      is_description ? std::nullopt : samples_->DistinctValues(*values.scan, values.exprs);
  const double share = ShareOfValues(values);
  return std::max(1.0, ValuesAmong(values.fewest.rows, counted.value_or(table_rows) * share, table_rows * share));
}

/// What the conjuncts that test only these columns leave of them.
double SizeEstimator::ShareOfValues(const Lineage& values) {
  ColumnSet columns;
  for (const ExprPtr& expr : values.exprs) CollectColumns(*expr, columns);
  std::vector<ExprPtr> tests = Conjuncts(values.filter);
  std::erase_if(tests, [&](const ExprPtr& test) { return !ReadsOnly(*test, columns); });
  return tests.empty() ? 1 : samples_->Selectivity(*values.scan, MakeAnd(tests)).value_or(1);
}

SizeEstimate SizeEstimator::Compute(const Plan& node) {
  if (const auto* scan = node.As<Scan>()) {
    const double rows = scan->table->Size().rows;
    return {rows, rows};
  }
  if (const auto* read = node.As<ReadShared>(); read != nullptr && shared_.contains(read->id)) {
    return Of(shared_.at(read->id));
  }
  std::vector<double> rows;
  std::vector<double> unfiltered_rows;
  for (const PlanPtr& input : node.inputs()) {
    const SizeEstimate estimate = Of(input);
    rows.push_back(estimate.rows);
    unfiltered_rows.push_back(estimate.unfiltered_rows);
  }
  if (const auto* filter = node.As<Filter>()) {
    return {rows[0] * FilterSelectivity(node.input(), filter->predicate), unfiltered_rows[0]};
  }
  if (node.Is<Join>()) {
    const double selectivity = JoinSelectivity(node.input(0), node.input(1), Conjuncts(node.As<Join>()->condition));
    const JoinType type = node.As<Join>()->type;
    return {JoinedRows(type, rows[0], rows[1], selectivity),
            JoinedRows(type, unfiltered_rows[0], unfiltered_rows[1], selectivity)};
  }
  if (node.Is<Aggregate>()) return GroupCount(node);
  return {OutputRows(node, rows), OutputRows(node, unfiltered_rows)};
}

double SizeEstimator::FilterSelectivity(const PlanPtr& input, const ExprPtr& predicate) {
  Lineages lineages = TraceAll(input, Conjuncts(predicate));
  double selectivity = 1;
  for (const Lineage& tests : lineages.traced)
    selectivity *= Selectivity(tests).value_or(GuessSelectivity(tests.exprs));
  // A test of an aggregate usually picks out the few groups that stand out.
  if (samples_.has_value() && input->Is<Aggregate>() && !lineages.others.empty())
    return selectivity * kHavingSelectivity;
  return selectivity * GuessSelectivity(lineages.others);
}

/// Among the rows that the scan's own filter leaves.
std::optional<double> SizeEstimator::Selectivity(const Lineage& tests) {
  std::vector<ExprPtr> conjuncts = Conjuncts(tests.filter);
  conjuncts.insert(conjuncts.end(), tests.exprs.begin(), tests.exprs.end());
  const double before = std::max(1.0, tests.scanned_rows) / std::max(1.0, tests.scan->table->Size().rows);
  return samples_->Selectivity(*tests.scan, MakeAnd(conjuncts)).transform([&](double share) {
    return std::min(1.0, share / before);
  });
}

SizeEstimate SizeEstimator::GroupCount(const Plan& node) {
  std::vector<ExprPtr> keys;
  for (const NamedExpr& key : node.As<Aggregate>()->keys) keys.push_back(key.expr);
  if (keys.empty()) return {1, 1};
  const SizeEstimate input = Of(node.input());
  if (!samples_.has_value()) return {input.rows * kGroupsPerRow, input.unfiltered_rows * kGroupsPerRow};
  // Few rows make few groups, which is all that anyone needs to know.
  const double groups = AreMany(input.rows) ? DistinctValues(node.input(), keys) : input.rows;
  return {groups, std::max(groups, input.unfiltered_rows * groups / std::max(1.0, input.rows))};
}

}  // namespace firesteel::core
