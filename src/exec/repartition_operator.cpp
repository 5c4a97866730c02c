#include <algorithm>
#include <functional>
#include <numeric>
#include <string>
#include <utility>

#include "base/hash.h"
#include "base/threads.h"
#include "column/concatenate.h"
#include "exec/partitions.h"
#include "exec/sort_input.h"
#include "functions/misc/xorshift_random.h"
#include "plan/memory_table.h"
#include "plan/partition_nodes.h"

namespace firesteel::core {
namespace {

const Setting<ByteSize> kAdvisoryPartitionBytes{"spark.sql.adaptive.advisoryPartitionSizeInBytes", "64m"};
constexpr double kLeastMergedBytes = 1U << 20U;

/// Rows are dealt a chunk at a time: enough that each partition's share is a useful batch, within these limits.
constexpr size_t kLeastChunkRows = 16 * kBatchRows;
constexpr size_t kMostChunkRows = 128 * kBatchRows;

/// Spark samples as many to find the ranges, so where that is all the rows the ranges are Spark's.
constexpr size_t kSampledRowsPerRange = 300;
constexpr size_t kMostSampledRows = 3'000'000;

/// Decides where rows go. Several threads call `place`, which writes a partition for each row of the batch `index`.
struct Placer {
  uint32_t count = 0;
  std::function<void(size_t index, const Batch& batch, uint32_t* partitions)> place;
};

/// Each input partition starts where Spark's does, so the new partitions have Spark's sizes.
Placer DealInTurn(std::span<const Batch> batches, uint32_t count) {
  std::vector<uint32_t> starts;
  uint64_t next = 0;
  for (size_t index = 0; index < batches.size(); ++index) {
    const uint32_t source = batches[index].position().partition;
    if (index == 0 || source != batches[index - 1].position().partition) {
      next = XorShiftRandom(source).NextBelow(count) + 1;
    }
    starts.push_back(static_cast<uint32_t>(next % count));
    next += batches[index].size();
  }
  return {count, [count, starts = std::move(starts)](size_t index, const Batch& batch, uint32_t* partitions) {
            uint32_t partition = starts[index];
            for (size_t row = 0; row < batch.size(); ++row) {
              partitions[row] = partition;
              partition = partition + 1 == count ? 0 : partition + 1;
            }
          }};
}

Placer PlaceByNumber(size_t column, uint32_t count) {
  return {count, [column, count](size_t /*index*/, const Batch& batch, uint32_t* partitions) {
            const VectorReader<int32_t> numbers(batch.column(column));
            for (size_t row = 0; row < batch.size(); ++row) {
              const int32_t remainder = numbers.IsNull(row) ? 0 : numbers[row] % static_cast<int32_t>(count);
              partitions[row] = static_cast<uint32_t>(remainder) + (remainder < 0 ? count : 0);
            }
          }};
}

EncodedKeys EncodeKeys(const Batch& batch, const SortColumns& keys) {
  std::vector<Vector> columns;
  for (const size_t index : keys.indices) columns.push_back(batch.column(index));
  return {columns, batch.size(), keys.directions};
}

/// The encoded keys of about `wanted` rows, or of all, sorted.
std::vector<std::string> SampleKeys(std::span<const Batch> batches, const SortColumns& keys, size_t wanted) {
  size_t rows = 0;
  for (const Batch& batch : batches) rows += batch.size();
  const uint64_t threshold = UINT64_MAX / std::max<size_t>(1, (rows + wanted - 1) / wanted);
  std::vector<std::string> sample;
  uint64_t seen = 0;
  for (const Batch& batch : batches) {
    BudgetVector<uint32_t> chosen;
    for (uint32_t row = 0; row < batch.size(); ++row) {
      if (HashInteger(seen++) <= threshold) chosen.push_back(row);
    }
    if (chosen.empty()) continue;
    const EncodedKeys encoded = EncodeKeys(batch.Select(Selection(std::move(chosen))), keys);
    for (size_t row = 0; row < encoded.size(); ++row) sample.emplace_back(encoded[row]);
  }
  std::ranges::sort(sample);
  return sample;
}

/// The last key of each range but the last.
std::vector<std::string> ChooseBounds(const std::vector<std::string>& sample, size_t count) {
  count = std::min(count, sample.size());
  const double step = static_cast<double>(sample.size()) / static_cast<double>(count);
  std::vector<std::string> bounds;
  double target = step;
  for (size_t index = 0; index < sample.size() && bounds.size() + 1 < count; ++index) {
    if (static_cast<double>(index + 1) < target || (!bounds.empty() && bounds.back() == sample[index])) continue;
    bounds.push_back(sample[index]);
    target += step;
  }
  return bounds;
}

Placer PlaceByRange(std::span<const Batch> batches, const SortColumns& keys, uint32_t count) {
  const size_t wanted = std::min(kSampledRowsPerRange * count, kMostSampledRows);
  const std::vector<std::string> bounds = ChooseBounds(SampleKeys(batches, keys, wanted), count);
  return {static_cast<uint32_t>(bounds.size() + 1),
          [bounds, keys](size_t /*index*/, const Batch& batch, uint32_t* partitions) {
            const EncodedKeys encoded = EncodeKeys(batch, keys);
            for (size_t row = 0; row < batch.size(); ++row) {
              const auto bound = std::ranges::lower_bound(bounds, encoded[row], std::less<>());
              partitions[row] = static_cast<uint32_t>(bound - bounds.begin());
            }
          }};
}

Placer MakePlacer(const Repartition& repartition, std::span<const Batch> batches, const SortColumns& keys) {
  if (repartition.placement == Placement::kRoundRobin) return DealInTurn(batches, repartition.count);
  if (repartition.placement == Placement::kByNumber) return PlaceByNumber(keys.indices.front(), repartition.count);
  return PlaceByRange(batches, keys, repartition.count);
}

/// The index of each chunk's first batch, and then the number of batches.
std::vector<size_t> CutIntoChunks(std::span<const Batch> batches, uint32_t partitions) {
  const size_t chunk_rows = std::clamp(partitions * kBatchRows, kLeastChunkRows, kMostChunkRows);
  std::vector<size_t> starts;
  size_t rows = chunk_rows;
  for (size_t index = 0; index < batches.size(); rows += batches[index++].size()) {
    if (rows < chunk_rows) continue;
    starts.push_back(index);
    rows = 0;
  }
  starts.push_back(batches.size());
  return starts;
}

/// A counting sort, so that rows keep their order within each partition.
std::vector<Batch> Divide(const Batch& rows, std::span<const uint32_t> partitions, uint32_t count) {
  BudgetVector<uint32_t> next(size_t{count} + 1, 0);
  for (const uint32_t partition : partitions) ++next[partition + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  BudgetVector<uint32_t> order(partitions.size());
  for (uint32_t row = 0; row < partitions.size(); ++row) order[next[partitions[row]]++] = row;

  const Selection all(std::move(order));
  std::vector<Batch> pieces;
  uint32_t begin = 0;
  for (uint32_t partition = 0; partition < count; begin = next[partition++]) {
    if (next[partition] > begin) AppendToPartition(rows, all.Slice(begin, next[partition] - begin), partition, pieces);
  }
  return pieces;
}

/// `batches` may have more columns than `schema`. The result is in the order of its partitions.
std::vector<Batch> Shuffle(std::vector<Batch> batches, const Schema& schema, const Placer& placer,
                           const QueryContext& context) {
  const std::vector<size_t> starts = CutIntoChunks(batches, placer.count);
  std::vector<std::vector<Batch>> pieces(starts.size() - 1);
  ParallelFor(context.threads(), pieces.size(), [&](size_t chunk) {
    context.ThrowIfCancelled();
    BudgetVector<uint32_t> partitions;
    std::vector<Batch> parts;
    for (size_t index = starts[chunk]; index < starts[chunk + 1]; ++index) {
      const Batch batch = std::move(batches[index]);
      partitions.resize(partitions.size() + batch.size());
      placer.place(index, batch, &partitions[partitions.size() - batch.size()]);
      parts.push_back(FirstColumns(batch, schema.size()));
    }
    pieces[chunk] = Divide(ConcatenateBatches(schema, parts), partitions, placer.count);
  });
  std::vector<Batch> all;
  for (std::vector<Batch>& of_chunk : pieces) std::ranges::move(of_chunk, std::back_inserter(all));
  std::ranges::stable_sort(all, {}, [](const Batch& batch) { return batch.position().partition; });
  return all;
}

/// Renumbers the partitions of `batches` so that each has about a thread's share of the bytes, within limits. Gives
/// their new count.
uint32_t MergeSmallPartitions(std::span<Batch> batches, uint32_t count, const QueryContext& context) {
  BudgetVector<double> bytes(count, 0);
  for (const Batch& batch : batches) bytes[batch.position().partition] += static_cast<double>(batch.EstimateBytes());
  const double share = std::reduce(bytes.begin(), bytes.end()) / static_cast<double>(context.threads());
  const auto advised = static_cast<double>(context.settings().Get(kAdvisoryPartitionBytes).bytes);
  const double target = std::min(advised, std::max(share, kLeastMergedBytes));

  uint32_t merged = 0;
  double merged_bytes = 0;
  for (Batch& batch : batches) {
    const double more = std::exchange(bytes[batch.position().partition], 0);
    if (more > 0 && merged_bytes > 0 && merged_bytes + more > target) {
      ++merged;
      merged_bytes = 0;
    }
    merged_bytes += more;
    batch.set_position({.partition = merged});
  }
  return merged + 1;
}

Stream StartRepartition(const Plan& node, Executor& executor) {
  const Repartition& repartition = *node.As<Repartition>();
  SortInput input(node.input());
  const SortColumns keys = input.Require(repartition.keys);
  std::vector<Batch> batches = executor.Collect(executor.Start(input.ExtendedPlan()));
  const Placer placer = MakePlacer(repartition, batches, keys);
  const QueryContext& context = executor.context();
  batches = Shuffle(std::move(batches), SchemaOf(node.output()), placer, context);
  const uint32_t count = repartition.merges_small ? MergeSmallPartitions(batches, placer.count, context) : placer.count;
  return Stream::Of(MakePartitionedSource(std::move(batches), count));
}

const Operator kRepartition(KindOf<Repartition>(), StartRepartition);

}  // namespace
}  // namespace firesteel::core
