#pragma once

#include <string_view>

#include "functions/string_writer.h"

namespace firesteel::core {

/// `text` itself if it is well-formed, else a repaired copy in `out`.
std::string_view MakeValidUtf8(std::string_view text, StringWriter& out);

}  // namespace firesteel::core
