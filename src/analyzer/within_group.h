#pragma once

#include "analyzer/calls.h"

namespace firesteel::core {

/// The WITHIN GROUP clause of an UnresolvedCall, which is its last child; or nullptr.
const Expr* FindWithinGroup(const Expr& call);

/// Adds the clause to the arguments and the text of `site`, as functions/aggregates/within_group.h describes.
void AddWithinGroup(ExprBinder& binder, const UnresolvedCall& call, const Expr& clause, CallSite& site);

}  // namespace firesteel::core
