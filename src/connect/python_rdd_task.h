#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "scheduler/task.h"

namespace firesteel::core {

/// The function of an RDD that a Python worker computes. python/firesteel/worker/rdd_task.py is its other half.
///
/// `cached_inputs` are those whose partition of the same number it will read from a cache. They are filled before a
/// worker is taken, so a chain of cached RDDs needs one worker, and not one for each link.
TaskFunction PythonRddFunction(std::string_view python_version, const std::vector<uint32_t>& cached_inputs,
                               std::string_view program);

}  // namespace firesteel::core
