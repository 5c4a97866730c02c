#pragma once

#include <memory>
#include <vector>

#include "plan/node.h"

namespace firesteel::core {

/// Collects the footers that this thread parses while it plans, so that the plan's scans need not parse them again.
class KeptFooters {
 public:
  KeptFooters();
  KeptFooters(const KeptFooters&) = delete;
  KeptFooters& operator=(const KeptFooters&) = delete;
  ~KeptFooters();

  /// Does nothing unless this thread is planning.
  static void Add(std::shared_ptr<const void> footer);

  /// A pointer to the same plan that also owns the footers.
  PlanPtr GiveTo(const PlanPtr& plan);

 private:
  KeptFooters* outer_;
  std::vector<std::shared_ptr<const void>> footers_;
};

}  // namespace firesteel::core
