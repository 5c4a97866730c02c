#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "plan/plan.h"

// Plans as bytes (plan.proto), for any kind of node. Call these on a deep stack.
namespace firesteel::core {

inline constexpr ErrorClass kInvalidSerializedPlan{"INVALID_SERIALIZED_PLAN", "XXKD0"};

/// Raise it whenever a payload's members change.
inline constexpr uint32_t kPlanFormatVersion = 1;

std::string SerializePlan(const PlanPtr& plan);

/// Columns keep their ids. Throws kInvalidSerializedPlan for damaged bytes and for other versions.
PlanPtr DeserializePlan(std::string_view bytes);

}  // namespace firesteel::core
