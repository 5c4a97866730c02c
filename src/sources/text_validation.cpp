// Apart from text_window.cpp, because simdjson's header is slow to compile.
#include <simdjson.h>

#include "formats/utf8.h"
#include "sources/text_window.h"

namespace firesteel::core {

std::optional<uint64_t> TextWindow::FindNonUtf8(uint64_t begin, uint64_t end) const {
  const std::string_view text = Between(begin, end);
  if (simdjson::validate_utf8(text)) return std::nullopt;
  return begin + FindInvalidUtf8(text);
}

}  // namespace firesteel::core
