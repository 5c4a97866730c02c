#pragma once

#include <cstddef>
#include <optional>

#include "functions/function.h"

// What functions of arrays and maps ask of their arguments' types.
namespace firesteel::core {

/// The WiderType, except that strings do not meet other types.
std::optional<DataType> WiderTypeWithoutText(const DataType& left, const DataType& right, bool ansi);

/// The type that holds both the elements of the first argument, which have the type `element`, and argument `index`.
DataType ExpectElementType(const BindRequest& request, const DataType& element, size_t index);

/// Takes an untyped NULL for an array too.
DataType ExpectArrayOrNull(const BindRequest& request, size_t index);

/// Throws unless maps can have keys of this type.
void ExpectMapKey(const DataType& key);

}  // namespace firesteel::core
