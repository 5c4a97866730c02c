#include "formats/text_output.h"

#include "column/string_heap.h"

namespace firesteel::core {

void TextOutput::Grow(size_t bytes) {
  constexpr size_t kLeastBytes = 4096;
  Buffer larger = Buffer::Allocate(std::max({size_ + bytes, 2 * size_, kLeastBytes}));
  std::ranges::copy(view(), larger.mutable_data());
  bytes_ = std::move(larger);
}

Vector SliceText(const TextOutput& text, std::span<const size_t> ends, size_t dropped) {
  Buffer slots = Buffer::Allocate<StringRef>(ends.size());
  for (size_t row = 0, begin = 0; row < ends.size(); begin = ends[row++]) {
    const size_t size = ends[row] - begin - dropped;
    if (size > StringHeap::kMaxStringSize) Fail(kUnsupportedFeature, "A string of {} bytes is too long.", size);
    slots.mutable_data<StringRef>()[row] = StringRef::FromPadded(text.view().data() + begin, size);
  }
  return Vector::Strings(TypeId::kString, ends.size(), std::move(slots), {}, {text.buffer()});
}

}  // namespace firesteel::core
