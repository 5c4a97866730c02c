#pragma once

#include <memory>
#include <orc/Type.hh>

#include "column/vector.h"
#include "sources/orc/stream.h"
#include "sources/orc/summary.h"

namespace firesteel::core::orc_files {

/// Encodes the values that are not NULL, of one column in one stripe. The parts of nested values are other columns.
class ValueWriter {
 public:
  struct Encoded {
    orc::ColumnEncodingKind kind;
    size_t dictionary_size = 0;
    Streams streams;  ///< Not yet finished, and in the order in which the row index has their positions.
  };

  static std::unique_ptr<ValueWriter> For(const DataType& type, orc::TypeKind kind, ChunkCompressor& compressor);

  ValueWriter(orc::ColumnEncodingKind kind, ChunkCompressor& compressor) : kind_(kind), compressor_(compressor) {}
  virtual ~ValueWriter() = default;

  /// `values` is flat, and has at least one row.
  virtual void Add(const Vector& values, Summary& summary) = 0;

  virtual void StartGroup();
  virtual size_t Size() const;
  virtual Encoded Finish() { return {.kind = kind_, .streams = std::move(streams_)}; }

 protected:
  template <typename Kind, typename... More>
  Kind& AddStream(orc::StreamKind kind, More... more) {
    return static_cast<Kind&>(*streams_.emplace_back(std::make_unique<Kind>(kind, compressor_, more...)));
  }

 private:
  orc::ColumnEncodingKind kind_;
  ChunkCompressor& compressor_;
  Streams streams_;
};

}  // namespace firesteel::core::orc_files
