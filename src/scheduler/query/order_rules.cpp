// Sorts, limits and windows.
#include <algorithm>
#include <limits>
#include <utility>

#include "plan/partition_nodes.h"
#include "scheduler/query/exchanges.h"

namespace firesteel::core {
namespace {

const Setting<int64_t> kWaveFactor{"spark.sql.limit.scaleUpFactor", "4"};

/// For a node that gives the same from the rows that it has picked of each piece as from all.
DividedRows PickTwice(const Plan& node, DividedRows rows, Divider& divider) {
  if (!divider.IsOnePiece(rows)) rows = std::move(rows).Then(node);
  return Gather(std::move(rows), divider).Then(node);
}

DividedRows DivideSort(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  const Sort& sort = *node.As<Sort>();
  if (sort.limit == 0) return ReadAll({}, node.output(), divider);
  DividedRows rows = divider.Divide(node.input());
  if (sort.limit.has_value() || divider.IsOnePiece(rows)) return PickTwice(node, std::move(rows), divider);

  const Sizing& sizing = divider.sizing();
  RangeShuffle shuffle(std::move(rows), sort.keys, divider);
  if (sizing.AreFew(shuffle.bytes()) || sizing.shuffle_partitions() == 1) return shuffle.Gather().Then(node);
  const StageOutput stored = shuffle.Finish(sizing.shuffle_partitions());
  DividedRows ranges = ReadPartitions(stored, sizing.TaskRanges(stored.sizes.partition_bytes), divider);
  ChoosePartitions(ranges, stored.sizes.bytes, divider);
  return std::move(ranges).Then(node);
}

DividedRows DivideTail(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  return PickTwice(node, divider.Divide(node.input()), divider);
}

/// Runs ever more of the first pieces, until they have given enough rows.
DividedRows FirstRows(DividedRows rows, int64_t wanted, Divider& divider) {
  const std::vector<Piece> pieces = std::move(rows.pieces);
  rows = std::move(rows).ThenMake(Limit{.count = wanted});
  const auto factor = static_cast<size_t>(std::clamp<int64_t>(divider.settings().Get(kWaveFactor), 2, 1 << 20));
  std::vector<StageOutput> waves;
  uint64_t found = 0;
  size_t done = 0;
  for (; done < pieces.size() && std::cmp_less(found, wanted); done += rows.pieces.size()) {
    const size_t wave = divider.stages().runs() ? std::max<size_t>(1, done * factor) : pieces.size();
    rows.pieces.assign(pieces.data() + done, pieces.data() + std::min(pieces.size(), done + wave));
    found += waves.emplace_back(Store(rows, divider)).sizes.rows;
    rows.table_bytes = 0;
  }
  DividedRows first = ReadAll(waves, rows.plan->output(), divider);
  if (done < pieces.size()) first.pieces.front().fillings.front().least_rows = wanted;
  return first;
}

DividedRows DivideLimit(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  const Limit& limit = *node.As<Limit>();
  if (limit.count == 0) return ReadAll({}, node.output(), divider);
  DividedRows rows = divider.Divide(node.input());
  if (!limit.count.has_value() || divider.IsOnePiece(rows)) return Gather(std::move(rows), divider).Then(node);
  const int64_t wanted = *limit.count + std::min(limit.offset, std::numeric_limits<int64_t>::max() - *limit.count);
  return FirstRows(std::move(rows), wanted, divider).Then(node);
}

DividedRows DivideWindow(const Plan& node, const ColumnFilters& /*filters*/, Divider& divider) {
  return GroupBy(divider.Divide(node.input()), node.As<Window>()->partition_by, divider).Then(node);
}

const DivisionRule kSort(KindOf<Sort>(), DivideSort);
const DivisionRule kTail(KindOf<Tail>(), DivideTail);
const DivisionRule kLimit(KindOf<Limit>(), DivideLimit);
const DivisionRule kWindow(KindOf<Window>(), DivideWindow);

}  // namespace
}  // namespace firesteel::core
