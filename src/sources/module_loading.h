#pragma once

#include <string_view>

namespace firesteel::core {

/// The address of an `extern "C"` constant in a module, which this loads if need be.
const void* LoadFromModule(std::string_view name, const char* symbol);

}  // namespace firesteel::core
