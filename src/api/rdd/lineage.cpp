#include "firesteel/rdd/lineage.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "api/internals.h"
#include "api/rdd/context_state.h"
#include "api/rdd/records.h"
#include "api/rdd/running.h"
#include "firesteel/rdd/steps.h"
#include "rdd/rdd_files.h"
#include "sources/file_system.h"

namespace firesteel::detail {
namespace {

Lineage Regrouped(const Lineage& all, std::string name, std::vector<std::vector<core::PartitionOfInput>> parts) {
  const auto count = static_cast<int>(parts.size());
  return {all.context, {Guarded([&] { return core::MakeRegroupedRdd(name, std::move(parts), all.inputs); })}, count};
}

}  // namespace

Lineage Lineage::then(std::string_view name, const Closure& program) const {
  core::CheckOnDriver();
  return Guarded([&]() -> Lineage {
    const core::RddPtr node =
        core::MakeFunctionRdd(std::string(name), partitions, core::AsTaskFunction(program), inputs);
    return {context, {node}, partitions, partitioner};
  });
}

Lineage Lineage::shuffled(int count) const {
  const int checked = Partitioner(count).numPartitions();
  return {context, {Guarded([&] { return core::MakeShuffledRdd("shuffle", checked, inputs.front()); })}, checked};
}

Lineage Lineage::besides(const Lineage& other, int64_t count) const {
  if (context != other.context) failArgument("RDDs of different SparkContexts cannot be combined.");
  if (count > INT32_MAX) failArgument("The result would have too many partitions. Coalesce the inputs first.");
  return {context, {inputs.front(), other.inputs.front()}, static_cast<int>(count)};
}

Lineage Lineage::unitedWith(const Lineage& other) const {
  const bool are_alike = partitioner.has_value() && partitioner == other.partitioner;
  const Lineage both = besides(other, are_alike ? partitions : int64_t{partitions} + other.partitions);
  std::vector<std::vector<core::PartitionOfInput>> parts(both.partitions);
  for (uint32_t i = 0; std::cmp_less(i, partitions); ++i) parts[i].push_back({0, i});
  for (uint32_t i = 0; std::cmp_less(i, other.partitions); ++i) parts[are_alike ? i : partitions + i].push_back({1, i});
  Lineage united = Regrouped(both, "union", std::move(parts));
  if (are_alike) united.partitioner = partitioner;
  return united;
}

Lineage Lineage::coalesced(int count) const {
  std::vector<std::vector<core::PartitionOfInput>> parts(std::min(Partitioner(count).numPartitions(), partitions));
  uint32_t next = 0;
  for (size_t part = 0; part < parts.size(); ++part) {
    while (next < sliceStart(partitions, part + 1, parts.size())) parts[part].push_back({0, next++});
  }
  return Regrouped(*this, "coalesce", std::move(parts));
}

void Lineage::run(int begin, int end, Callback<std::string_view> consume) const {
  std::vector<uint32_t> chosen(end - begin);
  std::ranges::iota(chosen, static_cast<uint32_t>(begin));
  Guarded([&] {
    context->scheduler->Run({inputs.front(), std::move(chosen), LabelsOfThisThread()}, *context->NewQuery(),
                            [&](uint32_t /*partition*/, const core::Buffer& block) { consume(core::ViewOf(block)); });
  });
}

void Lineage::persist(const std::string& level) const {
  Guarded([&] { inputs.front()->Persist(core::ParseStorageLevel(level)); });
}

void Lineage::checkpoint(bool is_local) const {
  const std::unique_ptr<core::QueryContext> query = context->NewQuery();
  if (is_local) {
    return Guarded([&] { context->scheduler->CheckpointLocally(inputs.front(), LabelsOfThisThread(), *query); });
  }
  std::unique_lock lock(context->mutex);
  if (context->checkpoint_folder.empty()) failArgument("Call SparkContext::setCheckpointDir() before checkpoint().");
  const std::string folder = core::Format("{}/rdd-{}", context->checkpoint_folder, core::NewWriteId());
  lock.unlock();
  Guarded([&] { core::CheckpointRdd(*context->scheduler, inputs.front(), folder, LabelsOfThisThread(), *query); });
}

void Lineage::save(const std::string& folder, const std::string& compression) const {
  Guarded([&] {
    core::OptionMap options;
    options.Set("compression", compression);
    core::SaveRdd(*context->scheduler, inputs.front(), folder, core::ParseCodec(options), LabelsOfThisThread(),
                  *context->NewQuery());
  });
}

}  // namespace firesteel::detail
