#include <algorithm>
#include <numeric>
#include <utility>

#include "exec/join/join_shape.h"
#include "plan/plan_properties.h"
#include "scheduler/query/exchanges.h"
#include "scheduler/query/task_output.h"

namespace firesteel::core {
namespace {

PlanPtr WithOtherBuildSide(const Plan& node) {
  Join join = *node.As<Join>();
  join.build_side = join.build_side == JoinSide::kLeft ? JoinSide::kRight : JoinSide::kLeft;
  return MakePlan(std::move(join), node.inputs(), node.origin());
}

uint64_t BytesIn(const StageOutput& stored, IndexRange partitions) {
  const uint64_t* bytes = stored.sizes.partition_bytes.data();
  return std::reduce(bytes + partitions.begin, bytes + partitions.end);
}

/// Runs the build side first. Its real size then chooses between a broadcast and a shuffle, and its keys go to the
/// scans of the probe side.
class JoinDivider {
 public:
  JoinDivider(const Plan& node, const ColumnFilters& filters, Divider& divider)
      : node_(node), shape_(node), filters_(filters), divider_(divider), sizing_(divider.sizing()) {}

  DividedRows Divide() {
    // A row that is given on its own must be given by one task only.
    const bool can_broadcast = shape_.build.lone_rows == LoneRows::kNone;
    const bool has_keys = !shape_.build.keys.empty();
    const bool is_broadcast = can_broadcast && (!has_keys || shape_.build.plan->Is<BroadcastHint>());
    StoreBuildSide(has_keys && !is_broadcast);
    if (build_.sizes.rows == 0 && shape_.probe.lone_rows != LoneRows::kUnmatched)
      return ReadAll({}, node_.output(), divider_);

    DividedRows probe = divider_.Divide(shape_.probe.plan, ProbeFilters());
    if (is_broadcast || (can_broadcast && sizing_.Broadcasts(build_.sizes.bytes))) return Broadcast(std::move(probe));
    if (!has_keys || (divider_.IsOnePiece(probe) && sizing_.FitPartition(build_.sizes.bytes))) {
      return JoinInPlace(Gather(std::move(probe), divider_), {{0, build_partitions_}});
    }
    if (probe.clustering.IsBy(shape_.probe.keys)) {
      const std::vector<IndexRange> ranges = probe.clustering.ranges;
      return JoinInPlace(std::move(probe), ranges);
    }
    return JoinShuffles(ShuffleByHash(std::move(probe), shape_.probe.keys, divider_));
  }

 private:
  void StoreBuildSide(bool shuffles) {
    DividedRows rows = divider_.Divide(shape_.build.plan, FiltersOfInput(node_, *shape_.build.plan, filters_));
    Exchange exchange = ExchangeOf(rows, shuffles ? Exchange::Kind::kByHash : Exchange::Kind::kTogether);
    build_partitions_ = exchange.count = shuffles ? sizing_.shuffle_partitions() : 1;
    exchange.keys = RequireColumns(rows, shape_.build.keys);
    for (size_t key = 0; key < exchange.keys.size() && shape_.probe.lone_rows != LoneRows::kUnmatched; ++key) {
      const std::optional<ColumnId> column = FilterableColumn(*shape_.probe.keys[key]);
      if (!column || shape_.null_matches_null[key] || !ReachesTableOf(0, *shape_.probe.plan, *column)) continue;
      const auto partition = static_cast<uint32_t>(exchange.count + wanted_.size());
      wanted_.push_back({*column, {.partition = partition, .type = shape_.build.keys[key]->type()}});
      exchange.filter_keys.push_back(exchange.keys[key]);
    }
    build_ = divider_.stages().Store(rows, exchange);
  }

  ColumnFilters ProbeFilters() {
    ColumnFilters filters;
    for (WantedKeys& wanted : wanted_) {
      const uint64_t rows = build_.sizes.rows;
      if (rows > kMostFilterKeys || !ReachesTableOf(static_cast<double>(rows), *shape_.probe.plan, wanted.column))
        continue;
      wanted.keys.stage = build_.stage;
      filters.push_back({wanted.column, Payload::Of(wanted.keys)});
    }
    std::ranges::move(FiltersOfInput(node_, *shape_.probe.plan, filters_), std::back_inserter(filters));
    return filters;
  }

  Inputs InputsOf(PlanPtr probe, PlanPtr build) const {
    return shape_.InOutputOrder(Inputs{std::move(probe)}, Inputs{std::move(build)});
  }

  DividedRows Broadcast(DividedRows probe) {
    if (!IsDeterministic(node_)) probe = InWholePartitions(std::move(probe), divider_);
    const PlanPtr read = NewRead(build_, "a broadcast", divider_);
    for (Piece& piece : probe.pieces) {
      piece.fillings.push_back(FillRead(*read, {{.stage = build_.stage, .partitions = {0, build_partitions_}}}));
    }
    probe.Extend(MakePlan(BroadcastJoin{build_.stage}, {node_.WithInputs(InputsOf(probe.plan, read))}));
    return probe;
  }

  /// Each piece of the probe side meets the build side's partitions in its entry of `ranges`.
  DividedRows JoinInPlace(DividedRows probe, const std::vector<IndexRange>& ranges) {
    const PlanPtr read = NewRead(build_, "the shuffle", divider_);
    for (size_t piece = 0; piece < ranges.size(); ++piece) {
      probe.pieces[piece].fillings.push_back(FillRead(*read, {{.stage = build_.stage, .partitions = ranges[piece]}}));
    }
    const bool is_clustered = probe.clustering.IsBy(shape_.probe.keys);
    probe.plan = node_.WithInputs(InputsOf(probe.plan, read));
    probe.clustering = is_clustered ? ClusteringOf(ranges) : Clustering();
    return probe;
  }

  DividedRows JoinShuffles(const StageOutput& probe) {
    const PlanPtr probe_read = NewRead(probe, "the shuffle", divider_);
    const PlanPtr build_read = NewRead(build_, "the shuffle", divider_);
    DividedRows rows{.plan = node_.WithInputs(InputsOf(probe_read, build_read))};
    if (2 * probe.sizes.rows < build_.sizes.rows && divider_.stages().runs())
      rows.plan = WithOtherBuildSide(*rows.plan);

    std::vector<uint64_t> bytes = probe.sizes.partition_bytes;
    std::ranges::transform(bytes, build_.sizes.partition_bytes, bytes.begin(), std::plus());
    const std::vector<IndexRange> ranges = sizing_.TaskRanges(bytes);
    // The other side is read again for each part of a split one, so it must give no rows on their own.
    const auto split = [&](const StageOutput& side, LoneRows lone_rows_of_other) {
      const uint64_t skewed =
          lone_rows_of_other == LoneRows::kNone ? sizing_.SkewedBytes(side.sizes.partition_bytes) : UINT64_MAX;
      return [this, &side, skewed](IndexRange range) {
        const uint64_t size = BytesIn(side, range);
        return size > skewed ? sizing_.Split(size, side.tasks()) : std::vector<IndexRange>(1);
      };
    };
    const auto split_probe = split(probe, shape_.build.lone_rows);
    const auto split_build = split(build_, shape_.probe.lone_rows);
    for (const IndexRange& range : ranges) {
      for (const IndexRange& probe_tasks : split_probe(range)) {
        for (const IndexRange& build_tasks : split_build(range)) {
          rows.pieces.push_back({.fillings = {FillRead(*probe_read, {{probe.stage, probe_tasks, range}}),
                                              FillRead(*build_read, {{build_.stage, build_tasks, range}})}});
        }
      }
    }
    if (rows.pieces.size() == ranges.size()) rows.clustering = ClusteringOf(ranges);
    ChoosePartitions(rows, probe.sizes.bytes + build_.sizes.bytes, divider_);
    return rows;
  }

  /// A side that may be padded with NULLs no longer holds the keys.
  Clustering ClusteringOf(std::vector<IndexRange> ranges) const {
    Clustering clustering{.ranges = std::move(ranges)};
    if (!shape_.gives_pairs || shape_.build.lone_rows == LoneRows::kNone) clustering.AddColumns(shape_.probe.keys);
    if (!shape_.gives_pairs || shape_.probe.lone_rows == LoneRows::kNone) clustering.AddColumns(shape_.build.keys);
    return clustering;
  }

  const Plan& node_;
  const JoinShape shape_;
  const ColumnFilters& filters_;
  Divider& divider_;
  const Sizing& sizing_;
  StageOutput build_;
  uint32_t build_partitions_ = 1;
  std::vector<WantedKeys> wanted_;
};

DividedRows DivideJoin(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  // Without keys, only a broadcast lets several tasks share the work.
  const JoinShape shape(node);
  if (shape.build.keys.empty() && shape.build.lone_rows != LoneRows::kNone &&
      shape.probe.lone_rows == LoneRows::kNone) {
    return JoinDivider(*WithOtherBuildSide(node), filters, divider).Divide();
  }
  return JoinDivider(node, filters, divider).Divide();
}

DividedRows DivideHint(const Plan& node, const ColumnFilters& filters, Divider& divider) {
  return divider.Divide(node.input(), filters);
}

const DivisionRule kJoin(KindOf<Join>(), DivideJoin);
const DivisionRule kBroadcastHint(KindOf<BroadcastHint>(), DivideHint);

}  // namespace
}  // namespace firesteel::core
