#pragma once

#include <functional>

#include "catalog/catalog.h"

// Expressions that stand in a command rather than in a query. Call these on a deep stack.
namespace firesteel::core {

struct PlanBinder;

/// Resolves an expression that can read no column.
ExprPtr BindAlone(const ExprPtr& expr, const Catalog& catalog, QueryContext& context);

/// Casts a resolved value as ANSI mode would, whatever the settings say. Throws if the types allow no cast.
ExprPtr BindAnsiCast(const PlanBinder& query, const ExprPtr& value, const DataType& type);

/// The same for a constant.
Value ConvertConstant(const Value& value, const DataType& type, const Catalog& catalog, QueryContext& context);

/// Where a column of the unresolved `query` is just the word DEFAULT, and that names no column, it becomes what
/// `default_of` gives for its position. That may be nullptr, for none.
PlanPtr WithDefaults(const PlanPtr& query, const std::function<ExprPtr(size_t position)>& default_of);

}  // namespace firesteel::core
