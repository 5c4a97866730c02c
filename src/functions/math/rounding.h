#pragma once

#include <cstdint>

#include "base/int128.h"

namespace firesteel::core {

enum class Rounding : uint8_t { kHalfUp, kHalfEven, kFloor, kCeiling };

/// value / 10^digits, rounded, for any `digits` that is not negative.
Int128 DropDigits(Int128 value, int64_t digits, Rounding rounding);

}  // namespace firesteel::core
