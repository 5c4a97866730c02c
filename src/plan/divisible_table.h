#pragma once

#include <vector>

#include "plan/plan_nodes.h"
#include "plan/table.h"

namespace firesteel::core {

/// A Table whose partitions other processes can read one by one.
class DivisibleTable {
 public:
  virtual ~DivisibleTable() = default;

  /// False if only the driver can reach these rows after all.
  virtual bool IsShared() const { return true; }

  /// A table for each partition, in order, which saves itself in few bytes. `conjuncts` are as for FiltersRows.
  virtual std::vector<TablePtr> Divide(const Scan& scan, std::vector<ExprPtr>& conjuncts,
                                       QueryContext& context) const = 0;
};

/// The same for the table of any scan. Unless it is divisible its rows are read now, and the results have only the
/// scan's columns.
std::vector<TablePtr> DivideTable(const Scan& scan, std::vector<ExprPtr>& conjuncts, QueryContext& context);

}  // namespace firesteel::core
