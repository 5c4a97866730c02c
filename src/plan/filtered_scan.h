#pragma once

#include <memory>
#include <vector>

#include "plan/plan_nodes.h"
#include "plan/table.h"

namespace firesteel::core {

/// A Table that can read less when it knows which rows are wanted.
class FiltersRows {
 public:
  virtual ~FiltersRows() = default;

  /// Like Table::Open. It removes from `conjuncts` those that all rows of the source pass. They are deterministic, and
  /// one may guard a later one against an error.
  virtual std::unique_ptr<Source> OpenFiltered(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                               QueryContext& context) const = 0;
};

}  // namespace firesteel::core
