#pragma once

#include "base/query_context.h"
#include "plan/plan.h"

namespace firesteel::core {

/// A cheaper plan with the same columns and rows. It raises no error that the analysed plan would not, except that the
/// keys of a join are computed for every row of their side.
PlanPtr Optimize(const PlanPtr& analyzed, const QueryContext& context);

}  // namespace firesteel::core
