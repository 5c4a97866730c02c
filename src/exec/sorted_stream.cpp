#include "exec/sorted_stream.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "base/threads.h"
#include "column/compare.h"
#include "column/vector_builder.h"
#include "exec/morsel_tasks.h"
#include "exec/partitions.h"
#include "exec/slices.h"
#include "exec/spill/placers.h"

namespace firesteel::core {
namespace {

constexpr size_t kMostMorselRows = 16'384;

/// Even a tiny group can take long, as in Python, so a few groups are still shared among all threads.
constexpr size_t kMorselsPerThread = 8;

/// Keeps a constant constant and a narrow decimal narrow.
Vector JoinParts(const DataType& type, bool is_constant, std::vector<Vector> parts, size_t rows) {
  if (is_constant) return parts.front().Repeat(0, rows);
  if (std::ranges::any_of(parts, [](const Vector& part) { return part.encoding() != Encoding::kNarrow; })) {
    return Concatenate(type, parts);
  }
  for (Vector& part : parts) part = Vector(part.base());
  return Vector::Narrow(type, Concatenate(TypeId::kLong, parts));
}

std::vector<bool> ConstantColumns(const Plan& plan) {
  std::vector<bool> constant(plan.output().size(), false);
  if (const auto* project = plan.As<Project>()) {
    for (size_t index = 0; index < constant.size(); ++index) constant[index] = project->columns[index].expr->foldable();
  }
  return constant;
}

/// What the morsels of one sort share.
class Sorter {
 public:
  Sorter(SortRequest request, std::vector<bool> constant_columns, const QueryContext& context)
      : request_(std::move(request)), constant_columns_(std::move(constant_columns)), context_(context) {}

  /// `rows` are not empty.
  SortedRows Sort(HeldRows rows, size_t threads) const {
    const Schema schema = rows.schema();
    const size_t count = rows.size().rows;
    CheckSortableRows(count);
    // Each part is freed as soon as its column is whole.
    std::vector<std::vector<Vector>> parts(schema.size());
    for (const Batch& batch : HeldRows(std::move(rows)).ReadAll()) {
      for (size_t index = 0; index < parts.size(); ++index) parts[index].push_back(batch.column(index));
    }
    SortedRows sorted{.columns = std::vector<Vector>(schema.size())};
    ParallelFor(threads, parts.size(), [&](size_t index) {
      context_.ThrowIfCancelled();
      sorted.columns[index] = JoinParts(schema[index].type, constant_columns_[index], std::move(parts[index]), count);
    });
    sorted.order = request_.keys.Sort(sorted.columns, count, threads, context_);
    return sorted;
  }

  /// Cuts the order into runs, which only point into the sorted columns: the threads that read them do the gathering.
  std::vector<Batch> CutIntoRuns(const SortedRows& sorted) const {
    const size_t rows = sorted.order.size();
    const size_t morsels = request_.group_keys ? kMorselsPerThread * context_.threads() : 1;
    const size_t least_rows = std::clamp<size_t>(rows / morsels, 1, kMostMorselRows);
    const Batch all({sorted.columns.data(), sorted.columns.data() + request_.column_count}, rows);
    std::vector<Batch> runs;
    for (size_t first = 0; first < rows; first += runs.back().size()) {
      size_t end = std::min(first + least_rows, rows);
      if (request_.group_keys) end = EndOfGroup(sorted, end - 1);
      runs.push_back(all.Select(sorted.order.Slice(first, end - first)));
    }
    return runs;
  }

  /// Pieces of `rows`, one after another in the order of the keys, that fit in memory unless one group does not.
  std::vector<HeldRows> CutIntoRanges(HeldRows rows) const {
    const uint32_t count = Room(context_).PieceCount(rows.size());
    const size_t key_count = request_.group_keys.value_or(request_.keys.indices.size());
    if (count == 1 || request_.group_keys == 0) return {std::move(rows)};
    const Placer placer = PlaceByRange(rows, std::span(request_.keys.indices).first(key_count),
                                       std::span(request_.keys.directions).first(key_count), count,
                                       request_.group_keys ? Ties::kTogether : Ties::kInOrder, context_);
    const size_t column_count = rows.schema().size();
    return Shuffle(std::move(rows), column_count, placer, context_).Partitions();
  }

  Flow Emit(const Batch& run, const BatchCallback& emit) const {
    return request_.group_keys ? emit(run) : EmitSlices(run, emit);
  }

 private:
  /// The place after the last row that ties with the one at `place`.
  size_t EndOfGroup(const SortedRows& sorted, size_t place) const {
    const auto keys = std::span(request_.keys.indices).first(request_.group_keys.value_or(0));
    const auto ties = [&](uint32_t row) {
      return std::ranges::all_of(keys, [&](size_t key) {
        return CompareRows(sorted.columns[key], row, sorted.columns[key], sorted.order[place]) == 0;
      });
    };
    return std::partition_point(sorted.order.begin() + place, sorted.order.end(), ties) - sorted.order.begin();
  }

  SortRequest request_;
  std::vector<bool> constant_columns_;
  const QueryContext& context_;
};

using SorterPtr = std::shared_ptr<const Sorter>;

void AddRuns(const SorterPtr& sorter, const SortedRows& sorted, uint32_t partition, std::vector<MorselTask>& tasks) {
  for (Batch& run : sorter->CutIntoRuns(sorted)) {
    tasks.push_back({.partition = partition,
                     .read = [sorter, run = std::move(run)](const BatchCallback& emit) { sorter->Emit(run, emit); }});
  }
}

std::vector<MorselTask> SortNow(const SorterPtr& sorter, std::vector<HeldRows> partitions, size_t threads) {
  const size_t threads_each = std::max<size_t>(1, threads / std::max<size_t>(1, partitions.size()));
  std::vector<std::vector<MorselTask>> by_partition(partitions.size());
  ParallelFor(threads, partitions.size(), [&](size_t index) {
    const uint32_t partition = partitions[index].PartitionOf(0);
    AddRuns(sorter, sorter->Sort(std::move(partitions[index]), threads_each), partition, by_partition[index]);
  });
  std::vector<MorselTask> tasks;
  for (std::vector<MorselTask>& more : by_partition) std::ranges::move(more, std::back_inserter(tasks));
  return tasks;
}

std::vector<MorselTask> SortWhenRead(const SorterPtr& sorter, std::vector<HeldRows> partitions) {
  std::vector<MorselTask> tasks;
  for (HeldRows& rows : partitions) {
    const uint32_t partition = rows.PartitionOf(0);
    for (HeldRows& range : sorter->CutIntoRanges(std::move(rows))) {
      const auto read = [sorter, range = std::move(range)](const BatchCallback& emit) {
        for (const Batch& run : sorter->CutIntoRuns(sorter->Sort(range, 1))) {
          if (sorter->Emit(run, emit) == Flow::kEnough) return;
        }
      };
      tasks.push_back({.partition = partition, .read = read});
    }
  }
  return tasks;
}

}  // namespace

Stream StreamSorted(const PlanPtr& input, const SortRequest& request, Executor& executor) {
  Stream stream = executor.Start(input);
  const uint32_t count = request.within_partitions ? PartitionCount(stream) : 1;
  HeldRows rows = HoldRows(std::move(stream), SchemaOf(input->output()), executor);
  if (!request.within_partitions) rows.MoveToOnePartition();

  const auto sorter = std::make_shared<const Sorter>(request, ConstantColumns(*input), executor.context());
  if (!rows.in_memory()) return StreamOfTasks(SortWhenRead(sorter, std::move(rows).Partitions()), count);
  return StreamOfTasks(SortNow(sorter, std::move(rows).Partitions(), executor.context().threads()), count);
}

Stream StreamOf(const SortedRows& sorted, const SortRequest& request, const QueryContext& context) {
  std::vector<MorselTask> tasks;
  AddRuns(std::make_shared<const Sorter>(request, std::vector<bool>(), context), sorted, 0, tasks);
  return StreamOfTasks(std::move(tasks));
}

}  // namespace firesteel::core
