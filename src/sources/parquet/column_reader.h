#pragma once

#include <memory>
#include <vector>

#include "sources/file_listing.h"
#include "sources/parquet/leaf_reader.h"

namespace parquet {
class RowGroupReader;
}

namespace firesteel::core::parquet_files {

/// What the readers of one row group's columns need.
struct RowGroup {
  const ListedFile& file;
  const ParquetFile& open_file;
  ::parquet::RowGroupReader& reader;
  const ReadOptions& options;
  const Calendars& calendars;
  const Settings& settings;
  std::vector<ByteRange>& bytes_to_read;  ///< Each reader adds those of its leaves.

  /// The child of a struct that has this name, or nullptr. Throws if several have it.
  const FileColumn* FindField(const FileColumn& parent, const std::string& name) const;

  /// Throws unless the leaf can be read as `wanted`.
  ValueDecoder NewDecoder(const FileColumn& leaf, const DataType& wanted) const;
};

/// Reads one column of one row group as the wanted type, and builds its lists and structs from its leaves' levels.
/// What the file lacks is NULL.
class ColumnReader {
 public:
  ColumnReader(const RowGroup& group, const FileColumn* column, DataType wanted);

  Vector Read(size_t rows) { return Read(rows, rows, nullptr); }
  /// Those of the next rows that are `wanted`, which ascend.
  Vector ReadSome(size_t rows, const Selection& wanted) {
    return leaf_ != nullptr ? leaf_->ReadSome(rows, wanted) : Read(rows).Select(wanted);
  }
  void Skip(size_t rows);

 private:
  bool HasLeaf() const;
  void AddVariantParts(const RowGroup& group, const FileColumn& column);
  void AddFields(const RowGroup& group, const FileColumn& column, bool by_position);

  /// `slots` is how many values the rows have here, and matters only where the file lacks the column. `entries`
  /// receives the levels of the first leaf.
  Vector Read(size_t rows, size_t slots, Entries* entries);
  Vector ReadStruct(size_t rows, Entries& entries);
  Vector ReadList(size_t rows, Entries& entries);

  DataType type_;
  Levels levels_;
  std::unique_ptr<LeafReader> leaf_;
  /// A struct may have one more than its type has fields: if the file has none of those, another tells which are NULL.
  /// A VARIANT has one, for the struct that stores it.
  std::vector<ColumnReader> children_;
};

}  // namespace firesteel::core::parquet_files
