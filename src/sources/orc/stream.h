#pragma once

#include <cstdint>
#include <memory>
#include <orc/Common.hh>
#include <string_view>
#include <vector>

#include "formats/text_output.h"

struct ZSTD_CCtx_s;

namespace firesteel::core::orc_files {

/// The most bytes that are compressed together.
inline constexpr size_t kChunkBytes = size_t{64} << 10U;

/// The streams of one file share it.
class ChunkCompressor {
 public:
  explicit ChunkCompressor(orc::CompressionKind kind);

  bool compresses() const { return kind_ != orc::CompressionKind_NONE; }

  /// Up to kChunkBytes, as the file stores them.
  Buffer Store(std::string_view plain);

 private:
  /// Empty if the result does not fit `room_`.
  std::string_view Compress(std::string_view plain);

  orc::CompressionKind kind_;
  BudgetVector<char> room_;
  std::shared_ptr<ZSTD_CCtx_s> zstd_;
};

/// The bytes of one kind that a column has in a stripe, and where each row group starts in them.
class Stream {
 public:
  Stream(orc::StreamKind kind, ChunkCompressor& compressor) : kind_(kind), compressor_(compressor) {}
  virtual ~Stream() = default;

  orc::StreamKind kind() const { return kind_; }
  size_t Size() const { return stored_bytes_ + plain_.size(); }
  const std::vector<Buffer>& chunks() const { return chunks_; }

  /// Padded room for `bytes` more. Call Commit with the end of what was written.
  char* Reserve(size_t bytes) { return plain_.Reserve(bytes); }
  void Commit(const char* end) {
    plain_.Commit(end);
    if (plain_.size() >= kChunkBytes) StoreWholeChunks();
  }
  void Append(std::string_view bytes);

  /// Notes the position of the next value.
  virtual void StartGroup();

  /// Adds what StartGroup noted for that group, if it was ever called.
  void AddPosition(size_t group, std::vector<uint64_t>& positions) const;

  /// Moves everything into chunks().
  virtual void Finish();

 protected:
  /// Extends the last position, by what a reader is to skip from there.
  void NoteSkipped(uint64_t count) { positions_.push_back(count); }

 private:
  void StoreWholeChunks();
  void Store(std::string_view plain);

  orc::StreamKind kind_;
  ChunkCompressor& compressor_;
  TextOutput plain_;
  std::vector<Buffer> chunks_;
  size_t stored_bytes_ = 0;
  BudgetVector<uint64_t> positions_;  ///< Equally many for each group.
  size_t groups_ = 0;
  size_t size_before_group_ = 0;
};

using Streams = std::vector<std::unique_ptr<Stream>>;

}  // namespace firesteel::core::orc_files
