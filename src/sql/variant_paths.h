#pragma once

#include <cstdint>

#include "plan/expr.h"
#include "sql/cursor.h"

namespace firesteel::core {

/// The `a.b[0]['c']` after the colon that follows `variant`, which began at `begin`.
ExprPtr ParseVariantPath(Cursor& sql, ExprPtr variant, uint32_t begin);

/// Whether this Alias is the name that a path gives itself, and not one that was written.
bool IsVariantPath(const Expr& alias);

}  // namespace firesteel::core
