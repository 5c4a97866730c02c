#include "formats/utf8.h"

#include <unicode/utf8.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

namespace firesteel::core {
namespace {

struct Sequence {
  size_t size;
  bool valid;
};

/// The character that `bytes` starts with, or the longest start of one.
Sequence FirstSequence(std::string_view bytes) {
  const auto* data = reinterpret_cast<const uint8_t*>(bytes.data());
  const auto limit = static_cast<int32_t>(std::min<size_t>(bytes.size(), U8_MAX_LENGTH));
  int32_t size = 0;
  UChar32 character = 0;
  U8_NEXT(data, size, limit, character);
  return {.size = static_cast<size_t>(size), .valid = character >= 0};
}

size_t SkipAscii(std::string_view bytes, size_t offset) {
  constexpr uint64_t kHighBits = 0x8080808080808080;
  for (uint64_t word = 0; offset + sizeof(word) <= bytes.size(); offset += sizeof(word)) {
    std::memcpy(&word, bytes.data() + offset, sizeof(word));
    if ((word & kHighBits) != 0) break;
  }
  while (offset < bytes.size() && U8_IS_SINGLE(bytes[offset])) ++offset;
  return offset;
}

}  // namespace

size_t FindInvalidUtf8(std::string_view bytes) {
  size_t offset = SkipAscii(bytes, 0);
  while (offset < bytes.size()) {
    const Sequence sequence = FirstSequence(bytes.substr(offset));
    if (!sequence.valid) break;
    offset = SkipAscii(bytes, offset + sequence.size);
  }
  return offset;
}

std::string RepairUtf8(std::string_view bytes) {
  std::string repaired;
  while (true) {
    const size_t valid = FindInvalidUtf8(bytes);
    repaired += bytes.substr(0, valid);
    if (valid == bytes.size()) return repaired;
    repaired += "\uFFFD";
    bytes.remove_prefix(valid + FirstSequence(bytes.substr(valid)).size);
  }
}

}  // namespace firesteel::core
