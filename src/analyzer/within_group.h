#pragma once

#include "analyzer/calls.h"

namespace firesteel::core {

inline constexpr ErrorClass kDistinctUnsupported{"INVALID_WITHIN_GROUP_EXPRESSION.DISTINCT_UNSUPPORTED", "42K0K",
                                                 ErrorKind::kAnalysis};

/// The WITHIN GROUP clause of an UnresolvedCall, which is its last child; or nullptr.
const Expr* FindWithinGroup(const Expr& call);

/// Adds the clause to the arguments and the text of `site`, as functions/aggregates/within_group.h describes.
void AddWithinGroup(ExprBinder& binder, const UnresolvedCall& call, const Expr& clause, CallSite& site);

}  // namespace firesteel::core
