#pragma once

#include <vector>

#include "plan/plan.h"
#include "scheduler/job_scheduler.h"

// The scans of RDDs in a plan that runs inside a task. An RDD of another scheduler stays a job of its own.
namespace firesteel::core {

void FindScannedRdds(const Plan& plan, const JobScheduler& scheduler, std::vector<RddPtr>& found);

/// The RDDs that `plan` scans become part of `attempt`: they are retried, cancelled and counted with it.
/// Their shuffles must be complete.
PlanPtr WithinAttempt(const PlanPtr& plan, Attempt& attempt);

}  // namespace firesteel::core
