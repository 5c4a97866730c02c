#pragma once

#include <functional>

#include "plan/data_sink.h"
#include "plan/python_nodes.h"

namespace firesteel::core {

/// Optimises an analysed plan, so that it can run.
using PlanPreparer = std::function<PlanPtr(const PlanPtr& analyzed)>;

/// Gives each partition of an analysed plan to the writer of a Python data source, then commits. After any failure,
/// or a cancellation, it aborts instead. Call it on a deep stack.
void WriteToPythonSource(const PythonFunction& source, const PlanPtr& analyzed, const WriteRequest& request,
                         const PlanPreparer& prepare, QueryContext& context);

}  // namespace firesteel::core
