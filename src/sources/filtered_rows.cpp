#include "sources/filtered_rows.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "column/bit_lookup.h"
#include "optimizer/expr_properties.h"

namespace firesteel::core {
namespace {

/// Work on a string is worth doing once for each entry of its dictionary. Work on a number is quicker done flat.
Vector ReadyForWork(const Vector& values) {
  return values.is_dictionary() && values.type().physical() != PhysicalType::kString ? values.Flatten() : values;
}

/// The columns of some rows, read on demand.
class LazyBatch {
 public:
  explicit LazyBatch(const StoredRows& stored) : stored_(stored), columns_(stored.columns) {}

  size_t size() const { return live_.has_value() ? live_->size() : stored_.rows; }

  /// Of the live rows.
  const Vector& column(size_t place) {
    if (!columns_[place].exists()) columns_[place] = stored_.read(place, live_.has_value() ? &*live_ : nullptr);
    return columns_[place];
  }

  void Keep(const Selection& rows) {
    if (rows.size() == size()) return;
    live_ = live_.has_value() ? live_->Select(rows) : rows;
    for (Vector& values : columns_) {
      if (values.exists() && rows.size() > 0) values = values.Select(rows);
    }
  }

  Batch Finish() && {
    for (size_t place = 0; place < columns_.size(); ++place) {
      if (size() > 0) columns_[place] = ReadyForWork(column(place));
      if (!columns_[place].exists()) stored_.skip(place);
    }
    return size() > 0 ? Batch(std::move(columns_), size()) : Batch();
  }

 private:
  const StoredRows& stored_;
  std::vector<Vector> columns_;
  std::optional<Selection> live_;
};

}  // namespace

ScanTest::ScanTest(ExprPtr test, std::span<const Attribute> scanned) : predicate(std::move(test)) {
  const ColumnSet read = ColumnsOf(*predicate);
  for (size_t place = 0; place < scanned.size(); ++place) {
    if (!read.contains(scanned[place].id)) continue;
    places.push_back(place);
    columns.push_back(scanned[place]);
  }
}

FilteredRows::FilteredRows(std::span<const ScanTest> tests, const Settings& settings) {
  for (const ScanTest& test : tests) {
    steps_.push_back({test.places, RowFilter(test.predicate, test.columns, settings), MayFail(*test.predicate)});
  }
}

Batch FilteredRows::Read(const StoredRows& stored) {
  constexpr size_t kBatchesInTrial = 8;
  if (++batches_ % kBatchesInTrial == 0) Reorder();
  LazyBatch batch(stored);
  for (Step& step : steps_) {
    if (batch.size() == 0) break;
    std::vector<Vector> operands;
    for (const size_t place : step.places) operands.push_back(batch.column(place));
    const auto start = std::chrono::steady_clock::now();
    const Selection passing = step.Matches(std::move(operands), batch.size(), stored);
    step.time += std::chrono::steady_clock::now() - start;
    step.dropped_rows += batch.size() - passing.size();
    batch.Keep(passing);
  }
  return std::move(batch).Finish();
}

void FilteredRows::Reorder() {
  for (auto first = steps_.begin(); first != steps_.end();) {
    const auto last = std::ranges::find_if(first, steps_.end(), &Step::may_fail);
    std::ranges::sort(first, last, {}, &Step::TimeForEachDroppedRow);
    first = last == steps_.end() ? last : last + 1;
  }
}

double FilteredRows::Step::TimeForEachDroppedRow() const {
  return dropped_rows > 0 ? time.count() / static_cast<double>(dropped_rows) : std::numeric_limits<double>::infinity();
}

Selection FilteredRows::Step::Matches(std::vector<Vector> operands, size_t rows, const StoredRows& stored) {
  if (operands.size() == 1 && JudgeEntries(operands.front(), stored)) {
    return RowsWithBitSet(verdicts, operands.front().indices());
  }
  for (Vector& operand : operands) operand = ReadyForWork(operand);
  return filter.Matches(Batch(std::move(operands), rows));
}

bool FilteredRows::Step::JudgeEntries(const Vector& values, const StoredRows& stored) {
  constexpr size_t kRowsForEachEntry = 2;
  constexpr size_t kWordBits = 32;
  if (!values.is_dictionary()) return false;
  if (!dictionary.exists() || !dictionary.IsSameAs(values.base())) {
    dictionary = values.base();
    verdicts.clear();
    some_entry_fails = false;
  }
  if (!verdicts.empty()) return true;
  const uint64_t rows_to_test = values.size() * stored.rows_to_come / stored.rows;
  if (some_entry_fails || dictionary.size() * kRowsForEachEntry > rows_to_test) return false;
  try {
    const Selection passing = filter.Matches(Batch({dictionary}, dictionary.size()));
    verdicts.assign((dictionary.size() / kWordBits) + 1, 0);
    for (const uint32_t entry : passing) verdicts[entry / kWordBits] |= 1U << (entry % kWordBits);
  } catch (const QueryError&) {
    some_entry_fails = true;  // Only the rows can tell whether that entry is used.
  }
  return !verdicts.empty();
}

}  // namespace firesteel::core
