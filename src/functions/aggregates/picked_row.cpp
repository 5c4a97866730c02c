#include "functions/aggregates/picked_row.h"

#include <memory>

#include "column/compare.h"
#include "column/nested.h"
#include "column/vector_builder.h"
#include "functions/aggregates/arguments.h"

namespace firesteel::core {
namespace {

using Choice = PickRule::Choice;

/// Keeps the picked rows in columns of its own, whose row 0 is all NULLs and stands for an empty group. A row that is
/// beaten stays there until such rows outnumber the groups.
class PickedRowAccumulator final : public Accumulator {
 public:
  PickedRowAccumulator(DataType state_type, PickRule rule) : state_type_(std::move(state_type)), rule_(rule) {
    ClearStore();
  }

  void Grow(size_t count) override {
    if (count > picks_.size()) picks_.resize(count, kNone);
  }

  void Update(std::span<const uint32_t> groups, std::span<const Vector> arguments) override {
    const size_t stored = StoredRows();
    BudgetVector<uint32_t> changed;
    WithPicker(arguments[store_.size() - 1], [&](const auto& is_picked) {
      for (size_t row = 0; row < groups.size(); ++row) {
        uint32_t& pick = picks_[groups[row]];
        if (!is_picked(row, pick)) continue;
        if (pick < stored) changed.push_back(groups[row]);
        pick = stored + row;
      }
    });

    // Only the batch's winners are copied.
    BudgetVector<uint32_t> winners(changed.size());
    for (size_t index = 0; index < changed.size(); ++index) {
      winners[index] = std::exchange(picks_[changed[index]], stored + index) - stored;
    }
    const Selection rows(std::move(winners));
    for (size_t column = 0; column < store_.size(); ++column) {
      store_[column].AppendVector(arguments[column].Select(rows));
    }
    DropBeatenRows();
  }

  Vector UpdateRunning(std::span<const uint32_t> groups, std::span<const Vector> arguments,
                       std::span<const uint32_t> stops) override {
    const size_t stored = StoredRows();
    BudgetVector<uint32_t> picks_at_stops;
    WithPicker(arguments[store_.size() - 1], [&](const auto& is_picked) {
      for (size_t row = 0; row < groups.size(); ++row) {
        uint32_t& pick = picks_[groups[row]];
        if (is_picked(row, pick)) pick = stored + row;
        if (row == stops[picks_at_stops.size()]) picks_at_stops.push_back(pick);
      }
    });
    for (size_t column = 0; column < store_.size(); ++column) store_[column].AppendVector(arguments[column]);
    Vector results = store_.front().Finish().Select(Selection(std::move(picks_at_stops)));
    DropBeatenRows();
    return results;
  }

  void Merge(std::span<const uint32_t> groups, const Vector& states) override {
    const NonNullRows rows(groups, {&states, 1});
    std::vector<Vector> columns(store_.size());
    for (size_t column = 0; column < columns.size(); ++column) {
      columns[column] = StructField(rows.arguments()[0], column);
    }
    Update(rows.groups(), columns);
  }

  Vector States(size_t first, size_t count) const override {
    const Selection rows = PicksOf(first, count);
    Buffer empty = Buffer::Allocate(count);
    for (size_t row = 0; row < count; ++row) empty.mutable_data<uint8_t>()[row] = rows[row] == kNone ? 1 : 0;
    return Vector::Struct(state_type_, count, std::move(empty), Stored(rows));
  }

  Vector Results(size_t first, size_t count) const override {
    return store_.front().Finish().Select(PicksOf(first, count));
  }

 private:
  static constexpr uint32_t kNone = 0;
  static constexpr size_t kSpareRows = 64;

  size_t StoredRows() const { return store_.front().size(); }

  Selection PicksOf(size_t first, size_t count) const {
    return Selection(BudgetVector<uint32_t>(picks_.data() + first, picks_.data() + first + count));
  }

  std::vector<Vector> Stored(const Selection& rows) const {
    std::vector<Vector> columns;
    columns.reserve(store_.size());
    for (const VectorBuilder& column : store_) columns.push_back(column.Finish().Select(rows));
    return columns;
  }

  void ClearStore() {
    store_.clear();
    for (const Field& field : state_type_.fields()) store_.emplace_back(field.type).AppendNull();
  }

  void DropBeatenRows() {
    if (StoredRows() < (2 * picks_.size()) + kSpareRows) return;
    BudgetVector<uint32_t> live;
    for (uint32_t& pick : picks_) {
      if (pick == kNone) continue;
      live.push_back(pick);
      pick = live.size();
    }
    const std::vector<Vector> columns = Stored(Selection(std::move(live)));
    ClearStore();
    for (size_t column = 0; column < store_.size(); ++column) store_[column].AppendVector(columns[column]);
  }

  /// Calls `loop` with a function that tells whether a row of `keys` replaces a pick. Picks count the stored rows,
  /// then those of `keys`.
  template <typename Loop>
  void WithPicker(const Vector& keys, const Loop& loop) const {
    const Vector fresh = keys.Flatten();
    const uint8_t* skipped = rule_.skips_nulls ? fresh.nulls() : nullptr;
    const auto loop_with = [&](const auto& beats) {
      loop([&](size_t row, uint32_t pick) {
        return (skipped == nullptr || skipped[row] == 0) && (pick == kNone || beats(row, pick));
      });
    };

    if (rule_.choice == Choice::kFirst || rule_.choice == Choice::kLast) {
      loop_with([last = rule_.choice == Choice::kLast](size_t /*row*/, uint32_t /*pick*/) { return last; });
      return;
    }
    const Vector stored = store_.back().Finish();
    const size_t stored_rows = stored.size();
    const bool largest = rule_.choice == Choice::kLargest;
    const bool on_tie = rule_.later_wins_ties;
    if (!ComparesBySlots(fresh.type())) {
      loop_with([&](size_t row, uint32_t pick) {
        const int order = pick < stored_rows ? CompareRows(fresh, row, stored, pick)
                                             : CompareRows(fresh, row, fresh, pick - stored_rows);
        return order == 0 ? on_tie : (order > 0) == largest;
      });
      return;
    }
    VisitScalarType(fresh.type().physical(), [&]<typename T> {
      loop_with([=, olds = stored.values<T>(), news = fresh.values<T>()](size_t row, uint32_t pick) {
        const T& held = pick < stored_rows ? olds[pick] : news[pick - stored_rows];
        return SlotsEqual(news[row], held) ? on_tie : SlotLess(held, news[row]) == largest;
      });
    });
  }

  DataType state_type_;
  PickRule rule_;
  std::vector<VectorBuilder> store_;
  BudgetVector<uint32_t> picks_;  ///< For each group, its row of the store.
};

}  // namespace

AggregateBinding BindPickedRow(const std::vector<DataType>& columns, PickRule rule) {
  std::vector<Field> fields{{.name = "value", .type = columns.front()}};
  if (columns.size() > 1) fields.push_back({.name = "key", .type = columns.back()});
  const DataType state_type = DataType::Struct(std::move(fields));
  return {.signature = {.result_type = columns.front()},
          .state_type = state_type,
          .new_accumulator = [=] { return std::make_unique<PickedRowAccumulator>(state_type, rule); },
          .order_sensitive = rule.later_wins_ties || rule.choice == Choice::kFirst || rule.choice == Choice::kLast};
}

}  // namespace firesteel::core
