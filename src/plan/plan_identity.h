#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/query_context.h"
#include "plan/plan.h"

// What can be told of a resolved plan without running it.
namespace firesteel::core {

/// True only if both give the same rows. The ids and names of columns do not count.
bool SameSemantics(const Plan& left, const Plan& right);

/// Equal for plans with the same semantics.
int32_t SemanticHash(const Plan& plan);

/// A Table that reads files also derives from this.
class ReadsFiles {
 public:
  virtual ~ReadsFiles() = default;

  /// As URIs, such as file:///data/a.csv.
  virtual std::vector<std::string> FileUris() const = 0;

  /// The files, folders and globs that the read named, as absolute paths.
  virtual std::vector<std::string> Roots() const = 0;

  /// The one way in which a table changes: as in Spark, every plan that holds it reads the new files from now on. It
  /// keeps its schema, and the fingerprint that it has been given. If listing fails, the next scan raises the error.
  virtual void ListAgain(const QueryContext& context) const = 0;
};

/// The files that the plan reads, each once.
std::vector<std::string> InputFiles(const PlanPtr& plan);

/// Whether the plan is nothing but rows that the client or a command gave.
bool IsLocal(const Plan& plan);

}  // namespace firesteel::core
