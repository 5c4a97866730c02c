#pragma once

#include <cstddef>
#include <random>

#include "column/vector.h"

namespace firesteel::core {

using Random = std::mt19937_64;

/// A column of any type and encoding, with few or many distinct values, perhaps NULLs, NaNs and both zeros.
Vector RandomColumn(Random& random, size_t rows);

}  // namespace firesteel::core
