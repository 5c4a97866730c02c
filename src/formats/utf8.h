#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace firesteel::core {

/// The offset of the first byte that is not part of a well-formed character, or the size if there is none.
size_t FindInvalidUtf8(std::string_view bytes);

inline bool IsValidUtf8(std::string_view bytes) { return FindInvalidUtf8(bytes) == bytes.size(); }

/// With U+FFFD in place of each malformed sequence, as Java decodes it.
std::string RepairUtf8(std::string_view bytes);

}  // namespace firesteel::core
