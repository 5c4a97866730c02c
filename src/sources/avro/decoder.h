#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "column/vector_builder.h"
#include "sources/avro/bytes.h"
#include "sources/avro/schema.h"

namespace firesteel::core::avro_files {

/// Decodes the rows of one block straight into columns. Use it within NamingFile.
class BlockDecoder {
 public:
  /// `record` and `bytes` must outlive it.
  BlockDecoder(const Node& record, std::string_view bytes, uint64_t rows);

  uint64_t rows_left() const { return rows_left_; }

  /// `columns` has a builder for each field of the record, or nullptr for one that is passed over.
  void ReadRows(size_t rows, std::span<VectorBuilder* const> columns);

 private:
  void ReadField(const Node& field, VectorBuilder& out);
  void Read(const Node& node, VectorBuilder& out);
  void ReadNested(const Node& node, VectorBuilder& out);
  void ReadMember(const Node& node, VectorBuilder& out);
  void Skip(const Node& node);

  /// How many more items an array or a map has before its next count. 0 at its end.
  uint64_t NextItemCount(const Node& list);
  void CheckCount(uint64_t count, uint64_t unstored_values);

  const Node& record_;
  ByteReader in_;
  uint64_t rows_left_;
  /// The block's size does not bound the number of values that take no bytes, so this does.
  uint64_t unstored_values_left_ = uint64_t{1} << 24U;
};

}  // namespace firesteel::core::avro_files
