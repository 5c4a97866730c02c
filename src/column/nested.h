#pragma once

#include <cstddef>

#include "column/vector.h"

// Views of lists and structs that hold live values only, so that a function applied to them cannot fail on a value
// that no row refers to.
namespace firesteel::core {

/// A field of a struct vector, NULL wherever the struct is.
Vector StructField(const Vector& structs, size_t index);

/// The same lists, flat, with child() holding exactly their elements in order. NULL lists have none.
Vector CompactLists(const Vector& lists);

/// For each element of compact lists, the row that it belongs to.
Selection ElementOwners(const Vector& compact_lists);

}  // namespace firesteel::core
