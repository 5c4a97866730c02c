#include "sources/compression.h"

#include <bzlib.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <span>

#include "base/memory.h"
#include "sources/block_codecs.h"
#include "sources/file_listing.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kCodecNotAvailable{"CODEC_NOT_AVAILABLE.WITH_AVAILABLE_CODECS_SUGGESTION", "56038",
                                        ErrorKind::kIllegalArgument};

constexpr size_t kOutputBytes = size_t{64} << 10U;
constexpr size_t kMostInputBytes = size_t{1} << 30U;  // The libraries count in 32 bits.

struct CodecNames {
  Codec codec;
  std::string_view option;
  std::string_view extension;
};

constexpr auto kCodecs =
    std::to_array<CodecNames>({{Codec::kNone, "none", ""},
                               {Codec::kNone, "uncompressed", ""},
                               {Codec::kGzip, "gzip", ".gz"},
                               {Codec::kGzip, "org.apache.hadoop.io.compress.gzipcodec", ".gzip"},
                               {Codec::kDeflate, "deflate", ".deflate"},
                               {Codec::kDeflate, "org.apache.hadoop.io.compress.deflatecodec", ".deflate"},
                               {Codec::kDeflate, "org.apache.hadoop.io.compress.defaultcodec", ".deflate"},
                               {Codec::kBzip2, "bzip2", ".bz2"},
                               {Codec::kBzip2, "org.apache.hadoop.io.compress.bzip2codec", ".bz2"},
                               {Codec::kZstd, "zstd", ".zst"},
                               {Codec::kZstd, "zstandard", ".zstd"},
                               {Codec::kSnappy, "snappy", ".snappy"},
                               {Codec::kSnappy, "org.apache.hadoop.io.compress.snappycodec", ".snappy"},
                               {Codec::kLz4, "lz4", ".lz4"},
                               {Codec::kLz4, "org.apache.hadoop.io.compress.lz4codec", ".lz4"},
                               {Codec::kUnsupported, "xz", ".xz"},
                               {Codec::kUnsupported, "zip", ".zip"}});

enum class Status : uint8_t { kGoing, kEnded, kFailed };

/// One compressed stream in one direction, as its library sees it.
class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  /// Drops from the front of `input` what it reads, and from that of `output` what it fills.
  virtual Status Step(std::string_view& input, std::span<char>& output, bool finishes) = 0;
};

void CheckStarted(bool has_started) {
  if (!has_started) Fail(kOutOfMemory, "There is no memory for a compressed stream.");
}

/// zlib and bzip2 keep their cursors in members of the same names.
template <typename State, typename Run>
int StepThrough(State& state, std::string_view& input, std::span<char>& output, Run run) {
  const size_t offered = std::min(input.size(), kMostInputBytes);
  state.next_in = reinterpret_cast<decltype(state.next_in)>(const_cast<char*>(input.data()));
  state.avail_in = static_cast<unsigned>(offered);
  state.next_out = reinterpret_cast<decltype(state.next_out)>(output.data());
  state.avail_out = static_cast<unsigned>(output.size());
  const int code = run();
  input.remove_prefix(offered - state.avail_in);
  output = output.last(state.avail_out);
  return code;
}

class ZlibStream final : public Stream {
 public:
  ZlibStream(bool is_gzip, bool compresses) : compresses_(compresses) {
    constexpr int kGzipWrapper = 16;
    constexpr int kMemoryLevel = 8;
    const int bits = MAX_WBITS + (is_gzip ? kGzipWrapper : 0);
    CheckStarted((compresses ? deflateInit2(&state_, Z_DEFAULT_COMPRESSION, Z_DEFLATED, bits, kMemoryLevel, 0)
                             : inflateInit2(&state_, bits)) == Z_OK);
  }
  ~ZlibStream() override { compresses_ ? deflateEnd(&state_) : inflateEnd(&state_); }

  Status Step(std::string_view& input, std::span<char>& output, bool finishes) override {
    const int code = StepThrough(state_, input, output, [&] {
      return compresses_ ? deflate(&state_, finishes ? Z_FINISH : Z_NO_FLUSH) : inflate(&state_, Z_NO_FLUSH);
    });
    if (code == Z_STREAM_END) return Status::kEnded;
    return code == Z_OK || code == Z_BUF_ERROR ? Status::kGoing : Status::kFailed;
  }

 private:
  bool compresses_;
  z_stream state_{};
};

class Bzip2Stream final : public Stream {
 public:
  explicit Bzip2Stream(bool compresses) : compresses_(compresses) {
    constexpr int kLargestBlocks = 9;
    CheckStarted((compresses ? BZ2_bzCompressInit(&state_, kLargestBlocks, 0, 0)
                             : BZ2_bzDecompressInit(&state_, 0, 0)) == BZ_OK);
  }
  ~Bzip2Stream() override { compresses_ ? BZ2_bzCompressEnd(&state_) : BZ2_bzDecompressEnd(&state_); }

  Status Step(std::string_view& input, std::span<char>& output, bool finishes) override {
    const int code = StepThrough(state_, input, output, [&] {
      return compresses_ ? BZ2_bzCompress(&state_, finishes ? BZ_FINISH : BZ_RUN) : BZ2_bzDecompress(&state_);
    });
    if (code == BZ_STREAM_END) return Status::kEnded;
    return code >= BZ_OK ? Status::kGoing : Status::kFailed;
  }

 private:
  bool compresses_;
  bz_stream state_{};
};

class ZstdStream final : public Stream {
 public:
  explicit ZstdStream(bool compresses)
      : compressor_(compresses ? ZSTD_createCCtx() : nullptr), decompressor_(compresses ? nullptr : ZSTD_createDCtx()) {
    CheckStarted(compressor_ != nullptr || decompressor_ != nullptr);
    if (compresses) ZSTD_CCtx_setParameter(compressor_, ZSTD_c_checksumFlag, 1);
  }
  ~ZstdStream() override {
    ZSTD_freeCCtx(compressor_);
    ZSTD_freeDCtx(decompressor_);
  }

  Status Step(std::string_view& input, std::span<char>& output, bool finishes) override {
    ZSTD_inBuffer from{input.data(), input.size(), 0};
    ZSTD_outBuffer to{output.data(), output.size(), 0};
    const bool compresses = compressor_ != nullptr;
    const size_t left = compresses
                            ? ZSTD_compressStream2(compressor_, &to, &from, finishes ? ZSTD_e_end : ZSTD_e_continue)
                            : ZSTD_decompressStream(decompressor_, &to, &from);
    input.remove_prefix(from.pos);
    output = output.subspan(to.pos);
    if (ZSTD_isError(left) != 0) return Status::kFailed;
    return left == 0 && (finishes || !compresses) ? Status::kEnded : Status::kGoing;
  }

 private:
  ZSTD_CCtx* compressor_;
  ZSTD_DCtx* decompressor_;
};

std::unique_ptr<Stream> NewStream(Codec codec, bool compresses) {
  if (codec == Codec::kZstd) return std::make_unique<ZstdStream>(compresses);
  if (codec == Codec::kBzip2) return std::make_unique<Bzip2Stream>(compresses);
  return std::make_unique<ZlibStream>(codec == Codec::kGzip, compresses);
}

/// About what the library allocates for itself.
size_t CompressorBytes(Codec codec) {
  constexpr size_t kZlibBytes = size_t{256} << 10U;
  constexpr size_t kZstdBytes = size_t{4} << 20U;
  constexpr size_t kBzip2Bytes = size_t{8} << 20U;
  if (codec == Codec::kZstd) return kZstdBytes;
  return codec == Codec::kBzip2 ? kBzip2Bytes : kZlibBytes;
}

class Compressor final : public Transcoder {
 public:
  explicit Compressor(Codec codec)
      : charge_(Buffer::Allocate(CompressorBytes(codec))), stream_(NewStream(codec, /*compresses=*/true)) {}

  void Feed(std::string_view input, bool is_last, const Emit& emit) override {
    for (Status status = Status::kGoing; is_last ? status != Status::kEnded : !input.empty();) {
      std::span<char> room = output_;
      status = stream_->Step(input, room, is_last);
      Check(status != Status::kFailed, "any bytes can be compressed");
      emit({output_.data(), room.data()});
    }
  }

 private:
  Buffer charge_;  ///< Never touched. A write has a stream for each open file, and the budget must know of them.
  std::unique_ptr<Stream> stream_;
  BudgetVector<char> output_ = BudgetVector<char>(kOutputBytes);
};

class Decompressor final : public Transcoder {
 public:
  Decompressor(Codec codec, std::string path) : codec_(codec), path_(std::move(path)) {}

  void Feed(std::string_view input, bool is_last, const Emit& emit) override {
    for (bool may_have_more = false; !input.empty() || may_have_more;) {
      if (stream_ == nullptr) stream_ = NewStream(codec_, /*compresses=*/false);
      std::span<char> room = output_;
      const Status status = stream_->Step(input, room, /*finishes=*/false);
      emit({output_.data(), room.data()});
      if (status == Status::kFailed) FailDamagedStream(path_, "is damaged, or is not compressed as its extension says");
      if (status == Status::kEnded) stream_.reset();
      may_have_more = room.empty() && stream_ != nullptr;
    }
    if (is_last && stream_ != nullptr) FailCutShort(path_);
  }

 private:
  Codec codec_;
  std::string path_;
  std::unique_ptr<Stream> stream_;  ///< nullptr between streams.
  BudgetVector<char> output_ = BudgetVector<char>(kOutputBytes);
};

bool HasBlocks(Codec codec) { return codec == Codec::kSnappy || codec == Codec::kLz4; }

}  // namespace

Codec CodecOfFile(std::string_view path) {
  const std::string_view extension = path.substr(std::min(path.rfind('.'), path.size()));
  const auto* const found = std::ranges::find_if(
      kCodecs, [&](const CodecNames& names) { return EqualsIgnoreCase(names.extension, extension); });
  return found == kCodecs.end() ? Codec::kNone : found->codec;
}

Codec ParseCodec(const OptionMap& options) {
  const std::string name = options.Find("compression", "codec").value_or("none");
  const auto* const found = std::ranges::find(kCodecs, AsciiLower(name), &CodecNames::option);
  if (found == kCodecs.end() || found->codec == Codec::kUnsupported) {
    Fail(kCodecNotAvailable,
         "The compression '{}' is not available for text. Use gzip, zstd, bzip2, deflate, snappy, lz4 or none.", name);
  }
  return found->codec;
}

std::string_view ExtensionOf(Codec codec) { return std::ranges::find(kCodecs, codec, &CodecNames::codec)->extension; }

std::unique_ptr<Transcoder> NewCompressor(Codec codec) {
  return HasBlocks(codec) ? NewBlockCompressor(codec) : std::make_unique<Compressor>(codec);
}

std::unique_ptr<Transcoder> NewDecompressor(Codec codec, const std::string& path) {
  if (codec == Codec::kUnsupported) {
    Fail(kUnsupportedFeature,
         "{} is compressed with {}, which is not supported. Decompress it, or use gzip, zstd, bzip2 or deflate.", path,
         path.substr(path.rfind('.') + 1));
  }
  return HasBlocks(codec) ? NewBlockDecompressor(codec, path) : std::make_unique<Decompressor>(codec, path);
}

void FailDamagedStream(const std::string& path, std::string_view cause) {
  Fail(kFailedReadFile, "{} {}. Replace the file, or set the option ignoreCorruptFiles to true.", path, cause);
}

void FailCutShort(const std::string& path) {
  FailDamagedStream(path, "is cut short: it ends inside the compressed data");
}

}  // namespace firesteel::core
