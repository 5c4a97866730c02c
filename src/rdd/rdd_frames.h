#pragma once

#include <memory>

#include "plan/plan.h"
#include "rdd/row_format.h"
#include "scheduler/job_scheduler.h"

// RDDs from DataFrames, and DataFrames from RDDs. A front end says how rows look as blocks.
namespace firesteel::core {

/// The partitions of an analysed plan, with a block for each batch. A plan that works row by row runs inside the tasks
/// that read it, and the RDDs of `scheduler` that it scans continue the lineage. Any other runs now, since only that
/// tells its partitions, and its rows are kept. On a cluster, the rows of either are kept by the executors.
RddPtr MakePlanRdd(JobScheduler& scheduler, const PlanPtr& analyzed, const RowFormat& format, const JobLabels& labels,
                   QueryContext& context);

/// Each scan is a job, in the context of its query.
TablePtr MakeRddTable(std::shared_ptr<JobScheduler> scheduler, RddPtr rdd, Schema schema, const RowFormat& format);

}  // namespace firesteel::core
