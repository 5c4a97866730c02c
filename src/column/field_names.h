#pragma once

#include <string>

namespace firesteel::core {

/// A field's name as SQL writes it: between backticks unless it is a plain word.
std::string QuoteIfNeeded(const std::string& name);

}  // namespace firesteel::core
