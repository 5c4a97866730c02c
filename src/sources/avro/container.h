#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "sources/avro/bytes.h"
#include "sources/text_file.h"

// A file is a header and then blocks of rows. Each of these ends with the file's own marker.
namespace firesteel::core::avro_files {

inline constexpr std::string_view kMagic = "Obj\x01";
inline constexpr size_t kMarkerBytes = 16;
inline const std::string kSchemaKey = "avro.schema";
inline const std::string kCodecKey = "avro.codec";

struct Block {
  uint64_t rows = 0;
  std::string_view bytes;  ///< Still compressed.
  uint64_t marker = 0;     ///< The offset of the marker that ends it.
};

/// Thread-safe. Use it within NamingFile.
class Container {
 public:
  /// Reads the header.
  Container(const ListedFile& listed, const QueryContext& context);

  std::optional<std::string> FindNote(const std::string& key) const;

  /// The offset of the first marker that starts in [begin, end), else `end`.
  uint64_t FindMarker(uint64_t begin, uint64_t end, ByteWriter& buffer) const;

  /// Nothing if the file ends with this marker. The block's bytes are in `buffer`.
  std::optional<Block> BlockAfter(uint64_t marker, ByteWriter& buffer) const;

 private:
  // These move `offset` past what they read.
  std::string_view Take(uint64_t& offset, uint64_t size, ByteWriter& buffer) const;
  int64_t Long(uint64_t& offset, ByteWriter& buffer) const;

  TextFile file_;
  uint64_t size_;
  std::map<std::string, std::string> notes_;
  std::string marker_;
  uint64_t first_marker_ = 0;
};

}  // namespace firesteel::core::avro_files
