#include "exec/sorted_stream.h"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>

#include "base/threads.h"
#include "column/compare.h"
#include "exec/partitions.h"
#include "exec/slices.h"
#include "exec/spill/key_ranges.h"
#include "exec/whole_columns.h"

namespace firesteel::core {
namespace {

using Tasks = std::vector<MorselTask>;

constexpr size_t kMostMorselRows = 16'384;

/// Even a tiny group can take long, as in Python, so a few groups are still shared among all threads.
constexpr size_t kMorselsPerThread = 8;

/// A longer group is worth cutting into slices, for the cache's sake as well as for other threads.
constexpr size_t kMostWholeGroupRows = size_t{1} << 18U;
constexpr size_t kMostWholeGroupRowsIfForced = 3;

/// Whole columns, and an order of their rows.
struct SortedRows {
  std::vector<Vector> columns;
  Selection order;
};

std::vector<bool> ConstantColumns(const Plan& plan) {
  std::vector<bool> constant(plan.output().size(), false);
  if (const auto* project = plan.As<Project>()) {
    for (size_t index = 0; index < constant.size(); ++index) constant[index] = project->columns[index].expr->foldable();
  }
  return constant;
}

/// The tasks of `count` parts, in order. The threads are divided among the parts.
Tasks GatherTasks(size_t count, size_t threads, const std::function<Tasks(size_t part, size_t threads)>& tasks_of) {
  std::vector<Tasks> by_part(count);
  ParallelFor(threads, count, [&](size_t part) { by_part[part] = tasks_of(part, (threads + count - 1) / count); });
  Tasks tasks;
  for (Tasks& more : by_part) std::ranges::move(more, std::back_inserter(tasks));
  return tasks;
}

/// What the morsels of one sort share.
class Sorter : public std::enable_shared_from_this<Sorter> {
 public:
  Sorter(SortRequest request, std::vector<bool> constant_columns, const QueryContext& context)
      : request_(std::move(request)),
        constant_columns_(std::move(constant_columns)),
        most_whole_group_rows_(Room(context).always_spills() ? kMostWholeGroupRowsIfForced : kMostWholeGroupRows),
        context_(context) {}

  Stream Start(HeldRows rows, uint32_t partition_count) const {
    // Each partition on disk is divided with all the memory that there is for that, so they take turns.
    const bool in_memory = rows.in_memory();
    std::vector<HeldRows> partitions = std::move(rows).Partitions();
    const auto tasks_of = [&](size_t index, size_t threads) {
      const uint32_t partition = partitions[index].PartitionOf(0);
      Tasks tasks = in_memory ? SortNow(std::move(partitions[index]), request_.limit, threads)
                              : SortWhenRead(std::move(partitions[index]));
      for (MorselTask& task : tasks) task.partition = partition;
      return tasks;
    };
    return StreamOfTasks(GatherTasks(partitions.size(), in_memory ? context_.threads() : 1, tasks_of), partition_count);
  }

 private:
  struct Run {
    Batch rows;
    bool is_long_group = false;
  };

  /// `rows` are not empty.
  SortedRows Sort(HeldRows rows, size_t threads) const {
    const Schema schema = rows.schema();
    const size_t count = rows.size().rows;
    CheckSortableRows(count);
    std::vector<std::vector<Vector>> parts(schema.size());
    for (const Batch& batch : HeldRows(std::move(rows)).ReadAll()) {
      for (size_t index = 0; index < parts.size(); ++index) parts[index].push_back(batch.column(index));
    }
    SortedRows sorted;
    for (size_t index = 0; index < parts.size(); ++index) {
      sorted.columns.push_back(constant_columns_[index]
                                   ? std::exchange(parts[index], {}).front().Repeat(0, count)
                                   : JoinParts(schema[index].type, std::move(parts[index]), threads, context_));
    }
    sorted.order = request_.keys.Sort(sorted.columns, count, threads, context_);
    return sorted;
  }

  Tasks SortNow(HeldRows rows, size_t limit, size_t threads) const {
    SortedRows sorted = Sort(std::move(rows), threads);
    sorted.order = sorted.order.Slice(0, std::min(limit, sorted.order.size()));
    const std::vector<Run> runs = CutIntoRuns(sorted);

    std::vector<size_t> long_groups;
    for (size_t index = 0; index < runs.size(); ++index) {
      if (runs[index].is_long_group) long_groups.push_back(index);
    }
    std::vector<Tasks> of_run(runs.size());
    ParallelFor(threads, long_groups.size(), [&](size_t group) {
      const size_t threads_each = (threads + long_groups.size() - 1) / long_groups.size();
      of_run[long_groups[group]] = request_.compute_long_group(LongGroup(runs[long_groups[group]].rows), threads_each);
    });
    return GatherTasks(runs.size(), 1, [&](size_t index, size_t /*threads*/) {
      return runs[index].is_long_group ? std::move(of_run[index]) : Tasks{TaskOf(runs[index].rows)};
    });
  }

  MorselTask TaskOf(const Batch& run) const {
    return {.read = [self = shared_from_this(), run](const BatchCallback& emit) {
      const SortRequest& request = self->request_;
      if (request.compute_groups) return request.compute_groups(run, emit);
      return request.group_keys ? emit(run) : EmitSlices(run, emit);
    }};
  }

  Batch GivenColumns(const SortedRows& sorted) const {
    const Vector* columns = sorted.columns.data();
    const size_t rows = sorted.columns.empty() ? sorted.order.size() : columns->size();
    return Batch({columns, columns + request_.column_count}, rows).Select(sorted.order);
  }

  /// Runs only point into the sorted columns: the threads that read them do the gathering.
  std::vector<Run> CutIntoRuns(const SortedRows& sorted) const {
    const Batch all = GivenColumns(sorted);
    const size_t morsels = request_.group_keys ? kMorselsPerThread * context_.threads() : 1;
    const size_t least_rows = std::clamp<size_t>(all.size() / morsels, 1, kMostMorselRows);
    std::vector<Run> runs;
    for (size_t first = 0; first < all.size(); first += runs.back().rows.size()) {
      const size_t last = std::min(first + least_rows, all.size()) - 1;
      const auto [begin, end] = request_.group_keys ? GroupAt(sorted, last) : std::pair(last, last + 1);
      const bool is_long = request_.compute_long_group && end - begin > most_whole_group_rows_;
      if (is_long && begin > first) {
        runs.push_back({.rows = all.Slice(first, begin - first)});
      } else {
        runs.push_back({.rows = all.Slice(first, end - first), .is_long_group = is_long});
      }
    }
    return runs;
  }

  /// The places of the rows that are in one group with the row at `place`.
  std::pair<size_t, size_t> GroupAt(const SortedRows& sorted, size_t place) const {
    const auto keys = std::span(request_.keys.indices).first(request_.group_keys.value_or(0));
    const auto ties = [&](uint32_t row) {
      return std::ranges::all_of(keys, [&](size_t key) {
        return CompareRows(sorted.columns[key], row, sorted.columns[key], sorted.order[place]) == 0;
      });
    };
    const uint32_t* order = sorted.order.begin();
    return {std::partition_point(order, order + place, std::not_fn(ties)) - order,
            std::partition_point(order + place, sorted.order.end(), ties) - order};
  }

  Tasks SortWhenRead(HeldRows rows) const {
    const Room room(context_);
    const size_t key_count = request_.group_keys.value_or(request_.keys.indices.size());
    const Ties ties = request_.group_keys ? Ties::kTogether : Ties::kInOrder;
    Tasks tasks;
    size_t wanted = request_.limit;
    for (KeyRange& range : CutIntoKeyRanges(std::move(rows), request_.keys.First(key_count), ties, context_)) {
      const Footprint size = range.rows.size();
      const bool is_long = room.always_spills() || size.WorkingBytes() > room.piece_bytes();
      if (range.has_one_key && is_long && request_.compute_long_group) {
        LongGroup group(SortOnDisk(std::move(range.rows)));
        std::ranges::move(request_.compute_long_group(std::move(group), context_.threads()), std::back_inserter(tasks));
      } else if (wanted > 0) {
        tasks.push_back(TaskThatSorts(std::move(range.rows), wanted));
        wanted -= std::min(wanted, size.rows);
      }
    }
    return tasks;
  }

  MorselTask TaskThatSorts(HeldRows range, size_t limit) const {
    return {.read = [self = shared_from_this(), range = std::move(range), limit](const BatchCallback& emit) {
      Flow flow = Flow::kMore;
      for (const MorselTask& task : self->SortNow(range, limit, 1)) {
        if (flow == Flow::kMore) task.read([&](Batch batch) { return flow = emit(std::move(batch)); });
      }
    }};
  }

  /// The rows of one group in order, with a block for each slice.
  HeldRows SortOnDisk(HeldRows group) const {
    CheckSortableRows(group.size().rows);
    const size_t slice_rows = LongGroup::SliceRows(group.size().rows);
    RowStore store(group.schema(), context_);
    store.SpillBeside(group);
    std::vector<KeyRange> ranges = CutIntoKeyRanges(std::move(group), request_.keys, Ties::kInOrder, context_);
    ParallelFor(context_.threads(), ranges.size(), [&](size_t index) {
      const auto add = [&](Batch slice) {
        slice.set_position({.morsel = index});
        store.Add(slice);
        return Flow::kMore;
      };
      EmitSlices(GivenColumns(Sort(std::move(ranges[index].rows), 1)), add, slice_rows);
    });
    return store.Finish();
  }

  SortRequest request_;
  std::vector<bool> constant_columns_;
  size_t most_whole_group_rows_;
  const QueryContext& context_;
};

}  // namespace

Stream StreamSorted(const PlanPtr& input, const SortRequest& request, Executor& executor) {
  Stream stream = executor.Start(input);
  const uint32_t count = request.within_partitions ? PartitionCount(stream) : 1;
  HeldRows rows = HoldRows(std::move(stream), SchemaOf(input->output()), executor);
  if (!request.within_partitions) rows.MoveToOnePartition();
  return std::make_shared<Sorter>(request, ConstantColumns(*input), executor.context())->Start(std::move(rows), count);
}

Stream StreamSorted(HeldRows rows, const SortRequest& request, const QueryContext& context) {
  std::vector<bool> constant_columns(rows.schema().size(), false);
  return std::make_shared<Sorter>(request, std::move(constant_columns), context)->Start(std::move(rows), 1);
}

}  // namespace firesteel::core
