#pragma once

#include <cstdint>

// Longer units are in formats/calendar.h.
namespace firesteel::core {

inline constexpr int64_t kNanosPerMicro = 1000;

}  // namespace firesteel::core
