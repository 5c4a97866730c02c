// The nodes whose rows are read more than once.
#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/recursion_operator.h"
#include "plan/observations.h"
#include "plan/recursion.h"
#include "plan/shared_rows.h"
#include "scheduler/query/aggregation.h"
#include "scheduler/query/exchanges.h"

namespace firesteel::core {
namespace {

/// Divides `plan`, whose ReadShared nodes with this id give `shared`.
DividedRows DivideSharing(const PlanPtr& plan, const ColumnFilters& filters, int64_t id, Divider::Shared shared,
                          Divider& divider) {
  Divider::Shared before = std::exchange(divider.shared_rows(id), std::move(shared));
  DividedRows rows = divider.Divide(plan, filters);
  divider.shared_rows(id) = std::move(before);
  return rows;
}

DividedRows DivideShareRows(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  const ShareRows& share = *node.As<ShareRows>();
  Divider::Shared shared{Store(divider.Divide(node.input(0)), divider), share.ordinals};
  return DivideSharing(node.input(1), FiltersOfInput(node, *node.input(1), filters), share.id, std::move(shared),
                       divider);
}

DividedRows DivideReadShared(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  const ReadShared& read = *node.As<ReadShared>();
  const Divider::Shared& shared = divider.shared_rows(read.id);
  std::vector<size_t> places;
  for (const size_t ordinal : read.ordinals) {
    places.push_back(std::ranges::lower_bound(shared.ordinals, ordinal) - shared.ordinals.begin());
  }
  return ReadTasks(shared.rows, read.columns, std::move(places), divider);
}

DividedRows DivideRecursion(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  const Recursion& recursion = *node.As<Recursion>();
  std::vector<size_t> ordinals(recursion.columns.size());
  std::ranges::iota(ordinals, size_t{0});
  std::vector<StageOutput> levels{Store(divider.Divide(node.input(0)), divider)};
  const bool runs = divider.stages().runs();
  RunLevels(node, runs ? levels.back().sizes.rows : 1, divider.settings(), [&](const PlanPtr& step) {
    levels.push_back(Store(DivideSharing(step, {}, recursion.id, {levels.back(), ordinals}, divider), divider));
    return runs ? levels.back().sizes.rows : 0;
  });
  return ReadAll(levels, node.output(), divider);
}

Observation ComputeMetrics(const Observe& observe, DividedRows rows, Divider& divider) {
  Observation observation{.name = observe.name, .frame_id = observe.frame_id};
  for (const Attribute& metric : observe.metrics->output()) observation.keys.push_back(metric.name);
  CollectRows(Aggregated(std::move(rows), observe.aggregate, divider).Then(*observe.metrics), divider,
              [&](const Batch& row) {
                for (const Vector& value : row.columns()) observation.values.push_back(value.GetValue(0));
                return Flow::kMore;
              });
  return observation;
}

/// The rows are kept and read twice, so no retry counts one again.
DividedRows DivideObserve(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  DividedRows rows = divider.Divide(node.input());
  Observer* observer = divider.context().observer();
  if (observer == nullptr || !divider.stages().runs()) return rows;

  const StageOutput stored = Store(rows, divider);
  const Observe& observe = *node.As<Observe>();
  observer->Expect(observe.name, [observation = ComputeMetrics(observe, ReadTasks(stored, divider), divider)] {
    return observation;
  });
  rows.plan = NewRead(stored, "the rows", divider);
  rows.table_bytes = 0;
  for (uint32_t task = 0; task < stored.tasks(); ++task) {
    rows.pieces[task].fillings = {FillRead(*rows.plan, {{stored.stage, IndexRange::Only(task), IndexRange::Only(0)}})};
  }
  return rows;
}

const DivisionRule kShareRows(KindOf<ShareRows>(), DivideShareRows);
const DivisionRule kReadShared(KindOf<ReadShared>(), DivideReadShared);
const DivisionRule kRecursion(KindOf<Recursion>(), DivideRecursion);
const DivisionRule kObserve(KindOf<Observe>(), DivideObserve);

}  // namespace
}  // namespace firesteel::core
