#pragma once

#include <memory>
#include <string>

#include "sources/compression.h"

namespace firesteel::core {

/// Turns UTF-8 into a character set that CheckEncoding has accepted, as Java does: a character that it lacks becomes
/// `?`.
std::unique_ptr<Transcoder> NewCharsetEncoder(const std::string& charset);

}  // namespace firesteel::core
