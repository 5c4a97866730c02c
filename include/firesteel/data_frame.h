#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "firesteel/column.h"
#include "firesteel/row.h"

namespace firesteel {

class GroupedData;
class PivotedData;
struct FrameState;

struct StructField {
  std::string name;
  std::string type;  ///< Such as "decimal(10,2)".
  bool nullable = true;

  bool operator==(const StructField&) const = default;
};

/// A query. It is checked when it is made, and runs each time that an action is called. Immutable, thread-safe and
/// cheap to copy.
class DataFrame {
 public:
  /// This DataFrame's own column, even in a join with another that has the same name.
  Column operator[](const std::string& name) const;

  std::vector<StructField> schema() const;
  std::vector<std::string> columns() const;

  // Transformations

  DataFrame select(const Columns& columns) const;
  DataFrame selectExpr(const Strings& expressions) const;
  DataFrame withColumn(const std::string& name, const Column& column) const;
  DataFrame withColumnRenamed(const std::string& old_name, const std::string& new_name) const;
  DataFrame drop(const Strings& names) const;
  DataFrame drop(const Column& column) const;
  DataFrame toDF(const Strings& names) const;
  DataFrame alias(const std::string& name) const;
  DataFrame hint(const std::string& name, const std::vector<ColumnOrValue>& parameters = {}) const;

  DataFrame filter(const Column& condition) const;
  DataFrame filter(const std::string& sql) const;
  DataFrame where(const Column& condition) const { return filter(condition); }
  DataFrame where(const std::string& sql) const { return filter(sql); }

  /// `how` is inner, cross, left, right, full, semi or anti, or another of Spark's spellings.
  DataFrame join(const DataFrame& right, const Column& condition, const std::string& how = "inner") const;
  DataFrame join(const DataFrame& right, const Strings& using_columns, const std::string& how = "inner") const;
  DataFrame crossJoin(const DataFrame& right) const;

  GroupedData groupBy(const Columns& keys = {}) const;
  GroupedData rollup(const Columns& keys) const;
  GroupedData cube(const Columns& keys) const;
  DataFrame agg(const Columns& aggregates) const;

  DataFrame orderBy(const Columns& keys) const;
  DataFrame limit(int rows) const;
  DataFrame offset(int rows) const;
  DataFrame distinct() const { return dropDuplicates(); }
  DataFrame dropDuplicates(const Strings& names = {}) const;

  /// Spark's union(), which is a reserved word in C++. It goes by position and keeps duplicates.
  DataFrame unionAll(const DataFrame& other) const;
  DataFrame unionByName(const DataFrame& other, bool allow_missing_columns = false) const;
  DataFrame intersect(const DataFrame& other) const;
  DataFrame intersectAll(const DataFrame& other) const;
  DataFrame except(const DataFrame& other) const;
  DataFrame exceptAll(const DataFrame& other) const;

  /// By the hash of `keys`, or in turn if there are none.
  DataFrame repartition(int partitions, const Columns& keys = {}) const;
  DataFrame repartition(const Columns& keys) const;
  DataFrame repartitionByRange(int partitions, const Columns& keys) const;
  DataFrame coalesce(int partitions) const;
  DataFrame sortWithinPartitions(const Columns& keys) const;

  DataFrame sample(double fraction, std::optional<int64_t> seed = {}, bool with_replacement = false) const;
  std::vector<DataFrame> randomSplit(const std::vector<double>& weights, std::optional<int64_t> seed = {}) const;

  /// With no `values`, all columns but the ids.
  DataFrame unpivot(const Columns& ids, const Columns& values, const std::string& variable_name,
                    const std::string& value_name) const;
  /// These run the query at once. The values of the index, or of the first column, name the new columns.
  DataFrame transpose() const;
  DataFrame transpose(const std::string& index) const;

  /// In these four, no `columns` means all.
  DataFrame fillna(const Value& value, const Strings& columns = {}) const;
  DataFrame dropna(const Strings& columns = {}, std::optional<int> min_present = {}) const;
  DataFrame replace(const Value& from, const Value& to, const Strings& columns = {}) const;
  DataFrame describe(const Strings& columns = {}) const;

  DataFrame summary(const Strings& statistics = {}) const;
  DataFrame crosstab(const std::string& rows, const std::string& columns) const;

  void createTempView(const std::string& name) const;
  void createOrReplaceTempView(const std::string& name) const;

  /// Keeps the rows when they are next computed, for every query that contains this one. `level` is a name of Spark's,
  /// such as MEMORY_ONLY or DISK_ONLY.
  DataFrame persist(const std::string& level = "MEMORY_AND_DISK") const;
  DataFrame cache() const { return persist(); }
  DataFrame unpersist() const;

  // Actions

  int64_t count() const;
  std::vector<Row> collect() const;
  std::vector<Row> head(int rows) const { return limit(rows).collect(); }
  std::vector<Row> tail(int rows) const;
  /// Nothing if there are no rows.
  std::optional<Row> first() const;
  double cov(const std::string& first, const std::string& second) const;
  double corr(const std::string& first, const std::string& second) const;

  /// Cells are cut to `truncate` characters, unless it is 0.
  std::string showString(size_t rows = 20, size_t truncate = 20, bool vertical = false) const;
  std::string schemaString() const;
  /// `mode` is simple, extended, or analyze, which runs the query and adds what each operator did.
  std::string explainString(const std::string& mode = "simple") const;

  /// These write the texts above to standard output.
  void show(size_t rows = 20, size_t truncate = 20, bool vertical = false) const;
  void printSchema() const;
  void explain(const std::string& mode = "simple") const;

 private:
  friend struct Internals;
  explicit DataFrame(std::shared_ptr<const FrameState> state) : state_(std::move(state)) {}

  std::shared_ptr<const FrameState> state_;
};

/// What groupBy(), rollup() and cube() give.
class GroupedData {
 public:
  /// Gives the keys, then the aggregates.
  DataFrame agg(const Columns& aggregates) const;
  /// Gives the keys, then a column named "count".
  DataFrame count() const;
  /// With no `values`, agg() runs the query once to find them.
  PivotedData pivot(const ColumnOrName& column, const std::vector<ColumnOrValue>& values = {}) const;

 private:
  friend class DataFrame;
  using GroupingSets = std::optional<std::vector<std::vector<size_t>>>;

  GroupedData(DataFrame input, Columns keys, GroupingSets sets)
      : input_(std::move(input)), keys_(std::move(keys)), sets_(std::move(sets)) {}

  DataFrame input_;
  Columns keys_;
  GroupingSets sets_;
};

/// What pivot() gives.
class PivotedData {
 public:
  /// Gives the keys, then a column for each value and aggregate.
  DataFrame agg(const Columns& aggregates) const;

 private:
  friend class GroupedData;
  PivotedData(DataFrame input, Columns keys, Column column, std::vector<ColumnOrValue> values)
      : input_(std::move(input)), keys_(std::move(keys)), column_(std::move(column)), values_(std::move(values)) {}

  DataFrame input_;
  Columns keys_;
  Column column_;
  std::vector<ColumnOrValue> values_;
};

}  // namespace firesteel
