#pragma once

#include <compare>
#include <cstdint>
#include <unordered_map>
#include <vector>

#include "plan/plan.h"

// Recognises resolved plans that compute the same thing, whatever their column ids, aliases and places in SQL text.
// It takes time linear in the plan. Call it on a deep stack.
namespace firesteel::core {

/// A hash so wide that equal fingerprints mean equal things. It holds within one process.
struct Fingerprint {
  uint64_t low = 0;
  uint64_t high = 0;

  auto operator<=>(const Fingerprint&) const = default;
};

struct PlanFingerprint {
  Fingerprint whole;                 ///< Of the rows and the columns, in order.
  std::vector<Fingerprint> columns;  ///< Two columns that have the same one always hold the same value.
};

/// sameSemantics() compares these, and semanticHash() is some of the bits.
Fingerprint FingerprintOf(const Plan& plan);

/// For every node, those in subqueries too.
using PlanFingerprints = std::unordered_map<const Plan*, PlanFingerprint>;
PlanFingerprints FingerprintAll(const Plan& plan);

}  // namespace firesteel::core
