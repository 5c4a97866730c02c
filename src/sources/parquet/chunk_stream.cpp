#include "sources/parquet/chunk_stream.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>

#include <algorithm>

#include "base/memory.h"

namespace firesteel::core::parquet_files {
namespace {

class ChunkStream final : public arrow::io::InputStream {
 public:
  ChunkStream(const InputFile& file, ByteRange chunk) : file_(file), unread_(chunk) {}

  arrow::Result<std::string_view> Peek(int64_t size) override {
    if (ahead_.size() < static_cast<size_t>(size) && unread_.size > 0) Fill(size);
    return ahead_.substr(0, size);
  }

  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override {
    ARROW_ASSIGN_OR_RAISE(const std::string_view bytes, Peek(size));
    ahead_.remove_prefix(bytes.size());
    return std::make_shared<arrow::Buffer>(bytes);
  }

  arrow::Result<int64_t> Read(int64_t /*size*/, void* /*out*/) override { return NotNeeded(); }
  arrow::Result<int64_t> Tell() const override { return NotNeeded(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  /// The library peeks at 16 KiB for a page's header.
  static constexpr size_t kBytesAfterPage = size_t{16} << 10U;
  static constexpr size_t kLeastRead = size_t{128} << 10U;
  /// What is left in the window is copied to the next, so a short chunk is read at once.
  static constexpr size_t kLargestWholeRest = size_t{1} << 20U;

  static arrow::Status NotNeeded() { return arrow::Status::NotImplemented("pages are only read in order"); }

  void Fill(size_t wanted) {
    size_t more = std::max(wanted - ahead_.size() + kBytesAfterPage, kLeastRead);
    if (unread_.size <= std::max(more, kLargestWholeRest)) more = unread_.size;
    Buffer window = Buffer::Allocate(ahead_.size() + more);
    file_.Read(unread_.offset, {std::ranges::copy(ahead_, window.mutable_data()).out, more});
    unread_ = {.offset = unread_.offset + more, .size = unread_.size - more};
    window_ = std::move(window);
    ahead_ = {window_.data(), window_.size()};
  }

  const InputFile& file_;
  ByteRange unread_;
  Buffer window_;
  std::string_view ahead_;  ///< The end of the window.
};

}  // namespace

std::shared_ptr<arrow::io::InputStream> OpenChunkStream(const InputFile& file, ByteRange chunk) {
  return std::make_shared<ChunkStream>(file, chunk);
}

}  // namespace firesteel::core::parquet_files
