#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "functions/math/rounding.h"

// What format_number and format_string share.
namespace firesteel::core {

/// The digits of a magnitude on either side of the point.
struct NumberDigits {
  std::string whole;  ///< Without leading zeros, so empty below 1.
  std::string fraction;
};

/// The magnitude of unscaled / 10^scale, rounded or padded to `places` after the point. `scale` may be negative.
NumberDigits ToDigits(Int128 unscaled, int64_t scale, size_t places, Rounding rounding);

/// With a comma between groups of `group_size` digits, counted from the right.
std::string GroupDigits(std::string_view digits, size_t group_size);

}  // namespace firesteel::core
