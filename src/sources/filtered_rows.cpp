#include "sources/filtered_rows.h"

#include <optional>

#include "optimizer/expr_properties.h"

namespace firesteel::core {
namespace {

/// The columns of some rows, read on demand.
class LazyBatch {
 public:
  explicit LazyBatch(const StoredRows& stored) : stored_(stored), columns_(stored.columns) {}

  size_t size() const { return live_.has_value() ? live_->size() : stored_.rows; }

  const Vector& column(size_t place) {
    Vector& values = columns_[place];
    if (values.exists()) return values;
    values = stored_.read(place);
    // Work on a string is worth doing once for each entry of its dictionary. Work on a number is quicker done flat.
    const bool flattens = values.is_dictionary() && values.type().physical() != PhysicalType::kString;
    if (live_.has_value()) values = values.Select(*live_);
    if (flattens) values = values.Flatten();
    return values;
  }

  void Keep(const Selection& rows) {
    if (rows.size() == size()) return;
    live_ = live_.has_value() ? live_->Select(rows) : rows;
    for (Vector& values : columns_) {
      if (values.exists()) values = values.Select(rows);
    }
  }

  Batch Finish() && {
    for (size_t place = 0; place < columns_.size(); ++place) {
      if (size() > 0) column(place);
      if (!columns_[place].exists()) stored_.skip(place);
    }
    return size() > 0 ? Batch(std::move(columns_), size()) : Batch();
  }

 private:
  const StoredRows& stored_;
  std::vector<Vector> columns_;  ///< Of the live rows.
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

FilteredRows::FilteredRows(std::span<const ScanTest> tests, const Settings& settings) : tests_(tests) {
  for (const ScanTest& test : tests) filters_.emplace_back(test.predicate, test.columns, settings);
}

Batch FilteredRows::Read(const StoredRows& stored) {
  LazyBatch batch(stored);
  for (size_t test = 0; test < tests_.size() && batch.size() > 0; ++test) {
    std::vector<Vector> operands;
    for (const size_t place : tests_[test].places) operands.push_back(batch.column(place));
    batch.Keep(filters_[test].Matches(Batch(std::move(operands), batch.size())));
  }
  return std::move(batch).Finish();
}

}  // namespace firesteel::core
