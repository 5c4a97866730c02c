#pragma once

#include <optional>
#include <span>
#include <vector>

#include "eval/evaluator.h"
#include "sources/parquet/column_reader.h"

namespace firesteel::core::parquet_files {

/// One conjunct of a scan's filter, and the places among the scan's columns of those that it reads.
struct ScanTest {
  ExprPtr predicate;
  std::vector<size_t> places;
  std::vector<Attribute> columns;
};

/// Reads rows that pass some tests. A column is decoded only once a test needs it or a row has passed them all, and
/// is looked up in its dictionary only for the rows that are left. Belongs to one thread.
class FilteredRows {
 public:
  /// Both must outlive it.
  FilteredRows(std::span<const ScanTest> tests, const Settings& settings);

  /// Those of the next `rows` rows that pass.
  Batch Read(std::span<ColumnReader> readers, size_t rows);

 private:
  std::span<const ScanTest> tests_;
  std::vector<RowFilter> filters_;
};

}  // namespace firesteel::core::parquet_files
