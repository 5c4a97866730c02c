#pragma once

#include <parquet/column_page.h>

#include <memory>
#include <span>
#include <vector>

#include "sources/parquet/leaf_reader.h"
#include "sources/parquet/value_encoder.h"

namespace arrow::util {
class Codec;
}
namespace parquet {
class ColumnChunkMetaDataBuilder;
class PageWriter;
}  // namespace parquet

namespace firesteel::core::parquet_files {

/// Makes the pages of one leaf of one row group, and holds them until the group is complete.
class ChunkWriter {
 public:
  /// All three must outlive it. `codec` is nullptr for no compression.
  ChunkWriter(const ::parquet::ColumnDescriptor& leaf, const WriteOptions& options, arrow::util::Codec* codec)
      : leaf_(leaf), options_(options), codec_(codec) {}

  /// What Shred found for this leaf.
  void Add(const Entries& entries, const Vector& values);

  /// Roughly, in the file.
  size_t Size() const { return compressed_bytes_ + (values_ != nullptr ? values_->PageSize() : 0); }

  /// Gives the bytes before compression. Requires that something was added.
  int64_t WriteTo(::parquet::PageWriter& writer, ::parquet::ColumnChunkMetaDataBuilder& metadata) &&;

 private:
  using LevelSpan = std::span<const int16_t>;

  size_t MostDictionaryBytes() const;
  void AddRows(LevelSpan definitions, LevelSpan repetitions, const Vector& stored);
  void EndPage();
  std::shared_ptr<arrow::Buffer> Compress(const PageBytes& page) const;

  const ::parquet::ColumnDescriptor& leaf_;
  const WriteOptions& options_;
  arrow::util::Codec* codec_;
  std::unique_ptr<ValueEncoder> values_;

  // Of the page at hand.
  BudgetVector<uint16_t> definitions_;
  BudgetVector<uint16_t> repetitions_;
  size_t value_count_ = 0;

  std::vector<::parquet::DataPageV1> pages_;
  size_t compressed_bytes_ = 0;
  int64_t rows_ = 0;
  int64_t nulls_ = 0;
};

}  // namespace firesteel::core::parquet_files
