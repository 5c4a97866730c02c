#pragma once

#include <span>
#include <string>

#include "analyzer/plan_binder.h"

namespace firesteel::core {

/// The rows of `view`, which was found under `name`.
Relation BindView(const PlanBinder& binder, const View& view, std::span<const std::string> name);

}  // namespace firesteel::core
