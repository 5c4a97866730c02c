#pragma once

#include "formats/json/encoder.h"
#include "formats/option_map.h"

namespace firesteel::core {

/// How Spark writes JSON under these options. `settings` must outlive the making of encoders.
JsonStyle SparkJsonStyle(const OptionMap& options, const Settings& settings);

}  // namespace firesteel::core
