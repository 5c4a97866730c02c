#include "exec/join/spilled_join.h"

#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "exec/expressions.h"
#include "exec/join/probe.h"
#include "exec/morsel_tasks.h"
#include "exec/spill/placers.h"

namespace firesteel::core {
namespace {

/// The rows of both sides whose keys have the same hashes.
struct JoinPiece {
  std::vector<HeldRows> build;  ///< In parts that each fit in memory.
  std::optional<HeldRows> probe;
};

/// Belongs to one thread.
class PieceJoiner {
 public:
  PieceJoiner(const JoinShape& shape, const QueryContext& context) : shape_(shape), context_(context) {}

  void Join(std::span<const HeldRows> parts, const std::optional<HeldRows>& probe, const BatchCallback& emit) const {
    // Only a key with very many rows, or a join without keys, leaves more than one part.
    if (parts.size() > 1) {
      JoinParts(parts, probe, emit);
      return;
    }
    JoinTable table(shape_, parts.empty() ? std::vector<Batch>() : parts.front().ReadAll(), 1, context_);
    if (Probe(shape_, table, probe, emit) == Flow::kMore) EmitLoneBuildRows(table, emit);
  }

 private:
  /// All probe rows pass each part in turn. Which of them stay without a match is found by anti joins.
  void JoinParts(std::span<const HeldRows> parts, const std::optional<HeldRows>& probe,
                 const BatchCallback& emit) const {
    JoinShape without_lone_probe_rows = shape_;
    without_lone_probe_rows.probe.lone_rows = LoneRows::kNone;
    const bool is_semi = shape_.probe.lone_rows == LoneRows::kMatched;

    std::optional<HeldRows> unmatched = probe;
    for (const HeldRows& part : parts) {
      JoinTable table(shape_, part.ReadAll(), 1, context_);
      if (shape_.gives_pairs || shape_.build.lone_rows != LoneRows::kNone) {
        if (Probe(without_lone_probe_rows, table, probe, emit) == Flow::kEnough) return;
        if (EmitLoneBuildRows(table, emit) == Flow::kEnough) return;
      }
      if (is_semi && Probe(shape_, table, unmatched, emit) == Flow::kEnough) return;
      if (unmatched && shape_.probe.lone_rows != LoneRows::kNone) unmatched = WithoutMatch(table, *unmatched);
    }
    if (shape_.probe.lone_rows != LoneRows::kUnmatched) return;
    JoinTable no_rows(shape_, {}, 1, context_);
    Probe(shape_, no_rows, unmatched, emit);
  }

  HeldRows WithoutMatch(JoinTable& table, const HeldRows& rows) const {
    JoinShape anti = shape_;
    anti.gives_pairs = false;
    anti.build.lone_rows = LoneRows::kNone;
    anti.probe.lone_rows = LoneRows::kUnmatched;
    RowStore kept(rows.schema(), context_);
    kept.Spill();
    Probe(anti, table, rows, [&kept](const Batch& batch) {
      kept.Add(batch);
      return Flow::kMore;
    });
    return kept.Finish();
  }

  Flow Probe(const JoinShape& shape, JoinTable& table, const std::optional<HeldRows>& rows,
             const BatchCallback& emit) const {
    if (!rows) return Flow::kMore;
    CallbackConsumer next(emit);
    const std::unique_ptr<Consumer> probe = MakeProbe(shape, table, context_, next);
    return rows->Emit([&](Batch batch) {
      context_.ThrowIfCancelled();
      return probe->Push(std::move(batch));
    });
  }

  Flow EmitLoneBuildRows(JoinTable& table, const BatchCallback& emit) const {
    if (shape_.build.lone_rows == LoneRows::kNone) return Flow::kMore;
    for (size_t first = 0; first < table.size(); first += kBatchRows) {
      const size_t count = std::min(kBatchRows, table.size() - first);
      if (emit(LoneBuildRows(shape_, table, first, count)) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  const JoinShape& shape_;
  const QueryContext& context_;
};

/// A piece of many parts is shared among threads by dividing a side, if the other side gives no rows on their own.
void AddTasks(const std::shared_ptr<const JoinShape>& shape, JoinPiece whole, size_t piece_bytes,
              const QueryContext& context, std::vector<MorselTask>& tasks) {
  const auto piece = std::make_shared<const JoinPiece>(std::move(whole));
  const auto add_task = [&](std::span<const HeldRows> parts, std::optional<HeldRows> some_probe_rows) {
    tasks.push_back(
        {.read = [shape, piece, parts, rows = std::move(some_probe_rows), &context](const BatchCallback& emit) {
          PieceJoiner(*shape, context).Join(parts, rows ? rows : piece->probe, emit);
        }});
  };
  const bool has_many_parts = piece->build.size() > 1;
  if (has_many_parts && shape->probe.lone_rows == LoneRows::kNone) {
    for (const HeldRows& part : piece->build) add_task({&part, 1}, std::nullopt);
  } else if (has_many_parts && piece->probe && shape->build.lone_rows == LoneRows::kNone) {
    for (HeldRows& rows : HeldRows(*piece->probe).Cut(piece_bytes)) add_task(piece->build, std::move(rows));
  } else {
    add_task(piece->build, std::nullopt);
  }
}

}  // namespace

Stream StartSpilledJoin(const std::shared_ptr<const JoinShape>& shape, HeldRows build_rows, ColumnFilters filters,
                        Executor& executor) {
  const QueryContext& context = executor.context();
  const Room room(context);
  const uint32_t count = room.PieceCount(build_rows.size());
  std::vector<JoinPiece> pieces(count);

  const JoinShape::StoredColumns build = shape->build.Stored();
  const Placer build_placer = PlaceByHash(build.key_places, count);
  for (HeldRows& rows : Shuffle(std::move(build_rows), build.exprs.size(), build_placer, context).Partitions()) {
    const uint32_t piece = rows.PartitionOf(0);
    pieces[piece].build = std::move(rows).Cut(room.piece_bytes());
  }

  const JoinShape::StoredColumns probe = shape->probe.Stored();
  const std::vector<Attribute>& columns = shape->probe.plan->output();
  Stream stream =
      executor.Start(shape->probe.plan, std::move(filters)).Then(Projection(probe.exprs, columns, executor.settings()));
  const Placer probe_placer = PlaceByHash(probe.key_places, count);
  for (HeldRows& rows : ShuffleToDisk(std::move(stream), SchemaOf(columns), probe_placer, executor).Partitions()) {
    const uint32_t piece = rows.PartitionOf(0);
    pieces[piece].probe = std::move(rows);
  }

  std::vector<MorselTask> tasks;
  for (JoinPiece& piece : pieces) AddTasks(shape, std::move(piece), room.piece_bytes(), context, tasks);
  return StreamOfTasks(std::move(tasks));
}

}  // namespace firesteel::core
