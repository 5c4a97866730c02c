#pragma once

#include <string_view>

#include "functions/string_writer.h"

namespace firesteel::core {

/// By Unicode's full mappings, whatever the locale. Each appends to `out` and returns all that it holds.
std::string_view WriteLowerCase(std::string_view text, StringWriter& out);
std::string_view WriteUpperCase(std::string_view text, StringWriter& out);

}  // namespace firesteel::core
