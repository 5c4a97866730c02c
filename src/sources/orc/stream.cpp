#include "sources/orc/stream.h"

#define ZLIB_CONST
#include <lz4.h>
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <array>
#include <cstring>
#include <span>

namespace firesteel::core::orc_files {
namespace {

// The levels that Apache's writers use unless they are told otherwise.
constexpr int kZlibLevel = 2;
constexpr int kZstdLevel = 1;

size_t Deflate(std::string_view plain, std::span<char> room) {
  constexpr int kMemoryLevel = 8;
  z_stream state{};
  Check(deflateInit2(&state, kZlibLevel, Z_DEFLATED, -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY) == Z_OK,
        "zlib starts");
  state.next_in = reinterpret_cast<const Bytef*>(plain.data());
  state.avail_in = static_cast<uInt>(plain.size());
  state.next_out = reinterpret_cast<Bytef*>(room.data());
  state.avail_out = static_cast<uInt>(room.size());
  const size_t size = deflate(&state, Z_FINISH) == Z_STREAM_END ? state.total_out : 0;
  deflateEnd(&state);
  return size;
}

}  // namespace

ChunkCompressor::ChunkCompressor(orc::CompressionKind kind) : kind_(kind) {
  if (compresses()) room_.resize(snappy::MaxCompressedLength(kChunkBytes));
  if (kind != orc::CompressionKind_ZSTD) return;
  zstd_.reset(ZSTD_createCCtx(), ZSTD_freeCCtx);
  Check(zstd_ != nullptr, "zstd starts");
}

Buffer ChunkCompressor::Store(std::string_view plain) {
  const std::string_view compressed = Compress(plain);
  const bool stays_plain = compressed.empty() || compressed.size() >= plain.size();
  const std::string_view body = stays_plain ? plain : compressed;
  const size_t header = (2 * body.size()) + (stays_plain ? 1 : 0);
  const size_t header_bytes = compresses() ? 3 : 0;
  Buffer chunk = Buffer::Allocate(header_bytes + body.size());
  std::memcpy(chunk.mutable_data(), &header, header_bytes);
  std::memcpy(chunk.mutable_data() + header_bytes, body.data(), body.size());
  return chunk;
}

std::string_view ChunkCompressor::Compress(std::string_view plain) {
  size_t size = 0;
  if (kind_ == orc::CompressionKind_ZSTD) {
    size = ZSTD_compressCCtx(zstd_.get(), room_.data(), room_.size(), plain.data(), plain.size(), kZstdLevel);
    Check(ZSTD_isError(size) == 0, "zstd compresses");
  } else if (kind_ == orc::CompressionKind_SNAPPY) {
    snappy::RawCompress(plain.data(), plain.size(), room_.data(), &size);
  } else if (kind_ == orc::CompressionKind_LZ4) {
    size = static_cast<size_t>(LZ4_compress_default(plain.data(), room_.data(), static_cast<int>(plain.size()),
                                                    static_cast<int>(room_.size())));
  } else if (kind_ == orc::CompressionKind_ZLIB) {
    size = Deflate(plain, room_);
  }
  return {room_.data(), size};
}

void Stream::Append(std::string_view bytes) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, kChunkBytes - plain_.size());
    Commit(std::ranges::copy(piece, Reserve(piece.size())).out);
    bytes.remove_prefix(piece.size());
  }
}

void Stream::StartGroup() {
  ++groups_;
  size_before_group_ = Size();
  if (compressor_.compresses()) {
    positions_.push_back(stored_bytes_);
    NoteSkipped(plain_.size());
  } else {
    positions_.push_back(Size());
  }
}

void Stream::AddPosition(size_t group, std::vector<uint64_t>& positions) const {
  if (groups_ == 0) return;
  const size_t width = positions_.size() / groups_;
  for (const uint64_t number : std::span(positions_).subspan(group * width, width)) positions.push_back(number);
}

void Stream::Finish() {
  // Spark fails to seek to a stream's very end, which is where last row groups of NULLs start. These bytes are valid
  // in every encoding, and nobody reads them.
  constexpr std::array<char, sizeof(double)> kZeros{};
  if (Size() > 0 && Size() == size_before_group_) Append({kZeros.data(), kZeros.size()});
  if (plain_.size() > 0) Store(plain_.view());
  plain_ = {};
}

void Stream::StoreWholeChunks() {
  std::string_view rest = plain_.view();
  for (; rest.size() >= kChunkBytes; rest.remove_prefix(kChunkBytes)) Store(rest.substr(0, kChunkBytes));
  plain_.Truncate(0);
  plain_.Append(rest);  // It is shorter than what came before it, so the two places do not overlap.
}

void Stream::Store(std::string_view plain) { stored_bytes_ += chunks_.emplace_back(compressor_.Store(plain)).size(); }

}  // namespace firesteel::core::orc_files
