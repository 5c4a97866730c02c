#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "sources/csv/chunk_chain.h"
#include "sources/csv/escape_detector.h"
#include "sources/csv/file_head.h"

namespace firesteel::core::csv {

/// A file that is being scanned, and what its readers share.
struct CsvFile {
  CsvFile(const ListedFile& listed, const ReadOptions& read_options, std::span<const std::string> columns,
          uint64_t bytes_per_chunk, const QueryContext& context);

  /// Whether a record of `count` fields fits the schema, given that only its first `used_width` hold anything.
  bool Fits(size_t count, size_t used_width) const;

  const ReadOptions& options;
  const TextFile text;
  const FileHead head;
  const FieldMap map;
  const uint64_t chunk_bytes;
  const uint64_t lookahead;  ///< How far past the end of a chunk the start of a record is looked for.
  const bool skips_blank_rows;
  EscapeDetector escapes;
  ChunkChain chain;
};

}  // namespace firesteel::core::csv
