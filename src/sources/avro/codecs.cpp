#include "sources/avro/codecs.h"

#define ZLIB_CONST
#include <snappy.h>
#include <zlib.h>
#include <zstd.h>

#include <bit>

#include "formats/snappy.h"
#include "sources/compression.h"

namespace firesteel::core::avro_files {
namespace {

/// Output grows by this much at a time, so that memory follows what a block really holds and not what it claims.
constexpr size_t kStepBytes = size_t{128} << 10U;

[[noreturn]] void FailDamaged() { FailCorrupt("a compressed block is damaged"); }

void CheckSize(size_t size) {
  if (size > kLargestBlock) FailCorrupt("a block is larger than 1 GiB");
}

class Uncompressed final : public BlockCodec {
 public:
  std::string_view Compress(std::string_view bytes) override { return bytes; }
  std::string_view Decompress(std::string_view bytes) override { return bytes; }
};

/// A block ends with the checksum of what it holds.
class Snappy final : public BlockCodec {
 public:
  std::string_view Compress(std::string_view bytes) override {
    out_.Clear();
    size_t size = 0;
    snappy::RawCompress(bytes.data(), bytes.size(), out_.Room(snappy::MaxCompressedLength(bytes.size())), &size);
    out_.Keep(size);
    out_.Raw(Checksum(bytes));
    return out_.view();
  }

  std::string_view Decompress(std::string_view bytes) override {
    ByteReader in(bytes);
    block_ = DecompressSnappy(in.Take(bytes.size() - sizeof(uint32_t)));
    if (!block_.has_value()) FailDamaged();
    CheckSize(block_->size());
    const std::string_view block(block_->data(), block_->size());
    if (Checksum(block) != in.Raw<uint32_t>()) FailDamaged();
    return block;
  }

 private:
  static uint32_t Checksum(std::string_view bytes) {
    return std::byteswap(static_cast<uint32_t>(crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size())));
  }

  ByteWriter out_;
  std::optional<Buffer> block_;
};

class Deflate final : public BlockCodec {
 public:
  std::string_view Compress(std::string_view bytes) override {
    constexpr int kMemoryLevel = 8;
    z_stream stream{};
    Check(
        deflateInit2(&stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS, kMemoryLevel, Z_DEFAULT_STRATEGY) == Z_OK,
        "zlib starts");
    const std::unique_ptr<z_stream, decltype(&deflateEnd)> end(&stream, deflateEnd);
    Check(Run(stream, bytes, deflate, Z_FINISH), "zlib compresses");
    return out_.view();
  }

  std::string_view Decompress(std::string_view bytes) override {
    z_stream stream{};
    Check(inflateInit2(&stream, -MAX_WBITS) == Z_OK, "zlib starts");
    const std::unique_ptr<z_stream, decltype(&inflateEnd)> end(&stream, inflateEnd);
    if (!Run(stream, bytes, inflate, Z_NO_FLUSH)) FailDamaged();
    return out_.view();
  }

 private:
  bool Run(z_stream& stream, std::string_view bytes, decltype(&inflate) step, int flush) {
    out_.Clear();
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    int status = Z_OK;
    while (status == Z_OK && out_.size() <= kLargestBlock) {
      stream.next_out = reinterpret_cast<Bytef*>(out_.Room(kStepBytes));
      stream.avail_out = kStepBytes;
      status = step(&stream, flush);
      out_.Keep(kStepBytes - stream.avail_out);
    }
    return status == Z_STREAM_END;
  }

  ByteWriter out_;
};

class Zstandard final : public BlockCodec {
 public:
  std::string_view Compress(std::string_view bytes) override {
    if (packer_ == nullptr) packer_.reset(ZSTD_createCCtx());
    out_.Clear();
    const size_t room = ZSTD_compressBound(bytes.size());
    const size_t size =
        ZSTD_compressCCtx(packer_.get(), out_.Room(room), room, bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
    Check(ZSTD_isError(size) == 0, "zstd compresses");
    out_.Keep(size);
    return out_.view();
  }

  std::string_view Decompress(std::string_view bytes) override {
    if (unpacker_ == nullptr) unpacker_.reset(ZSTD_createDCtx());
    out_.Clear();
    ZSTD_inBuffer in{bytes.data(), bytes.size(), 0};
    for (size_t awaited = 0; in.pos < in.size || awaited > 0;) {
      ZSTD_outBuffer room{out_.Room(kStepBytes), kStepBytes, 0};
      awaited = ZSTD_decompressStream(unpacker_.get(), &room, &in);
      if (ZSTD_isError(awaited) != 0 || (awaited > 0 && in.pos == in.size && room.pos < room.size)) FailDamaged();
      out_.Keep(room.pos);
      CheckSize(out_.size());
    }
    return out_.view();
  }

 private:
  std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> packer_{nullptr, ZSTD_freeCCtx};
  std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> unpacker_{nullptr, ZSTD_freeDCtx};
  ByteWriter out_;
};

class Bzip2 final : public BlockCodec {
 public:
  explicit Bzip2(std::string path) : path_(std::move(path)) {}

  std::string_view Compress(std::string_view bytes) override { return Run(*NewCompressor(Codec::kBzip2), bytes); }
  std::string_view Decompress(std::string_view bytes) override {
    return Run(*NewDecompressor(Codec::kBzip2, path_), bytes);
  }

 private:
  std::string_view Run(Transcoder& transcoder, std::string_view bytes) {
    out_.Clear();
    transcoder.Feed(bytes, /*is_last=*/true, [&](std::string_view piece) {
      out_.Append(piece);
      CheckSize(out_.size());
    });
    return out_.view();
  }

  std::string path_;
  ByteWriter out_;
};

}  // namespace

std::unique_ptr<BlockCodec> NewBlockCodec(std::string_view name, const std::string& path) {
  if (name == "bzip2") return std::make_unique<Bzip2>(path);
  if (name == "null") return std::make_unique<Uncompressed>();
  if (name == "snappy") return std::make_unique<Snappy>();
  if (name == "deflate") return std::make_unique<Deflate>();
  if (name == "zstandard") return std::make_unique<Zstandard>();
  FailCorrupt(Format("its codec is {}, but only bzip2, deflate, snappy and zstandard are supported", QuoteName(name)));
}

}  // namespace firesteel::core::avro_files
