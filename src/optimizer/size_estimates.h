#pragma once

#include <unordered_map>

#include "plan/plan.h"

namespace firesteel::core {

struct SizeEstimate {
  double rows = 0;
  double unfiltered_rows = 0;  ///< If every filter kept every row.
};

/// Guesses how many rows plans give, from the sizes of their tables. It looks at each node once.
class SizeEstimator {
 public:
  SizeEstimate Of(const PlanPtr& plan);

 private:
  SizeEstimate Compute(const Plan& node);

  std::unordered_map<PlanPtr, SizeEstimate> known_;
};

}  // namespace firesteel::core
