#include "plan/unresolved_frames.h"

#include <utility>

#include "plan/node_definition.h"

namespace firesteel::core {

template const NodeKind& KindOf<UnresolvedRepartition>();
template const NodeKind& KindOf<UnresolvedCoalesce>();
template const NodeKind& KindOf<UnresolvedSortPartitions>();
template const NodeKind& KindOf<UnresolvedSample>();
template const NodeKind& KindOf<UnresolvedSampleBy>();
template const NodeKind& KindOf<UnresolvedTail>();
template const NodeKind& KindOf<UnresolvedPivot>();
template const NodeKind& KindOf<UnresolvedUnpivot>();
template const NodeKind& KindOf<UnresolvedTranspose>();
template const NodeKind& KindOf<UnresolvedToSchema>();
template const NodeKind& KindOf<UnresolvedFillNulls>();
template const NodeKind& KindOf<UnresolvedDropNulls>();
template const NodeKind& KindOf<UnresolvedReplace>();
template const NodeKind& KindOf<UnresolvedSummary>();
template const NodeKind& KindOf<UnresolvedCrosstab>();
template const NodeKind& KindOf<UnresolvedPairStatistic>();
template const NodeKind& KindOf<UnresolvedQuantiles>();
template const NodeKind& KindOf<UnresolvedFrequentItems>();
template const NodeKind& KindOf<UnresolvedObserve>();
template const NodeKind& KindOf<UnresolvedAsOfJoin>();
template const NodeKind& KindOf<UnresolvedRegex>();
template const NodeKind& KindOf<UnresolvedFieldEdit>();
template const NodeKind& KindOf<UnresolvedWithinGroup>();

PlanPtr MakeDescribe(PlanPtr input, std::vector<ExprPtr> columns) {
  if (!columns.empty()) input = MakePlan(UnresolvedSelect{.items = std::move(columns)}, {std::move(input)});
  return MakePlan(UnresolvedSummary{{"count", "mean", "stddev", "min", "max"}}, {std::move(input)});
}

}  // namespace firesteel::core
