#pragma once

#include <string>

#include "firesteel/rdd/function.h"
#include "scheduler/task.h"

// Where the programs of C++ RDDs run.
namespace firesteel::core {

inline const Setting<bool> kUseExecutorProcesses{"spark.firesteel.rdd.executorProcesses", "false"};

TaskFunction AsTaskFunction(const detail::Closure& program);

/// `program` is the bytes of such a function.
void RunInThisProcess(const std::string& program, Task& task);

/// In another process of this program, which reaches `task` through a socket. On a cluster, that is the copy of the
/// program which the executor was sent.
void RunInExecutor(const std::string& program, Task& task);

/// Sends this program to executors from now on. Throws unless it can start as one.
void ShipProgram();

/// In an executor: they are asked for again when they are next used.
void ForgetBroadcasts();

/// Frees whatever they hold, such as broadcasts.
void StopIdleExecutors();

/// Throws inside a task, and in an executor that has run on past serveIfExecutor().
void CheckOnDriver();

}  // namespace firesteel::core
