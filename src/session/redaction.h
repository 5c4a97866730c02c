#pragma once

#include <string>

#include "base/settings.h"

// What commands hide, by Spark's redaction settings.
namespace firesteel::core {

/// The value of a setting, an option or a property as it may be shown.
std::string Redact(const std::string& key, const std::string& value, const Settings& settings);

/// The text of a plan as it may be shown.
std::string RedactPlan(std::string text, const Settings& settings);

}  // namespace firesteel::core
