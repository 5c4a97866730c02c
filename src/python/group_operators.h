#pragma once

#include <memory>

#include "exec/executor.h"
#include "python/python_job.h"

namespace firesteel::core {

/// Sends the groups of `input` to the job's workers, many small ones to a batch, and gives their answers.
Stream FeedGroups(std::shared_ptr<PythonJob> job, const PythonGrouping& grouping, const PlanPtr& input,
                  Executor& executor);

/// The columns of two batches of one size.
Batch SideBySide(const Batch& left, const Batch& right);

}  // namespace firesteel::core
