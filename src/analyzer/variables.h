#pragma once

#include <optional>
#include <span>
#include <string>

#include "analyzer/expr_binder.h"

namespace firesteel::core {

/// The present value of the session variable that `parts` starts with, or of a field of it.
std::optional<Term> FindVariable(const PlanBinder& query, std::span<const std::string> parts, const Origin& origin);

}  // namespace firesteel::core
