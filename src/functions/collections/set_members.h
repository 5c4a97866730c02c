#pragma once

#include "column/vector.h"

namespace firesteel::core {

/// FirstWithSameKey for the functions that treat arrays as sets. Unlike the rest of Spark, they tell 0.0 from -0.0.
BudgetVector<uint32_t> FirstOfSameMember(const Vector& compact_lists);

}  // namespace firesteel::core
