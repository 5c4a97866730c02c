#include "sources/parquet/chunk_stream.h"

#include <arrow/buffer.h>

#include <algorithm>

namespace firesteel::core::parquet_files {
namespace {

/// The library peeks at 16 KiB for a page's header.
constexpr size_t kBytesAfterPage = size_t{16} << 10U;
constexpr size_t kLeastRead = size_t{128} << 10U;
/// What is left in the window is copied to the next, so a short chunk is read at once.
constexpr size_t kLargestWholeRest = size_t{1} << 20U;

}  // namespace

Buffer ChunkStream::Lend(std::string_view bytes) const {
  const size_t offset = reinterpret_cast<uintptr_t>(bytes.data()) - reinterpret_cast<uintptr_t>(window_.data());
  return offset < window_.size() ? window_.Slice(offset, bytes.size()) : Buffer();
}

arrow::Result<std::string_view> ChunkStream::Peek(int64_t size) {
  if (ahead_.size() < static_cast<size_t>(size) && unread_.size > 0) Fill(size);
  return ahead_.substr(0, size);
}

arrow::Result<std::shared_ptr<arrow::Buffer>> ChunkStream::Read(int64_t size) {
  ARROW_ASSIGN_OR_RAISE(const std::string_view bytes, Peek(size));
  ahead_.remove_prefix(bytes.size());
  return std::make_shared<arrow::Buffer>(bytes);
}

void ChunkStream::Fill(size_t wanted) {
  size_t more = std::max(wanted - ahead_.size() + kBytesAfterPage, kLeastRead);
  if (unread_.size <= std::max(more, kLargestWholeRest)) more = unread_.size;
  Buffer window = Buffer::Allocate(ahead_.size() + more);
  file_.Read(unread_.offset, {std::ranges::copy(ahead_, window.mutable_data()).out, more});
  unread_ = {.offset = unread_.offset + more, .size = unread_.size - more};
  window_ = std::move(window);
  ahead_ = {window_.data(), window_.size()};
}

}  // namespace firesteel::core::parquet_files
