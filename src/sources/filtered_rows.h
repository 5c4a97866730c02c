#pragma once

#include <functional>
#include <span>
#include <vector>

#include "eval/evaluator.h"

namespace firesteel::core {

/// One conjunct of a scan's filter, and the places among the scan's columns of those that it reads.
struct ScanTest {
  ScanTest(ExprPtr test, std::span<const Attribute> scanned);

  ExprPtr predicate;
  std::vector<size_t> places;
  std::vector<Attribute> columns;
};

/// Some rows of a file. Each column is either read or skipped, once.
struct StoredRows {
  size_t columns = 0;
  size_t rows = 0;
  std::function<Vector(size_t place)> read;
  std::function<void(size_t place)> skip = [](size_t /*place*/) {};
};

/// Reads rows that pass some tests. A column is decoded only once a test needs it or a row has passed them all, and
/// is looked up in its dictionary only for the rows that are left. A test of one column is made on its dictionary.
/// Belongs to one thread.
class FilteredRows {
 public:
  /// Both must outlive it.
  FilteredRows(std::span<const ScanTest> tests, const Settings& settings);

  /// The rows that pass.
  Batch Read(const StoredRows& stored);

 private:
  struct Step {
    /// Whether `verdicts` tells for each entry of the dictionary of `values` whether it passes. The entries are tested
    /// once as many rows have been, so a large dictionary at most doubles the work.
    bool JudgeEntries(const Vector& values, size_t live_rows);

    std::span<const size_t> places;
    RowFilter filter;
    Vector dictionary;
    BudgetVector<uint8_t> verdicts;
    size_t rows_to_wait = 0;
  };

  std::vector<Step> steps_;
};

}  // namespace firesteel::core
