#include "exec/join/probe.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "column/scatter.h"
#include "eval/evaluator.h"

namespace firesteel::core {
namespace {

struct Pairs {
  Selection probe_rows;
  Selection build_rows;
};

std::vector<Vector> NullColumns(std::span<const Attribute> columns, size_t rows) {
  std::vector<Vector> nulls;
  nulls.reserve(columns.size());
  for (const Attribute& column : columns) nulls.push_back(Vector::Null(column.type, rows));
  return nulls;
}

Selection RowsWithId(const Selection& ids) {
  const size_t size = ids.size();
  const uint32_t* id = ids.data();
  Buffer flags = Buffer::Allocate(size);
  auto* has_id = flags.mutable_data<uint8_t>();
  for (size_t row = 0; row < size; ++row) has_id[row] = id[row] != kNoId ? 1 : 0;
  return Selection::OfFlags(has_id, size);
}

/// Some of the build rows of each key: `count` of them, or as many as there are, after the first `skipped`.
struct Stretch {
  uint32_t skipped = 0;
  uint32_t count = kNoId;
};

/// Lists the build rows of each probe row's key, a batch at a time.
class PairExpander {
 public:
  /// Row rows[i] has the key ids[i]. One whose id is kNoId is paired with the table's row of NULLs.
  PairExpander(const JoinTable& table, Selection rows, Selection ids, Stretch stretch)
      : table_(table), rows_(std::move(rows)), ids_(std::move(ids)), stretch_(stretch) {}

  bool done() const { return next_ == rows_.size(); }

  Pairs Next() {
    Buffer probe_buffer = Buffer::Allocate<uint32_t>(kBatchRows + kBlock);
    Buffer build_buffer = Buffer::Allocate<uint32_t>(kBatchRows + kBlock);
    const size_t count = Fill(probe_buffer.mutable_data<uint32_t>(), build_buffer.mutable_data<uint32_t>());
    return {{std::move(probe_buffer), count}, {std::move(build_buffer), count}};
  }

 private:
  /// Pairs are written in whole blocks, so a few matches a row cost no unpredictable branch.
  static constexpr uint32_t kBlock = 8;

  size_t Fill(uint32_t* __restrict probe_rows, uint32_t* __restrict build_rows) {
    const uint32_t* first_rows = table_.first_rows();
    const uint32_t* rows = rows_.data();
    const uint32_t* ids = ids_.data();
    const size_t end = rows_.size();
    const uint32_t null_row = table_.size();
    const Stretch stretch = stretch_;
    size_t count = 0;
    size_t next = next_;
    for (uint32_t skipped = std::exchange(given_, 0); next < end; ++next, skipped = 0) {
      const uint32_t id = ids[next];
      const uint32_t first = id == kNoId ? null_row : first_rows[id] + stretch.skipped + skipped;
      const uint32_t matches = id == kNoId ? 1 : std::min(first_rows[id + 1] - first, stretch.count - skipped);
      const auto taken = static_cast<uint32_t>(std::min<size_t>(matches, kBatchRows - count));
      for (uint32_t block = 0; block < taken; block += kBlock) {
        for (uint32_t i = 0; i < kBlock; ++i) probe_rows[count + block + i] = rows[next];
        for (uint32_t i = 0; i < kBlock; ++i) build_rows[count + block + i] = first + block + i;
      }
      count += taken;
      if (taken < matches) {
        given_ = skipped + taken;
        break;
      }
    }
    next_ = next;
    return count;
  }

  const JoinTable& table_;
  Selection rows_;
  Selection ids_;
  Stretch stretch_;
  size_t next_ = 0;
  uint32_t given_ = 0;  ///< Pairs already given for the next row.
};

class Probe final : public Consumer {
 public:
  Probe(const JoinShape& shape, JoinTable& table, const QueryContext& context, Consumer& next)
      : shape_(shape),
        table_(table),
        context_(context),
        next_(next),
        keys_(shape.probe.keys, shape.probe.plan->output(), context.settings()) {
    if (shape.residual != nullptr) {
      residual_.emplace(shape.residual, shape.InOutputOrder(shape.probe.plan->output(), shape.build.plan->output()),
                        context.settings());
    }
    if (shape.probe_test != nullptr && !table.keys_are_unique()) {
      probe_test_.emplace(shape.probe_test, shape.probe.plan->output(), context.settings());
    }
  }

  Flow Push(Batch batch) override {
    Buffer buffer = Buffer::Allocate<uint32_t>(batch.size());
    table_.Find(keys_.Evaluate(batch), batch.size(), buffer.mutable_data<uint32_t>());
    if (residual_) return JoinWithResidual(batch, {std::move(buffer), batch.size()});
    if (shape_.gives_pairs) return JoinByKeys(batch, std::move(buffer));
    return TestByKeys(batch, {std::move(buffer), batch.size()});
  }

 private:
  static constexpr uint32_t kFirstTries = 4;

  /// Calls `visit` with batches of the pairs that have equal keys.
  template <typename Visit>
  Flow ForEachPairs(const Selection& rows, const Selection& all_ids, Visit visit, Stretch stretch = {}) {
    if (rows.size() == 0) return Flow::kMore;
    const Selection ids = rows.size() == all_ids.size() ? all_ids : all_ids.Select(rows);
    if (table_.keys_are_unique()) return visit(Pairs{rows, ids});
    for (PairExpander expander(table_, rows, ids, stretch); !expander.done();) {
      context_.ThrowIfCancelled();
      if (visit(expander.Next()) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  /// The same for a semi or anti join of the build rows. One match settles such a row, so it is not paired again.
  template <typename Visit>
  void ForEachOpenPairs(const Selection& rows, const Selection& ids, Visit visit) {
    const uint32_t* first_rows = table_.first_rows();
    if (open_rows_.empty()) {
      open_rows_.resize(table_.size());
      std::iota(open_rows_.begin(), open_rows_.end(), uint32_t{0});
      open_ends_.assign(first_rows + 1, first_rows + table_.key_count() + 1);
    }
    BudgetVector<uint32_t> probe_rows;
    BudgetVector<uint32_t> build_rows;
    const auto flush = [&] {
      context_.ThrowIfCancelled();
      visit(Pairs{Selection(std::exchange(probe_rows, {})), Selection(std::exchange(build_rows, {}))});
    };
    for (const uint32_t row : rows) {
      const uint32_t id = ids[row];
      uint32_t kept = first_rows[id];
      for (uint32_t place = kept; place < open_ends_[id]; ++place) {
        const uint32_t build_row = open_rows_[place];
        if (table_.IsMatched(build_row)) continue;
        open_rows_[kept++] = build_row;
        probe_rows.push_back(row);
        build_rows.push_back(build_row);
        if (build_rows.size() == kBatchRows) flush();
      }
      open_ends_[id] = kept;
    }
    if (!build_rows.empty()) flush();
  }

  /// Unmatched rows keep their place among the others.
  Flow JoinByKeys(const Batch& batch, Buffer id_buffer) {
    const bool keeps_all = shape_.probe.lone_rows == LoneRows::kUnmatched;
    if (keeps_all && table_.keys_are_unique()) {
      const uint32_t null_row = table_.size();
      for (uint32_t& id : std::span(id_buffer.mutable_data<uint32_t>(), batch.size())) id = std::min(id, null_row);
    }
    const Selection ids(std::move(id_buffer), batch.size());
    return ForEachPairs(keeps_all ? AllRows(batch.size()) : RowsWithId(ids), ids, [&](const Pairs& pairs) {
      MarkBuildRows(pairs.build_rows);
      return next_.Push(Joined(batch, pairs));
    });
  }

  /// A semi or anti join needs no pairs.
  Flow TestByKeys(const Batch& batch, const Selection& ids) {
    const Selection matched = RowsWithId(ids);
    if (shape_.build.lone_rows == LoneRows::kNone) return PushLoneRows(batch, matched);
    if (table_.keys_are_unique()) {
      MarkBuildRows(ids.Select(matched));
      return Flow::kMore;
    }
    const uint32_t* first_rows = table_.first_rows();
    for (const uint32_t id : ids.Select(matched)) {
      if (table_.IsMatched(first_rows[id])) continue;
      for (uint32_t row = first_rows[id]; row < first_rows[id + 1]; ++row) table_.MarkMatched(row);
    }
    return Flow::kMore;
  }

  Flow JoinWithResidual(const Batch& batch, const Selection& ids) {
    BudgetVector<uint8_t> matched(batch.size(), 0);
    const auto test_pairs = [&](const Pairs& pairs) {
      const Batch joined = Joined(batch, pairs);
      const Selection kept = residual_->Matches(joined);
      for (const uint32_t pair : kept) matched[pairs.probe_rows[pair]] = 1;
      MarkBuildRows(pairs.build_rows.Select(kept));
      return shape_.gives_pairs ? next_.Push(joined.Select(kept)) : Flow::kMore;
    };
    Selection rows = RowsWithId(ids);
    if (probe_test_ && rows.size() > 0) rows = rows.Select(probe_test_->Matches(batch.Select(rows)));
    if (shape_.gives_pairs || table_.keys_are_unique()) {
      if (ForEachPairs(rows, ids, test_pairs) == Flow::kEnough) return Flow::kEnough;
    } else if (shape_.build.lone_rows != LoneRows::kNone) {
      ForEachOpenPairs(rows, ids, test_pairs);
    } else {
      // One match settles a row, so each tries a few partners, then twice as many, and so on.
      for (Stretch stretch{.count = kFirstTries}; rows.size() > 0;
           stretch = {stretch.skipped + stretch.count, stretch.skipped + stretch.count}) {
        ForEachPairs(rows, ids, test_pairs, stretch);
        rows = Unsettled(rows, ids, matched, uint64_t{stretch.skipped} + stretch.count);
      }
    }
    if (shape_.probe.lone_rows == LoneRows::kNone) return Flow::kMore;
    return PushLoneRows(batch, Selection::OfFlags(matched.data(), matched.size()));
  }

  /// Those of `rows` that have no match among their first `tried` partners, and have more.
  Selection Unsettled(const Selection& rows, const Selection& ids, std::span<const uint8_t> matched,
                      uint64_t tried) const {
    const uint32_t* first_rows = table_.first_rows();
    BudgetVector<uint32_t> unsettled;
    for (const uint32_t row : rows) {
      if (matched[row] == 0 && first_rows[ids[row] + 1] - first_rows[ids[row]] > tried) unsettled.push_back(row);
    }
    return Selection(std::move(unsettled));
  }

  Flow PushLoneRows(const Batch& batch, const Selection& matched) {
    Batch lone =
        batch.Select(shape_.probe.lone_rows == LoneRows::kMatched ? matched : OtherRows(matched, batch.size()));
    if (!shape_.gives_pairs) return next_.Push(std::move(lone));
    return next_.Push(
        {shape_.InOutputOrder(lone.columns(), NullColumns(shape_.build.plan->output(), lone.size())), lone.size()});
  }

  void MarkBuildRows(const Selection& rows) {
    if (shape_.build.lone_rows == LoneRows::kNone) return;
    for (const uint32_t row : rows) table_.MarkMatched(row);
  }

  /// No value is copied: both sides' columns become dictionaries.
  Batch Joined(const Batch& batch, const Pairs& pairs) const {
    const size_t size = pairs.probe_rows.size();
    const bool each_row_once = table_.keys_are_unique() && size == batch.size();
    std::vector<Vector> build_columns;
    build_columns.reserve(table_.columns().size());
    for (const Vector& column : table_.columns()) {
      build_columns.push_back(column.size() == 1 ? column.Repeat(0, size) : column.Select(pairs.build_rows));
    }
    std::vector<Vector> probe_columns = each_row_once ? batch.columns() : SelectRows(batch.columns(), pairs.probe_rows);
    return {shape_.InOutputOrder(std::move(probe_columns), std::move(build_columns)), size, batch.position()};
  }

  /// Columns that are dictionaries with the same indices, as after another join, share the new indices too.
  static std::vector<Vector> SelectRows(std::vector<Vector> columns, const Selection& rows) {
    Selection old_indices;
    Selection new_indices;
    for (Vector& column : columns) {
      if (!column.is_dictionary()) {
        column = column.Select(rows);
        continue;
      }
      if (column.indices().data() != old_indices.data()) {
        old_indices = column.indices();
        new_indices = old_indices.Select(rows);
      }
      column = column.base().Select(new_indices);
    }
    return columns;
  }

  const JoinShape& shape_;
  JoinTable& table_;
  const QueryContext& context_;
  Consumer& next_;
  Evaluator keys_;
  std::optional<RowFilter> residual_;
  std::optional<RowFilter> probe_test_;
  BudgetVector<uint32_t> open_rows_;  ///< From each key's first row on, those of its rows not yet seen to match.
  BudgetVector<uint32_t> open_ends_;  ///< For each key, where they end.
};

}  // namespace

std::unique_ptr<Consumer> MakeProbe(const JoinShape& shape, JoinTable& table, const QueryContext& context,
                                    Consumer& next) {
  return std::make_unique<Probe>(shape, table, context, next);
}

Batch LoneBuildRows(const JoinShape& shape, JoinTable& table, size_t first, size_t count) {
  BudgetVector<uint32_t> rows;
  for (auto row = static_cast<uint32_t>(first); row < first + count; ++row) {
    if (table.IsMatched(row) == (shape.build.lone_rows == LoneRows::kMatched)) rows.push_back(row);
  }
  Batch lone = Batch(table.columns(), table.size()).Select(Selection(std::move(rows)));
  if (!shape.gives_pairs) return lone;
  return {shape.InOutputOrder(NullColumns(shape.probe.plan->output(), lone.size()), lone.columns()), lone.size()};
}

}  // namespace firesteel::core
