#pragma once

#include "plan/data_sink.h"
#include "plan/plan.h"

namespace firesteel::core {

/// Runs an analysed plan and writes its rows as `request` says. Readers see all of the write or none of it. It may be
/// called on any stack.
void WriteFiles(const PlanPtr& analyzed, const WriteRequest& request, QueryContext& context);

}  // namespace firesteel::core
