#pragma once

#include <span>

#include "analyzer/expr_binder.h"

namespace firesteel::core {

/// grouping(key): 1 in the rows whose grouping set leaves the key out, else 0.
ExprPtr BindGrouping(const ExprBinder& binder, const Term& key);

/// grouping_id(keys...), where `keys` is none or all of them.
ExprPtr BindGroupingId(const ExprBinder& binder, std::span<const Term> keys);

}  // namespace firesteel::core
