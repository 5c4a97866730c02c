#pragma once

#include <string>
#include <vector>

#include "column/data_type.h"
#include "sources/parquet/options.h"

namespace parquet {
class FileMetaData;
}

namespace firesteel::core::parquet_files {

/// Where the values of a column lie among the levels of any leaf below it. An entry is a value of this column if its
/// repetition level is at most `repetition` and its definition level at least `exists`.
struct Levels {
  int16_t repetition = 0;
  int16_t exists = 0;
  int16_t not_null = 0;
};

/// A column or a part of one, in Spark's terms. A list has one child, and so has a map: the struct of its entries.
struct FileColumn {
  std::string name;
  DataType type;
  std::string unreadable;  ///< The Parquet type of a leaf for which Spark has none.
  Levels levels;
  int leaf = -1;  ///< Its number among the leaves, if it is one.
  std::vector<FileColumn> children;

  /// The struct of its children, which is what a VARIANT is stored as.
  DataType TypeOfChildren() const;
};

/// The struct of all columns. It understands the layouts of lists and maps that older writers used.
FileColumn DescribeColumns(const ::parquet::FileMetaData& footer, const ReadOptions& options);

/// Throws if this is or holds a leaf that Spark cannot read.
void CheckReadable(const FileColumn& column, const std::string& path);

/// The schema that Spark noted in the footer, else the one that the columns have. Everything is nullable.
Schema SchemaOfFile(const ::parquet::FileMetaData& footer, const ReadOptions& options, const std::string& path);

Calendars CalendarsOf(const ::parquet::FileMetaData& footer, const ReadOptions& options);

}  // namespace firesteel::core::parquet_files
