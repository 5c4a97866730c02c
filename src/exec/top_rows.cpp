#include "exec/top_rows.h"

#include <algorithm>
#include <memory>
#include <vector>

#include "base/memory_reclaim.h"
#include "column/vector_builder.h"
#include "exec/ordered_sinks.h"
#include "exec/row_order.h"
#include "exec/slices.h"

namespace firesteel::core {
namespace {

/// The rows that one thread has seen and that may be among the top ones. After the input's columns comes each row's
/// morsel; within one morsel, rows that tie stay in their order of arrival.
class Candidates final : public Consumer {
 public:
  Candidates(const Schema& schema, const SortColumns& keys, size_t limit, RowStore& store, const QueryContext& context)
      : schema_(schema), keys_(keys), limit_(limit), store_(store), context_(context), room_(context) {
    Take();
  }

  Flow Push(Batch batch) override {
    const auto morsel = static_cast<int64_t>(batch.position().morsel);
    if (!threshold_.empty()) batch = batch.Select(RowsBeforeThreshold(batch, 0));
    if (batch.size() == 0) return Flow::kMore;
    std::vector<Vector> columns = batch.columns();
    columns.push_back(Vector::Constant(Value::Long(morsel), batch.size()));
    Append({std::move(columns), batch.size()});
    // Waiting for as many rows as are kept bounds the work per row.
    if (size() > limit_ && size() - limit_ >= std::max(limit_, kMinSurplus)) Prune();
    // Every thread holds about as much, and may need twice that when its columns next grow.
    const size_t copies = 2 * context_.threads();
    if (!room_.Allows({.rows = size() * copies, .bytes = bytes_ * copies})) HandOver();
    return Flow::kMore;
  }

  void Finish() override { HandOver(); }

 private:
  static constexpr size_t kMinSurplus = 256;

  size_t size() const { return columns_.back().size(); }

  void Append(const Batch& rows) {
    const int64_t before = NetBytesOfThisThread();
    for (size_t index = 0; index < columns_.size(); ++index) columns_[index].AppendVector(rows.column(index));
    bytes_ += static_cast<size_t>(std::max<int64_t>(0, NetBytesOfThisThread() - before));
  }

  /// Gives the rows, and starts again with none.
  Batch Take() {
    std::vector<Vector> columns;
    for (const VectorBuilder& column : std::exchange(columns_, {})) columns.push_back(column.Finish());
    for (const Field& field : schema_) columns_.emplace_back(field.type);
    bytes_ = 0;
    const size_t rows = columns.empty() ? 0 : columns.back().size();
    return {std::move(columns), rows};
  }

  void HandOver() {
    if (size() > limit_) Prune();
    ForEachSlice(Take(), context_, [this](const Batch& slice, size_t /*first*/) { store_.Add(slice); });
  }

  /// The rows that sort before the threshold by the keys from `key` on. A row that ties came later, so it loses.
  Selection RowsBeforeThreshold(const Batch& batch, size_t key) const {
    const size_t rows = batch.size();
    BudgetVector<uint8_t> before(rows);
    BudgetVector<uint8_t> tied(rows);
    WithRowOrder(batch.column(keys_.indices[key]), threshold_[key], keys_.directions[key],
                 [rows, before = before.data(), tied = tied.data()](auto compare) {
                   for (size_t row = 0; row < rows; ++row) {
                     const int order = compare(row, 0);
                     before[row] = order < 0 ? 1 : 0;
                     tied[row] = order == 0 ? 1 : 0;
                   }
                 });
    if (key + 1 < threshold_.size()) {
      const Selection ties = Selection::OfFlags(tied.data(), rows);
      if (ties.size() > 0) {
        for (const uint32_t tie : RowsBeforeThreshold(batch.Select(ties), key + 1)) before[ties[tie]] = 1;
      }
    }
    return Selection::OfFlags(before.data(), rows);
  }

  void Prune() {
    CheckSortableRows(size());
    const Batch all = Take();
    const Batch kept = all.Select(keys_.Sort(all.columns(), all.size(), 1, context_).Slice(0, limit_));
    ForEachSlice(kept, context_, [this](const Batch& slice, size_t /*first*/) { Append(slice); });
    threshold_ = Compact(PickColumns(kept.Slice(limit_ - 1, 1), keys_.indices)).columns();
  }

  const Schema& schema_;
  const SortColumns& keys_;
  size_t limit_;
  RowStore& store_;
  const QueryContext& context_;
  Room room_;

  std::vector<VectorBuilder> columns_;
  size_t bytes_ = 0;
  std::vector<Vector> threshold_;  ///< The keys of the last row that the latest pruning kept.
};

}  // namespace

HeldRows FindTopCandidates(const PlanPtr& input, const SortColumns& keys, size_t limit, Executor& executor) {
  const QueryContext& context = executor.context();
  Schema schema = SchemaOf(input->output());
  schema.push_back({.type = TypeId::kLong});
  RowStore store(schema, context);
  executor.Run(executor.Start(input),
               {.new_consumer = [&] { return std::make_unique<Candidates>(schema, keys, limit, store, context); }});
  return store.Finish();
}

}  // namespace firesteel::core
