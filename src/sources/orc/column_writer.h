#pragma once

#include <memory>
#include <orc/Type.hh>
#include <vector>

#include "column/vector.h"
#include "sources/orc/run_streams.h"
#include "sources/orc/summary.h"
#include "sources/orc/value_writer.h"

namespace firesteel::core::orc_files {

/// What one column has in a stripe. The streams are finished.
struct ColumnStripe {
  Streams index;
  Streams data;
  Message encoding;
  Message statistics;
};

/// Writes one column of a file. The row, and each part of a nested value, is a column of its own.
class ColumnWriter {
 public:
  /// `stored` and `compressor` must outlive it.
  ColumnWriter(DataType type, const orc::Type& stored, ChunkCompressor& compressor);

  /// Adds itself and its parts, in the order of their ids.
  void ListColumns(std::vector<ColumnWriter*>& columns);

  /// Also gives the parts their values.
  void Add(const Vector& column);

  // These leave the parts alone.
  void StartGroup();
  void EndGroup();
  size_t Size() const;
  ColumnStripe EndStripe();
  Message FileStatistics() const { return file_.Encode(stored_); }

 private:
  void StartStripe();
  Vector TakeOutNulls(const Vector& flat);
  void NoteNull();
  void AddParts(const Vector& values);
  std::unique_ptr<Stream> RowIndex(const Streams& data) const;

  DataType type_;
  const orc::Type& stored_;
  ChunkCompressor& compressor_;
  std::vector<ColumnWriter> parts_;
  Summary group_;
  Summary stripe_;
  Summary file_;

  // Of the stripe.
  std::unique_ptr<BitStream> presence_;
  bool needs_presence_ = false;
  std::unique_ptr<ValueWriter> values_;
  BudgetVector<Message> group_statistics_;
  size_t index_bytes_ = 0;
};

}  // namespace firesteel::core::orc_files
