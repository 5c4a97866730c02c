#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "firesteel/rdd.h"
#include "firesteel/shared_variables.h"
#include "firesteel/spark_session.h"

namespace firesteel {

/// Call this first in main(). If the program was started as an executor, it runs tasks and never returns.
void serveIfExecutor();

/// About the task that is running on this thread. These throw on the driver.
struct TaskContext {
  static int64_t stageId();
  static int partitionId();
  /// 0 the first time.
  static int attemptNumber();
};

/// Makes RDDs, accumulators and broadcasts, with the settings of a session. Thread-safe. Copies share one context,
/// which lasts while they or its RDDs do.
class SparkContext {
 public:
  explicit SparkContext(const SparkSession& spark = SparkSession::builder().getOrCreate());

  /// The setting spark.default.parallelism, or else the number of threads.
  int defaultParallelism() const;

  // Sources

  template <typename T>
  Rdd<T> parallelize(const std::vector<T>& elements, std::optional<int> slices = {}) const {
    return Rdd<T>(
        fromDriver(elements.size(), slices, [&](size_t index, Writer& out) { encode<T>(out, elements[index]); }));
  }

  /// Up to but not including `end`.
  using RangeRdd = Rdd<int64_t, detail::Bound<detail::Range, int64_t, int64_t, uint64_t, int>>;
  RangeRdd range(int64_t start, int64_t end, int64_t step = 1, std::optional<int> slices = {}) const;

  /// The lines of files, folders or globs, separated by commas. They are listed at once.
  Rdd<std::string, detail::Lines> textFile(const std::string& paths, std::optional<int> min_partitions = {}) const;

  /// The URI and the content of each file.
  Rdd<std::pair<std::string, std::string>, detail::WholeFiles> wholeTextFiles(
      const std::string& paths, std::optional<int> min_partitions = {}) const;

  /// Each number or string in T takes the next column, which must convert to it without loss.
  template <typename T>
  Rdd<T, detail::Rows<T>> fromDataFrame(const DataFrame& frame) const {
    return Rdd<T, detail::Rows<T>>(fromFrame(frame, detail::columnTypesOf<T>()));
  }

  // Shared variables

  template <Owning T>
  Broadcast<T> broadcast(T value) const {
    Broadcast<T> shared;
    shared.context_ = state_;
    shared.value_ = std::make_shared<T>(std::move(value));
    shared.id_ = addBroadcast(shared.value_, detail::toBytes(*shared.value_));
    return shared;
  }

  template <Owning T, typename Param = SumParam<T>>
  Accumulator<T, Param> accumulator(T initial = Param::zero()) const {
    using Total = typename Accumulator<T, Param>::Total;
    Accumulator<T, Param> shared;
    shared.total_ = std::make_shared<Total>();
    shared.total_->value = std::move(initial);
    shared.id_ = addAccumulator(shared.total_, [](void* held, std::string_view update) {
      Total& total = *static_cast<Total*>(held);
      const std::scoped_lock lock(total.mutex);
      Param::addInPlace(total.value, detail::fromBytes<T>(update));
    });
    return shared;
  }

  // Jobs

  void setCheckpointDir(const std::string& folder) const;

  /// For the jobs that this thread starts from now on.
  void setJobGroup(const std::string& group, const std::string& description = "") const;

  /// Their actions throw OPERATION_CANCELED.
  void cancelJobGroup(const std::string& group) const;
  void cancelAllJobs() const;

  /// What all jobs so far have written to shuffles.
  uint64_t shuffledBytes() const;

 private:
  using Merge = void (*)(void* total, std::string_view update);

  detail::Lineage fromDriver(size_t size, std::optional<int> slices, detail::Callback<size_t, Writer&> write) const;
  detail::Lineage fromFrame(const DataFrame& frame, const std::vector<detail::ColumnType>& types) const;
  detail::BroadcastId addBroadcast(std::shared_ptr<const void> value, std::string_view bytes) const;
  int64_t addAccumulator(std::weak_ptr<void> total, Merge merge) const;

  std::shared_ptr<detail::ContextState> state_;
};

}  // namespace firesteel
