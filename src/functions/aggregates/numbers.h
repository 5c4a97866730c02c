#pragma once

#include "column/vector.h"

// Aggregates compute in the widest integer or in DOUBLE. These convert to and from a type's own slots.
namespace firesteel::core {

/// `values`, which all fit `type`, as a vector of it. Slots under NULLs must fit too.
Vector NumbersAs(const DataType& type, const BudgetVector<Int128>& values, Buffer nulls);

/// The same for doubles. A type that is stored as an integer gets the whole part.
Vector NumbersAs(const DataType& type, const BudgetVector<double>& values, Buffer nulls);

/// A flat DOUBLE vector of the slots of any type that is stored as a number: a decimal gives its unscaled value.
Vector SlotsAsDoubles(const Vector& numbers);

}  // namespace firesteel::core
