#pragma once

#include "functions/function.h"

namespace firesteel::core {

/// For a function whose bad rows are errors even with ANSI mode off. A name with "try_" still gives NULL.
inline BindRequest AlwaysRaising(BindRequest request) {
  request.mode = ErrorMode::kAnsi;
  return request;
}

}  // namespace firesteel::core
