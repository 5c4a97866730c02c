#pragma once

#include <chrono>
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
  uint64_t rows_to_come = 0;  ///< These and the later ones that share their dictionaries.
  /// `wanted` ascends, and is nullptr for all rows.
  std::function<Vector(size_t place, const Selection* wanted)> read;
  std::function<void(size_t place)> skip = [](size_t /*place*/) {};
};

inline Vector OnlyWanted(const Vector& values, const Selection* wanted) {
  return wanted != nullptr ? values.Select(*wanted) : values;
}

/// Reads rows that pass some tests. A column is decoded only once a test needs it or a row has passed them all, and
/// only for the rows that are left. A test of one column is made on its dictionary. Tests that cannot fail change
/// places, so that those come first that drop the most rows for their time. Belongs to one thread.
class FilteredRows {
 public:
  /// Both must outlive it.
  FilteredRows(std::span<const ScanTest> tests, const Settings& settings);

  /// The rows that pass.
  Batch Read(const StoredRows& stored);

 private:
  struct Step {
    /// Whether `verdicts` tells for each entry of the dictionary of `values` whether it passes. The entries are tested
    /// if they are fewer than the rows that would be.
    bool JudgeEntries(const Vector& values, const StoredRows& stored);
    Selection Matches(std::vector<Vector> operands, size_t rows, const StoredRows& stored);
    double TimeForEachDroppedRow() const;

    std::span<const size_t> places;
    RowFilter filter;
    bool may_fail;
    Vector dictionary;
    BudgetVector<uint32_t> verdicts;  ///< A bit for each entry.
    bool some_entry_fails = false;
    std::chrono::duration<double> time{};
    uint64_t dropped_rows = 0;
  };

  void Reorder();

  std::vector<Step> steps_;
  size_t batches_ = 0;
};

}  // namespace firesteel::core
