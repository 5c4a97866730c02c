#pragma once

#include <optional>
#include <string_view>

#include "base/memory.h"

namespace firesteel::core {

/// The bytes of a raw Snappy block, or nothing if it is damaged. `block` need not be padded or trusted.
///
/// Snappy is Parquet's usual codec, and most of the time of a scan. This is several times as fast as the library.
std::optional<Buffer> DecompressSnappy(std::string_view block);

/// The bytes of a block that is a single literal, as a small one is if it did not compress.
std::optional<std::string_view> StoredSnappyBytes(std::string_view block);

}  // namespace firesteel::core
