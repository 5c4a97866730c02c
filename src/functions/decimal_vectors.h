#pragma once

#include <optional>

#include "functions/row_adapter.h"

// Moves decimals between their 64-bit and 128-bit forms.
namespace firesteel::core {

/// The decimal that Spark turns an argument into when a function needs one. Throws if it is not a number or a string.
DataType ExpectDecimal(const BindRequest& request, size_t index);

/// The unscaled values as a flat or constant BIGINT, if the vector holds them in 64 bits or is a constant that fits.
std::optional<Vector> UnscaledLongs(const Vector& decimals);

/// The opposite: decimals of any precision with these unscaled values, which must fit it.
Vector DecimalsFromLongs(const DataType& type, const Vector& unscaled);

/// A kernel for logic that takes every decimal as an Int128, whatever its precision, and gives one too if `result` is a
/// decimal. The results are stored in 64 bits when they all fit.
Kernel MakeDecimalKernel(RowLogic logic, const DataType& result, ErrorMode mode);

}  // namespace firesteel::core
