#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "plan/data_source.h"
#include "python/python_job.h"

// What reading and writing a Python data source share. python/firesteel/worker/data_sources.py is the other side.
namespace firesteel::core {

/// One of the user's objects: a DataSource, its reader or its writer. Its pickle may hold passwords.
struct SourceObject {
  PythonFunction source;  ///< The registered class.
  std::string pickle;
};

/// A call for a job that works on `object`, with constant arguments.
ExprPtr MakeSourceCall(const SourceObject& object, std::span<const Value> arguments, DataType result_type = {});

/// Runs such a job in one task, whose rows go to `emit`.
void RunSourceTask(PythonJob& job, uint32_t partition, const Batch& arguments, BatchCallback emit);

/// Runs a job that gives one row, or nothing for an empty `answer`, and gives its values. An exception in Python
/// becomes an error of analysis, which says that the source failed to do `step`.
std::vector<Value> AskSource(std::string_view step, JobKind kind, const SourceObject& object,
                             std::span<const Value> arguments, const Schema& answer, const QueryContext& context);

struct SourceInstance {
  SourceObject object;
  Schema schema;
};

/// Constructs the class with the request's options and paths, and asks it for its schema unless the request has one.
SourceInstance InstantiateSource(const PythonFunction& source, const ReadRequest& request, const QueryContext& context);

/// As the worker takes a schema.
Value SchemaArgument(const Schema& schema);

}  // namespace firesteel::core
