#pragma once

#include "analyzer/expr_binder.h"

namespace firesteel::core {

/// Prepares `argument` to appear `uses` times: it is computed once in a node below if it is random or has grown large.
void RepeatArgument(ExprBinder& binder, Term& argument, uint64_t uses);

}  // namespace firesteel::core
