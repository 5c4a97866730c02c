#include "exec/join/spilled_join.h"

#include <optional>
#include <utility>
#include <vector>

#include "exec/expressions.h"
#include "exec/join/probe.h"
#include "exec/morsel_tasks.h"
#include "exec/spill/placers.h"

namespace firesteel::core {
namespace {

/// The rows of both sides whose keys have the same hashes. A side with none is unset.
struct JoinPiece {
  std::optional<HeldRows> build;
  std::optional<HeldRows> probe;
};

/// Belongs to one thread.
class PieceJoiner {
 public:
  PieceJoiner(const JoinShape& shape, size_t piece_bytes, const QueryContext& context)
      : shape_(shape), piece_bytes_(piece_bytes), context_(context) {}

  void Join(JoinPiece piece, const BatchCallback& emit) const {
    // Only a key with very many rows, or a join without keys, leaves more than one part.
    const std::vector<HeldRows> parts =
        piece.build ? std::move(*piece.build).Cut(piece_bytes_) : std::vector<HeldRows>();
    if (parts.size() > 1) {
      JoinParts(parts, piece.probe, emit);
      return;
    }
    JoinTable table(shape_, parts.empty() ? std::vector<Batch>() : parts.front().ReadAll(), 1, context_);
    if (Probe(shape_, table, piece.probe, emit) == Flow::kMore) EmitLoneBuildRows(table, emit);
  }

 private:
  /// All probe rows pass each part in turn. Which of them stay without a match is found by anti joins.
  void JoinParts(const std::vector<HeldRows>& parts, const std::optional<HeldRows>& probe,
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
  size_t piece_bytes_;
  const QueryContext& context_;
};

}  // namespace

Stream StartSpilledJoin(const std::shared_ptr<const JoinShape>& shape, HeldRows build_rows, Executor& executor) {
  const QueryContext& context = executor.context();
  const Room room(context);
  const uint32_t count = room.PieceCount(build_rows.size());
  std::vector<JoinPiece> pieces(count);

  const JoinShape::StoredColumns build = shape->build.Stored();
  const Placer build_placer = PlaceByHash(build.key_places, count);
  for (HeldRows& rows : Shuffle(std::move(build_rows), build.exprs.size(), build_placer, context).Partitions()) {
    const uint32_t piece = rows.PartitionOf(0);
    pieces[piece].build = std::move(rows);
  }

  const JoinShape::StoredColumns probe = shape->probe.Stored();
  const std::vector<Attribute>& columns = shape->probe.plan->output();
  Stream stream = executor.Start(shape->probe.plan).Then(Projection(probe.exprs, columns, executor.settings()));
  const Placer probe_placer = PlaceByHash(probe.key_places, count);
  for (HeldRows& rows : ShuffleToDisk(std::move(stream), SchemaOf(columns), probe_placer, executor).Partitions()) {
    const uint32_t piece = rows.PartitionOf(0);
    pieces[piece].probe = std::move(rows);
  }

  std::vector<MorselTask> tasks;
  for (JoinPiece& piece : pieces) {
    const PieceJoiner joiner(*shape, room.piece_bytes(), context);
    // The task keeps the shape alive for the joiner.
    tasks.push_back(
        {.read = [shape, joiner, piece = std::move(piece)](const BatchCallback& emit) { joiner.Join(piece, emit); }});
  }
  return StreamOfTasks(std::move(tasks));
}

}  // namespace firesteel::core
