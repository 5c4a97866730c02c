#include "scheduler/query/sizing.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "formats/numbers.h"
#include "optimizer/size_estimates.h"
#include "plan/partition_settings.h"
#include "plan/table.h"

namespace firesteel::core {
namespace {

void CheckFactor(std::string_view key, std::string_view text) {
  if (!(ParseDouble(text).value_or(-1) >= 0)) FailInvalidSetting(key, text, "a number that is not negative");
}

const Setting<ByteSize> kBroadcastBytes{"spark.sql.autoBroadcastJoinThreshold", "10485760b"};
const Setting<ByteSize> kLeastBytes{"spark.sql.adaptive.coalescePartitions.minPartitionSize", "1MB"};
const Setting<bool> kParallelismFirst{"spark.sql.adaptive.coalescePartitions.parallelismFirst", "true"};
const Setting<bool> kSplitsSkewed{"spark.sql.adaptive.skewJoin.enabled", "true"};
const Setting<std::string> kSkewFactor{"spark.sql.adaptive.skewJoin.skewedPartitionFactor", "5.0", CheckFactor};
const Setting<ByteSize> kLeastSkewedBytes{"spark.sql.adaptive.skewJoin.skewedPartitionThresholdInBytes", "256MB"};

/// It has no default of its own.
constexpr std::string_view kAdaptiveBroadcastBytes = "spark.sql.adaptive.autoBroadcastJoinThreshold";

constexpr int64_t kMostPartitions = int64_t{1} << 24U;
constexpr uint32_t kForcedPartitions = 3;
constexpr double kPartitionsPerTask = 4;

uint64_t BytesOf(const Setting<ByteSize>& setting, const Settings& settings) {
  return std::max<int64_t>(1, settings.Get(setting).bytes);
}

double LargestBytes(const PlanPtr& plan, SizeEstimator& sizes) {
  double bytes = EstimateBytes(sizes.Of(plan).rows, plan->output());
  for (const PlanPtr& input : plan->inputs()) bytes = std::max(bytes, LargestBytes(input, sizes));
  return bytes;
}

}  // namespace

Sizing::Sizing(const PlanPtr& plan, const QueryContext& context)
    : settings_(context.settings()),
      cores_(DefaultParallelism(context)),
      always_shuffles_(settings_.Get(kAlwaysShuffle)),
      merges_(!always_shuffles_ && settings_.Get(kAdaptive) && settings_.Get(kMergesSmallPartitions)),
      least_bytes_(BytesOf(kLeastBytes, settings_)),
      advised_bytes_(BytesOf(kAdvisoryPartitionBytes, settings_)) {
  shuffle_partitions_ =
      static_cast<uint32_t>(std::clamp<int64_t>(settings_.Get(kShufflePartitions), 1, kMostPartitions));
  if (always_shuffles_) shuffle_partitions_ = kForcedPartitions;
  if (!merges_ || settings_.entries().contains(kShufflePartitions.key())) return;

  // Small partitions would only be merged again, so there are no more than the data may need.
  SizeEstimator sizes;
  const double bytes = LargestBytes(plan, sizes);
  const double least = kPartitionsPerTask * static_cast<double>(cores_);
  const double count = std::clamp(kPartitionsPerTask * bytes / static_cast<double>(advised_bytes_), least,
                                  std::max<double>(least, shuffle_partitions_));
  shuffle_partitions_ = bytes < static_cast<double>(least_bytes_) ? 1 : static_cast<uint32_t>(count);
}

bool Sizing::Broadcasts(uint64_t bytes) const {
  const std::optional<std::string> adaptive = settings_.Find(kAdaptiveBroadcastBytes);
  const ByteSize most =
      adaptive ? ParseSetting<ByteSize>(kAdaptiveBroadcastBytes, *adaptive) : settings_.Get(kBroadcastBytes);
  return !always_shuffles_ && std::cmp_less_equal(bytes, most.bytes);
}

std::vector<IndexRange> Sizing::MergeSmall(std::span<const uint64_t> bytes) const {
  const uint64_t share = (std::reduce(bytes.begin(), bytes.end()) / cores_) + 1;
  const uint64_t target =
      settings_.Get(kParallelismFirst) ? std::min(advised_bytes_, std::max(share, least_bytes_)) : advised_bytes_;
  return MergeUpTo(target, bytes);
}

std::vector<IndexRange> Sizing::TaskRanges(std::span<const uint64_t> bytes) const {
  return merges_ ? MergeSmall(bytes) : EachAlone(bytes.size());
}

uint64_t Sizing::SkewedBytes(std::vector<uint64_t> partition_bytes) const {
  if (!settings_.Get(kAdaptive) || !settings_.Get(kSplitsSkewed)) return UINT64_MAX;
  const auto middle = partition_bytes.begin() + ((std::ssize(partition_bytes) - 1) / 2);
  std::ranges::nth_element(partition_bytes, middle);
  constexpr double kMostBytes = 0x1p62;
  const double factor = ParseDouble(settings_.Get(kSkewFactor)).value_or(0);
  const auto relative = static_cast<uint64_t>(std::min(kMostBytes, factor * static_cast<double>(*middle)));
  return std::max(relative, BytesOf(kLeastSkewedBytes, settings_));
}

std::vector<IndexRange> Sizing::Split(uint64_t bytes, uint32_t tasks) const {
  const uint64_t count = std::min<uint64_t>(tasks, (bytes / advised_bytes_) + 1);
  std::vector<IndexRange> ranges;
  for (uint64_t part = 0; part < count; ++part) {
    ranges.push_back({static_cast<uint32_t>(part * tasks / count), static_cast<uint32_t>((part + 1) * tasks / count)});
  }
  return ranges;
}

std::vector<IndexRange> MergeUpTo(uint64_t target, std::span<const uint64_t> bytes) {
  std::vector<IndexRange> ranges{{0, 0}};
  uint64_t filled = 0;
  for (const uint64_t more : bytes) {
    // One that is mostly within the target stays, or equal partitions would leave a remainder for one more task.
    if (filled > 0 && more > 0 && filled + (more / 2) > target) {
      ranges.push_back({ranges.back().end, ranges.back().end});
      filled = 0;
    }
    ++ranges.back().end;
    filled += more;
  }
  return ranges;
}

std::vector<IndexRange> EachAlone(size_t count) {
  std::vector<IndexRange> ranges;
  for (uint32_t index = 0; index < count; ++index) ranges.push_back(IndexRange::Only(index));
  return ranges;
}

double EstimateBytes(double rows, std::span<const Attribute> columns) {
  constexpr double kMostBytes = 0x1p56;  // So that sums of sizes cannot overflow.
  size_t row_bytes = 0;
  for (const Attribute& column : columns) row_bytes += ByteWidth(column.type.physical());
  return std::min(kMostBytes, rows * static_cast<double>(row_bytes));
}

}  // namespace firesteel::core
