#pragma once

#include <span>
#include <string>

#include "analyzer/plan_binder.h"

namespace firesteel::core {

/// The rows of `view`, which was found under `name`.
Relation BindView(const PlanBinder& binder, const View& view, std::span<const std::string> name);

/// The settings that a view or function was defined under, with the clock of the query that uses it.
Settings WithClockOf(const PlanBinder& user, Settings defined);

/// The items of the SELECT that names the columns of an unresolved query. Empty if something else names them.
std::span<const ExprPtr> NamingItems(const Plan& query);

}  // namespace firesteel::core
