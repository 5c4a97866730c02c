#pragma once

#include <optional>
#include <span>
#include <vector>

#include "plan/plan.h"

// Carries a join's KeyFilter down its probe side to the scans that the key comes from.
namespace firesteel::core {

/// A node need not give the rows whose `column` fails `filter`, or is NULL.
struct ColumnFilter {
  ColumnId column{};
  Payload filter;
};

using ColumnFilters = std::vector<ColumnFilter>;

/// What the filters of `node` mean for `input`. Nothing unless that is one of its inputs.
ColumnFilters FiltersOfInput(const Plan& node, const Plan& input, const ColumnFilters& filters);

/// The column that `key` is, perhaps widened, if a KeyFilter can test it.
std::optional<ColumnId> FilterableColumn(const Expr& key);

/// Whether a filter on `column` would come down to a table with at least this many rows.
bool ReachesTableOf(double least_rows, const Plan& node, ColumnId column);

/// The filters as conjuncts over `columns`.
std::vector<ExprPtr> ConjunctsOf(const ColumnFilters& filters, std::span<const Attribute> columns);

}  // namespace firesteel::core
