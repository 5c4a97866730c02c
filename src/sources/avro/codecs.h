#pragma once

#include <memory>
#include <string_view>

#include "sources/avro/bytes.h"

namespace firesteel::core::avro_files {

/// The most bytes that a block may have, compressed or not.
inline constexpr size_t kLargestBlock = size_t{1} << 30U;

/// Belongs to one thread. What it gives is valid until its next call, while the input lives.
class BlockCodec {
 public:
  virtual ~BlockCodec() = default;
  virtual std::string_view Compress(std::string_view bytes) = 0;
  /// Use it within NamingFile.
  virtual std::string_view Decompress(std::string_view bytes) = 0;
};

/// `name` is the one in a file's header. Use it within NamingFile, unless the codec is known to be supported.
/// `path` is for messages about a file that is read.
std::unique_ptr<BlockCodec> NewBlockCodec(std::string_view name, const std::string& path = {});

}  // namespace firesteel::core::avro_files
