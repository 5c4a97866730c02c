#pragma once

#include <arrow/io/interfaces.h>
#include <arrow/result.h>

#include <memory>
#include <string_view>

#include "base/memory.h"
#include "sources/file_system.h"

namespace firesteel::core::parquet_files {

/// The bytes of a column chunk, for the library's page reader. It is lent each page where that was read to, until it
/// asks for the next; its own buffered stream would copy them.
class ChunkStream final : public arrow::io::InputStream {
 public:
  /// `file` must outlive it.
  ChunkStream(const InputFile& file, ByteRange chunk) : file_(file), unread_(chunk) {}

  /// Shares `bytes`, if they are among those last read. Else the result does not exist.
  Buffer Lend(std::string_view bytes) const;

  arrow::Result<std::string_view> Peek(int64_t size) override;
  arrow::Result<std::shared_ptr<arrow::Buffer>> Read(int64_t size) override;
  arrow::Result<int64_t> Read(int64_t /*size*/, void* /*out*/) override { return NotNeeded(); }
  arrow::Result<int64_t> Tell() const override { return NotNeeded(); }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  static arrow::Status NotNeeded() { return arrow::Status::NotImplemented("pages are only read in order"); }
  void Fill(size_t wanted);

  const InputFile& file_;
  ByteRange unread_;
  Buffer window_;
  std::string_view ahead_;  ///< The end of the window.
};

}  // namespace firesteel::core::parquet_files
