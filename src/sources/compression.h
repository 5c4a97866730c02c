#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "formats/option_map.h"

// The codecs of text files.
namespace firesteel::core {

enum class Codec : uint8_t { kNone, kGzip, kDeflate, kBzip2, kZstd, kSnappy, kLz4, kUnsupported };

/// The codec that a file's extension names.
Codec CodecOfFile(std::string_view path);

/// The option `compression`. Throws unless it names a codec that is supported.
Codec ParseCodec(const OptionMap& options);

/// Such as ".gz". Empty for kNone.
std::string_view ExtensionOf(Codec codec);

/// Turns one stream of bytes into another, a piece at a time.
class Transcoder {
 public:
  using Emit = std::function<void(std::string_view bytes)>;

  virtual ~Transcoder() = default;

  /// Gives `emit` the output that is ready, in pieces of bounded size.
  virtual void Feed(std::string_view input, bool is_last, const Emit& emit) = 0;
};

std::unique_ptr<Transcoder> NewCompressor(Codec codec);

/// Reads any number of streams in a row. Its errors name `path`. Throws if the codec is not supported.
std::unique_ptr<Transcoder> NewDecompressor(Codec codec, const std::string& path);

/// What a decompressor throws. `cause` follows the path in a sentence.
[[noreturn]] void FailDamagedStream(const std::string& path, std::string_view cause);
[[noreturn]] void FailCutShort(const std::string& path);

}  // namespace firesteel::core
