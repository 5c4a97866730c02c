#include "sources/parquet/filtered_rows.h"

namespace firesteel::core::parquet_files {
namespace {

/// The columns of some rows, read on demand.
class LazyBatch {
 public:
  LazyBatch(std::span<ColumnReader> readers, size_t rows) : readers_(readers), columns_(readers.size()), rows_(rows) {}

  size_t size() const { return live_.has_value() ? live_->size() : rows_; }

  const Vector& column(size_t place) {
    Vector& values = columns_[place];
    if (values.exists()) return values;
    values = readers_[place].Read(rows_);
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
      if (!columns_[place].exists()) readers_[place].Skip(rows_);
    }
    return size() > 0 ? Batch(std::move(columns_), size()) : Batch();
  }

 private:
  std::span<ColumnReader> readers_;
  std::vector<Vector> columns_;  ///< Of the live rows.
  size_t rows_;
  std::optional<Selection> live_;
};

}  // namespace

FilteredRows::FilteredRows(std::span<const ScanTest> tests, const Settings& settings) : tests_(tests) {
  for (const ScanTest& test : tests) filters_.emplace_back(test.predicate, test.columns, settings);
}

Batch FilteredRows::Read(std::span<ColumnReader> readers, size_t rows) {
  LazyBatch batch(readers, rows);
  for (size_t test = 0; test < tests_.size() && batch.size() > 0; ++test) {
    std::vector<Vector> operands;
    for (const size_t place : tests_[test].places) operands.push_back(batch.column(place));
    batch.Keep(filters_[test].Matches(Batch(std::move(operands), batch.size())));
  }
  return std::move(batch).Finish();
}

}  // namespace firesteel::core::parquet_files
