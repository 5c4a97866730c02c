#pragma once

#include <memory>

#include "sources/orc/value_writer.h"

namespace firesteel::core::orc_files {

/// Text has bounds, and a dictionary if enough of it repeats. Binary values have neither.
std::unique_ptr<ValueWriter> NewStringWriter(bool is_text, ChunkCompressor& compressor);

}  // namespace firesteel::core::orc_files
