#include "sources/filtered_rows.h"

#include <algorithm>
#include <limits>
#include <optional>

#include "optimizer/expr_properties.h"

namespace firesteel::core {
namespace {

/// The columns of some rows, read on demand.
class LazyBatch {
 public:
  explicit LazyBatch(const StoredRows& stored) : stored_(stored), columns_(stored.columns) {}

  size_t size() const { return live_.has_value() ? live_->size() : stored_.rows; }

  /// Of all rows, as the file has it.
  const Vector& stored(size_t place) {
    if (!columns_[place].exists()) columns_[place] = stored_.read(place);
    return columns_[place];
  }

  const std::optional<Selection>& live() const { return live_; }

  /// Of the live rows.
  Vector column(size_t place) {
    const Vector& all = stored(place);
    const Vector values = live_.has_value() ? all.Select(*live_) : all;
    // Work on a string is worth doing once for each entry of its dictionary. Work on a number is quicker done flat.
    return all.is_dictionary() && all.type().physical() != PhysicalType::kString ? values.Flatten() : values;
  }

  void Keep(const Selection& rows) {
    if (rows.size() != size()) live_ = live_.has_value() ? live_->Select(rows) : rows;
  }

  Batch Finish() && {
    for (size_t place = 0; place < columns_.size(); ++place) {
      if (size() > 0) columns_[place] = column(place);
      if (!columns_[place].exists()) stored_.skip(place);
    }
    return size() > 0 ? Batch(std::move(columns_), size()) : Batch();
  }

 private:
  const StoredRows& stored_;
  std::vector<Vector> columns_;  ///< Of all rows.
  std::optional<Selection> live_;
};

/// The positions among the live rows of those whose entry has the verdict 1.
Selection RowsWithEntries(const BudgetVector<uint8_t>& verdicts, const Selection& indices,
                          const std::optional<Selection>& live) {
  const size_t size = live.has_value() ? live->size() : indices.size();
  BudgetVector<uint8_t> flags(size);
  uint8_t* __restrict const passes = flags.data();
  const uint8_t* const of_entry = verdicts.data();
  const uint32_t* const entries = indices.data();
  if (live.has_value()) {
    const uint32_t* const rows = live->data();
    for (size_t row = 0; row < size; ++row) passes[row] = of_entry[entries[rows[row]]];
  } else {
    for (size_t row = 0; row < size; ++row) passes[row] = of_entry[entries[row]];
  }
  return Selection::OfFlags(passes, size);
}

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
  for (const ScanTest& test : tests) steps_.push_back({test.places, RowFilter(test.predicate, test.columns, settings)});
}

Batch FilteredRows::Read(const StoredRows& stored) {
  LazyBatch batch(stored);
  for (Step& step : steps_) {
    if (batch.size() == 0) break;
    if (step.places.size() == 1 && step.JudgeEntries(batch.stored(step.places.front()), batch.size())) {
      batch.Keep(RowsWithEntries(step.verdicts, batch.stored(step.places.front()).indices(), batch.live()));
      continue;
    }
    std::vector<Vector> operands;
    for (const size_t place : step.places) operands.push_back(batch.column(place));
    batch.Keep(step.filter.Matches(Batch(std::move(operands), batch.size())));
  }
  return std::move(batch).Finish();
}

bool FilteredRows::Step::JudgeEntries(const Vector& values, size_t live_rows) {
  if (!values.is_dictionary()) return false;
  if (!dictionary.exists() || !dictionary.IsSameAs(values.base())) {
    dictionary = values.base();
    verdicts.clear();
    rows_to_wait = dictionary.size();
  }
  if (!verdicts.empty()) return true;
  rows_to_wait -= std::min(rows_to_wait, live_rows);
  if (rows_to_wait > 0) return false;
  try {
    const Selection passing = filter.Matches(Batch({dictionary}, dictionary.size()));
    verdicts.assign(dictionary.size(), 0);
    for (const uint32_t entry : passing) verdicts[entry] = 1;
  } catch (const QueryError&) {
    rows_to_wait = std::numeric_limits<size_t>::max();  // Only the rows can tell whether that entry is used.
  }
  return !verdicts.empty();
}

}  // namespace firesteel::core
