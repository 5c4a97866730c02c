#include "sources/filtered_rows.h"

#include <algorithm>
#include <limits>
#include <optional>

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

/// The rows whose entry has the verdict 1.
Selection RowsWithEntries(const BudgetVector<uint8_t>& verdicts, const Selection& indices) {
  const size_t size = indices.size();
  BudgetVector<uint8_t> flags(size);
  uint8_t* __restrict const passes = flags.data();
  const uint8_t* const of_entry = verdicts.data();
  const uint32_t* const entries = indices.data();
  for (size_t row = 0; row < size; ++row) passes[row] = of_entry[entries[row]];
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
    const Selection passing = step.Matches(std::move(operands), batch.size());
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

Selection FilteredRows::Step::Matches(std::vector<Vector> operands, size_t rows) {
  if (operands.size() == 1 && JudgeEntries(operands.front()))
    return RowsWithEntries(verdicts, operands.front().indices());
  for (Vector& operand : operands) operand = ReadyForWork(operand);
  return filter.Matches(Batch(std::move(operands), rows));
}

bool FilteredRows::Step::JudgeEntries(const Vector& values) {
  if (!values.is_dictionary()) return false;
  if (!dictionary.exists() || !dictionary.IsSameAs(values.base())) {
    dictionary = values.base();
    verdicts.clear();
    rows_to_wait = dictionary.size();
  }
  if (!verdicts.empty()) return true;
  rows_to_wait -= std::min(rows_to_wait, values.size());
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
