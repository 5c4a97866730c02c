#include "sources/text_window.h"

#include <algorithm>

namespace firesteel::core {

void TextWindow::Load(const TextFile& file, uint64_t begin, uint64_t end) {
  begin_ = begin;
  end_ = file.Clamp(end);
  ends_file_ = !file.HasByteAt(end_);
  const size_t size = end_ - begin_;
  Check(size <= kMaxBytes, "a window's places fit 32 bits");

  // The last window's stash is the best guess at this one's.
  const size_t needed = kFrontPadding + size + 1;
  if (!buffer_.IsUnshared() || buffer_.size() < needed) {
    buffer_ = Buffer::Allocate(std::clamp(buffer_.size(), needed, 2 * needed));
  }
  char* const text = buffer_.mutable_data() + kFrontPadding;
  file.Read(begin_, {text, size});
  text[size] = '\n';
  used_ = needed;
}

void TextWindow::ReserveStash(size_t bytes) {
  if (used_ + bytes <= buffer_.size()) return;
  Buffer larger = Buffer::Allocate(used_ + bytes);
  std::copy_n(buffer_.data(), used_, larger.mutable_data());
  buffer_ = std::move(larger);
}

}  // namespace firesteel::core
