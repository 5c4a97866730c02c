#include "exec/top_rows.h"

#include <algorithm>
#include <deque>
#include <memory>
#include <vector>

#include "column/vector_builder.h"
#include "exec/row_order.h"

namespace firesteel::core {
namespace {

/// The rows that one thread has seen and that may be among the top ones. After the input's columns comes each row's
/// morsel; within one morsel, rows that tie stay in their order of arrival.
class Candidates {
 public:
  Candidates(const std::vector<DataType>& types, const SortColumns& keys, size_t limit, const QueryContext& context)
      : keys_(keys), limit_(limit), context_(context), columns_(types.begin(), types.end()) {}

  void Offer(Batch batch) {
    const auto morsel = static_cast<int64_t>(batch.position().morsel);
    if (!threshold_.empty()) batch = batch.Select(RowsBeforeThreshold(batch, 0));
    if (batch.size() == 0) return;
    for (size_t index = 0; index < batch.column_count(); ++index) columns_[index].AppendVector(batch.column(index));
    columns_.back().AppendVector(Vector::Constant(Value::Long(morsel), batch.size()));
    // Waiting for as many rows as are kept bounds the work per row.
    if (size() > limit_ && size() - limit_ >= std::max(limit_, kMinSurplus)) Prune();
  }

  size_t size() const { return columns_.back().size(); }
  Vector column(size_t index) const { return columns_[index].Finish(); }

 private:
  static constexpr size_t kMinSurplus = 256;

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
    std::vector<Vector> all(columns_.size());
    for (size_t index = 0; index < all.size(); ++index) all[index] = column(index);
    const Selection kept = keys_.Sort(all, size(), 1, context_).Slice(0, limit_);
    for (size_t index = 0; index < all.size(); ++index) {
      columns_[index] = VectorBuilder(all[index].type());
      columns_[index].AppendVector(all[index].Select(kept));
    }
    threshold_.clear();
    for (const size_t index : keys_.indices) threshold_.push_back(column(index).Slice(limit_ - 1, 1));
  }

  const SortColumns& keys_;
  size_t limit_;
  const QueryContext& context_;
  std::vector<VectorBuilder> columns_;
  std::vector<Vector> threshold_;  ///< The keys of the last row that the latest pruning kept.
};

class CandidateConsumer final : public Consumer {
 public:
  explicit CandidateConsumer(Candidates& candidates) : candidates_(candidates) {}

  Flow Push(Batch batch) override {
    candidates_.Offer(std::move(batch));
    return Flow::kMore;
  }

 private:
  Candidates& candidates_;
};

}  // namespace

SortedRows FindTopRows(const PlanPtr& input, const SortColumns& keys, size_t limit, Executor& executor) {
  const QueryContext& context = executor.context();
  std::vector<DataType> types;
  for (const Attribute& column : input->output()) types.push_back(column.type);
  types.emplace_back(TypeId::kLong);

  std::deque<Candidates> threads;
  executor.Run(executor.Start(input), {.new_consumer = [&] {
                 return std::make_unique<CandidateConsumer>(threads.emplace_back(types, keys, limit, context));
               }});

  SortedRows top;
  for (size_t index = 0; index < types.size(); ++index) {
    std::vector<Vector> parts;
    parts.reserve(threads.size());
    for (const Candidates& candidates : threads) parts.push_back(candidates.column(index));
    top.columns.push_back(Concatenate(types[index], parts));
  }
  const size_t rows = top.columns.back().size();
  CheckSortableRows(rows);

  SortColumns keys_then_morsel = keys;
  keys_then_morsel.indices.push_back(types.size() - 1);
  keys_then_morsel.directions.emplace_back();
  top.order = keys_then_morsel.Sort(top.columns, rows, context.threads(), context).Slice(0, std::min(limit, rows));
  return top;
}

}  // namespace firesteel::core
