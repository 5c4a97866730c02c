#pragma once

#include <cstddef>

#include "column/vector.h"

namespace firesteel::core {

/// The slots of `width` bytes at `rows`. Nothing, if `slots` does not exist.
Buffer GatherSlots(const Buffer& slots, size_t width, const Selection& rows);

}  // namespace firesteel::core
