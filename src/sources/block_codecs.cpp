#include "sources/block_codecs.h"

#include <lz4.h>
#include <snappy.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "formats/snappy.h"
#include "formats/text_output.h"

namespace firesteel::core {
namespace {

constexpr size_t kSizeBytes = sizeof(uint32_t);
/// Hadoop's reader has room for 256 KiB, which a chunk must fit even if compression makes it grow.
constexpr size_t kWrittenBlockBytes = size_t{128} << 10U;
constexpr size_t kMostChunkBytes = size_t{64} << 20U;

void PutSize(size_t size, char* out) {
  const uint32_t stored = std::byteswap(static_cast<uint32_t>(size));
  std::memcpy(out, &stored, kSizeBytes);
}

/// Moves bytes from `input` until `pending` has `size` of them, and says whether it has.
bool FillUpTo(size_t size, std::string_view& input, TextOutput& pending) {
  const size_t taken = std::min(input.size(), size - pending.size());
  pending.Append(input.substr(0, taken));
  input.remove_prefix(taken);
  return pending.size() == size;
}

class BlockCompressor final : public Transcoder {
 public:
  explicit BlockCompressor(Codec codec) : codec_(codec) {}

  void Feed(std::string_view input, bool is_last, const Emit& emit) override {
    while (FillUpTo(kWrittenBlockBytes, input, plain_)) EmitBlock(emit);
    if (is_last && plain_.size() > 0) EmitBlock(emit);
  }

 private:
  void EmitBlock(const Emit& emit) {
    const std::string_view plain = plain_.view();
    size_t size = snappy::MaxCompressedLength(plain.size());  // It is more than LZ4 needs.
    BudgetVector<char> block((2 * kSizeBytes) + size);
    char* const chunk = block.data() + (2 * kSizeBytes);
    if (codec_ == Codec::kSnappy) {
      snappy::RawCompress(plain.data(), plain.size(), chunk, &size);
    } else {
      size = static_cast<size_t>(
          LZ4_compress_default(plain.data(), chunk, static_cast<int>(plain.size()), static_cast<int>(size)));
    }
    PutSize(plain.size(), block.data());
    PutSize(size, block.data() + kSizeBytes);
    emit({block.data(), chunk + size});
    plain_.Truncate(0);
  }

  Codec codec_;
  TextOutput plain_;
};

class BlockDecompressor final : public Transcoder {
 public:
  BlockDecompressor(Codec codec, std::string path) : codec_(codec), path_(std::move(path)) {}

  void Feed(std::string_view input, bool is_last, const Emit& emit) override {
    while (FillUpTo(chunk_bytes_ > 0 ? chunk_bytes_ : kSizeBytes, input, pending_)) {
      if (chunk_bytes_ > 0) {
        EmitChunk(emit);
      } else {
        TakeSize();
      }
      pending_.Truncate(0);
    }
    if (is_last && (left_in_block_ > 0 || pending_.size() > 0)) FailCutShort(path_);
  }

 private:
  void TakeSize() {
    uint32_t size = 0;
    std::memcpy(&size, pending_.view().data(), kSizeBytes);
    size = std::byteswap(size);
    if (left_in_block_ == 0) {
      left_in_block_ = size;
      return;
    }
    if (size == 0 || size > kMostChunkBytes) FailNotFramed();
    chunk_bytes_ = size;
  }

  void EmitChunk(const Emit& emit) {
    const std::optional<Buffer> plain = codec_ == Codec::kSnappy ? DecompressSnappy(pending_.view()) : DecompressLz4();
    if (!plain.has_value() || plain->size() > left_in_block_) FailNotFramed();
    left_in_block_ -= plain->size();
    chunk_bytes_ = 0;
    emit({plain->data(), plain->size()});
  }

  std::optional<Buffer> DecompressLz4() const {
    constexpr size_t kGreatestRatio = 255;
    Buffer plain = Buffer::Allocate(std::min({left_in_block_, kMostChunkBytes, chunk_bytes_ * kGreatestRatio}));
    const int size = LZ4_decompress_safe(pending_.view().data(), plain.mutable_data(), static_cast<int>(chunk_bytes_),
                                         static_cast<int>(plain.size()));
    return size < 0 ? std::nullopt : std::optional(plain.Slice(0, static_cast<size_t>(size)));
  }

  [[noreturn]] void FailNotFramed() const {
    FailDamagedStream(path_, "is damaged, or is not framed as Hadoop and Spark write Snappy and LZ4");
  }

  Codec codec_;
  std::string path_;
  TextOutput pending_;        ///< The start of a size or of a chunk.
  size_t left_in_block_ = 0;  ///< Plain bytes.
  size_t chunk_bytes_ = 0;    ///< 0 while a size comes next.
};

}  // namespace

std::unique_ptr<Transcoder> NewBlockCompressor(Codec codec) { return std::make_unique<BlockCompressor>(codec); }

std::unique_ptr<Transcoder> NewBlockDecompressor(Codec codec, const std::string& path) {
  return std::make_unique<BlockDecompressor>(codec, path);
}

}  // namespace firesteel::core
