#pragma once

#include <cstdint>
#include <string>
#include <vector>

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
};

/// The files that the plan reads, each once.
std::vector<std::string> InputFiles(const PlanPtr& plan);

/// Whether the plan is nothing but rows that the client or a command gave.
bool IsLocal(const Plan& plan);

}  // namespace firesteel::core
