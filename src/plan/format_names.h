#pragma once

#include <string>
#include <string_view>

namespace firesteel::core {

/// The name under which a format is registered: in lower case, and short if `name` is that of a package or a class.
std::string ShortFormatName(std::string_view name);

}  // namespace firesteel::core
