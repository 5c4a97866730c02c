#pragma once

#include <cstdint>
#include <vector>

#include "functions/aggregate_function.h"

namespace firesteel::core {

/// Which of a group's rows an aggregate keeps.
struct PickRule {
  enum class Choice : uint8_t { kFirst, kLast, kSmallest, kLargest };

  Choice choice;
  /// Whether a row whose key is NULL is passed over. It must be, when keys are compared.
  bool skips_nulls = true;
  bool later_wins_ties = false;
};

/// An aggregate that gives the first argument of one of the rows. `columns` has the type of that argument and, if
/// rows are picked by another key than it, of the second. Further arguments are ignored. Any types will do.
AggregateBinding BindPickedRow(const std::vector<DataType>& columns, PickRule rule);

}  // namespace firesteel::core
