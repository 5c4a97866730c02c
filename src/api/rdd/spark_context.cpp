#include "firesteel/spark_context.h"

#include <algorithm>

#include "api/internals.h"
#include "api/rdd/context_state.h"
#include "api/rdd/running.h"
#include "rdd/rdd_files.h"
#include "scheduler/cluster/cluster.h"

namespace firesteel {
namespace {

constexpr std::string_view kParallelism = "spark.default.parallelism";

std::optional<int> ChosenParallelism(const detail::ContextState& state) {
  const std::optional<std::string> text = state.session->settings().Find(kParallelism);
  if (!text.has_value()) return std::nullopt;
  return Guarded([&] {
    const auto count = core::ParseSetting<int64_t>(kParallelism, *text);
    if (count < 1 || count > INT32_MAX) core::FailInvalidSetting(kParallelism, *text, "a number above zero");
    return static_cast<int>(count);
  });
}

int CheckedCount(int partitions) {
  if (partitions < 1) Raise(kInvalidArgument, "The number of partitions must be at least 1, not {}.", partitions);
  return partitions;
}

detail::Lineage ReadFiles(const std::shared_ptr<detail::ContextState>& state, const std::string& paths,
                          core::FileReading reading, int min_partitions) {
  const core::RddPtr files =
      Guarded([&] { return core::MakeFileRdd(paths, reading, CheckedCount(min_partitions), *state->NewQuery()); });
  return {state, {files}, static_cast<int>(files->partitions())};
}

}  // namespace

Partitioner::Partitioner(int partitions) : partitions_(CheckedCount(partitions)) {}

Partitioner detail::choosePartitioner(const Partitioner& wanted, const Lineage& left, const Lineage& right) {
  if (wanted.numPartitions() > 0) return wanted;
  const int most = std::max({left.partitions, right.partitions, 1});
  const int usual = ChosenParallelism(*left.context).value_or(most);
  const bool prefers_left = left.partitioner && (!right.partitioner || left.partitions >= right.partitions);
  const std::optional<Partitioner>& existing = prefers_left ? left.partitioner : right.partitioner;
  // One with far fewer partitions than an input has would leave threads idle.
  constexpr int64_t kMostShrinking = 10;
  if (existing && (existing->numPartitions() * kMostShrinking > most || existing->numPartitions() >= usual)) {
    return *existing;
  }
  return usual;
}

std::unique_ptr<core::QueryContext> detail::ContextState::NewQuery() const {
  core::CheckOnDriver();
  return session->NewQuery();
}

core::JobLabels& detail::LabelsOfThisThread() {
  thread_local core::JobLabels labels;
  return labels;
}

SparkContext::SparkContext(const SparkSession& spark) : state_(std::make_shared<detail::ContextState>(spark.session_)) {
  core::CheckOnDriver();
  if (core::FindCluster(state_->session->settings()) != nullptr) core::ShipProgram();
}

int SparkContext::defaultParallelism() const {
  const std::unique_ptr<core::QueryContext> query = state_->NewQuery();
  const std::shared_ptr<core::Cluster> cluster = core::FindCluster(query->settings());
  const size_t usual = cluster == nullptr ? query->threads() : std::max(cluster->TotalCores(), 2U);
  return ChosenParallelism(*state_).value_or(static_cast<int>(usual));
}

detail::Lineage SparkContext::fromDriver(size_t size, std::optional<int> slices,
                                         detail::Callback<size_t, Writer&> write) const {
  const int count = CheckedCount(slices.value_or(defaultParallelism()));
  return Guarded([&]() -> detail::Lineage {
    std::vector<std::vector<core::Buffer>> partitions(count);
    Writer block;
    size_t index = 0;
    for (int slice = 0; slice < count; ++slice) {
      for (const size_t end = detail::sliceStart(size, slice + 1, count); index < end; block.clear()) {
        while (index < end && block.size() < detail::kBlockBytes) write(index++, block);
        partitions[slice].push_back(core::CopyToBuffer(block.view()));
      }
    }
    return {state_, {core::MakeBlocksRdd("parallelize", std::move(partitions), state_->session->settings())}, count};
  });
}

SparkContext::RangeRdd SparkContext::range(int64_t start, int64_t end, int64_t step, std::optional<int> slices) const {
  if (step == 0) Raise(kInvalidArgument, "The step of a range cannot be 0.");
  const int count = CheckedCount(slices.value_or(defaultParallelism()));
  const core::Int128 size = (core::Int128{end} - start + step - (step > 0 ? 1 : -1)) / step;
  return RangeRdd({.context = state_, .partitions = count},
                  detail::bound(detail::Range(), start, step, size > 0 ? static_cast<uint64_t>(size) : 0, count));
}

Rdd<std::string, detail::Lines> SparkContext::textFile(const std::string& paths,
                                                       std::optional<int> min_partitions) const {
  return Rdd<std::string, detail::Lines>(
      ReadFiles(state_, paths, core::FileReading::kLines, min_partitions.value_or(std::min(defaultParallelism(), 2))));
}

Rdd<std::pair<std::string, std::string>, detail::WholeFiles> SparkContext::wholeTextFiles(
    const std::string& paths, std::optional<int> min_partitions) const {
  return Rdd<std::pair<std::string, std::string>, detail::WholeFiles>(ReadFiles(
      state_, paths, core::FileReading::kWholeText, min_partitions.value_or(std::min(defaultParallelism(), 2))));
}

void SparkContext::setCheckpointDir(const std::string& folder) const {
  const std::scoped_lock lock(state_->mutex);
  state_->checkpoint_folder = folder;
}

void SparkContext::setJobGroup(const std::string& group, const std::string& description) const {
  detail::LabelsOfThisThread() = {.group = group, .description = description};
}

void SparkContext::cancelJobGroup(const std::string& group) const {
  state_->scheduler->Cancel([&](const core::JobLabels& labels) { return labels.group == group; });
}

void SparkContext::cancelAllJobs() const {
  state_->scheduler->Cancel([](const core::JobLabels& /*labels*/) { return true; });
}

uint64_t SparkContext::shuffledBytes() const { return state_->scheduler->TotalTraffic().shuffle_written; }

}  // namespace firesteel
