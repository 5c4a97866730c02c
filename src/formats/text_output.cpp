#include "formats/text_output.h"

namespace firesteel::core {

void TextOutput::Grow(size_t bytes) {
  constexpr size_t kLeastBytes = 4096;
  Buffer larger = Buffer::Allocate(std::max({size_ + bytes, 2 * size_, kLeastBytes}));
  std::ranges::copy(view(), larger.mutable_data());
  bytes_ = std::move(larger);
}

}  // namespace firesteel::core
