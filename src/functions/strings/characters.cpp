#include "functions/strings/characters.h"

#include <cstring>

namespace firesteel::core {

size_t FindBytes(std::string_view text, std::string_view part, size_t from) {
  // The standard search is quadratic at worst, but starts faster than memmem, which first builds a table.
  constexpr size_t kLongestShortPart = 32;
  if (part.size() <= kLongestShortPart || from > text.size()) return text.find(part, from);
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<size_t>(static_cast<const char*>(found) - text.data());
}

}  // namespace firesteel::core
