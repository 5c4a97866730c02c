#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/csv/options.h"
#include "sources/text_file.h"

namespace firesteel::core::csv {

/// What the first few records tell about a file.
struct FileHead {
  CsvDialect dialect;         ///< With the file's own separator.
  uint64_t first_record = 0;  ///< The offset of the header, or else of the data.
  uint64_t data_begin = 0;
  size_t field_count = 0;          ///< Of the first record.
  std::vector<std::string> names;  ///< Its fields, without those of empty columns at the end.
  double bytes_per_record = 1;
};

/// Finds the separator and the header, below any byte-order mark, title and blank rows. `columns` are the names in the
/// schema, if it is known. Throws where the file could be read in two ways.
FileHead ReadFileHead(const TextFile& file, const ReadOptions& options, std::span<const std::string> columns,
                      const QueryContext& context);

/// Spark's column names: a field's number stands in for a missing name, and tells equal names apart.
std::vector<std::string> ColumnNames(const FileHead& head, const ReadOptions& options);

/// Which field of a record holds each column.
struct FieldMap {
  std::vector<size_t> fields;
  size_t width = 0;  ///< The fields that a record must have.
};

FieldMap MapFields(const TextFile& file, const FileHead& head, const ReadOptions& options,
                   std::span<const std::string> columns);

}  // namespace firesteel::core::csv
