#pragma once

#include <exception>
#include <string_view>

#include "base/error.h"

// Standard output and standard error. On a terminal, control characters other than tabs and line feeds are shown as
// symbols, so that data cannot send it commands. Files and pipes get the bytes as they are.
namespace firesteel::core {

/// Whoever was reading has had enough, as `head` does. It needs no message.
inline constexpr ErrorClass kOutputClosed{"OUTPUT_CLOSED", "58030"};

/// Unbuffered. Throws if the text cannot be written.
void PrintOutput(std::string_view text);

/// One line on standard error.
void PrintNote(std::string_view text);
void PrintError(const std::exception& error);

}  // namespace firesteel::core
