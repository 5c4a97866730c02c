#include "eval/list_folds.h"

#include <algorithm>
#include <numeric>

#include "column/scatter.h"
#include "functions/collections/elements.h"

namespace firesteel::core {
namespace {

constexpr ErrorClass kComparatorGaveNull{"COMPARATOR_RETURNS_NULL", "22004", ErrorKind::kRuntime};

std::span<const ListEntry> EntriesOf(const Vector& lists) { return {lists.values<ListEntry>(), lists.size()}; }

/// The element at `position` in the list of each of `rows`.
Selection ElementsAt(uint32_t position, std::span<const ListEntry> entries, const Selection& rows) {
  BudgetVector<uint32_t> elements(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) elements[i] = entries[rows[i]].offset + position;
  return Selection(std::move(elements));
}

/// Two neighbouring sorted runs of one list, partly merged. Indices are places in the order.
struct Merge {
  uint32_t row;
  uint32_t left;
  uint32_t left_end;
  uint32_t right;
  uint32_t right_end;
  uint32_t output;
};

class ListSorter {
 public:
  ListSorter(const Vector& lists, CompiledLambda& compare)
      : lists_(lists), compare_(compare), order_(lists.child().size()) {
    std::iota(order_.begin(), order_.end(), 0);
  }

  Selection Sort() && {
    for (uint32_t width = 1; StartMerges(width); width *= 2) {
      merged_ = order_;
      while (!merges_.empty()) Advance();
      order_.swap(merged_);
    }
    return Selection(std::move(order_));
  }

 private:
  bool StartMerges(uint32_t width) {
    for (uint32_t row = 0; row < lists_.size(); ++row) {
      const ListEntry list = EntriesOf(lists_)[row];
      const uint64_t end = uint64_t{list.offset} + list.size;
      for (uint64_t left = list.offset; left + width < end; left += uint64_t{2} * width) {
        const auto start = static_cast<uint32_t>(left);
        const auto right_end = static_cast<uint32_t>(std::min(end, left + (uint64_t{2} * width)));
        merges_.push_back({row, start, start + width, start + width, right_end, start});
      }
    }
    return !merges_.empty();
  }

  /// As Java's sort does, it asks whether the later element is the smaller.
  Vector CompareHeads() {
    BudgetVector<uint32_t> rows(merges_.size());
    BudgetVector<uint32_t> earlier(merges_.size());
    BudgetVector<uint32_t> later(merges_.size());
    for (size_t i = 0; i < merges_.size(); ++i) {
      rows[i] = merges_[i].row;
      earlier[i] = order_[merges_[i].left];
      later[i] = order_[merges_[i].right];
    }
    const Vector& elements = lists_.child();
    return compare_.Call(Selection(std::move(rows)), {elements.Select(Selection(std::move(later))),
                                                      elements.Select(Selection(std::move(earlier)))});
  }

  void Advance() {
    const VectorReader<int32_t> signs(CompareHeads());
    size_t unfinished = 0;
    for (size_t i = 0; i < merges_.size(); ++i) {
      if (signs.IsNull(i)) Fail(kComparatorGaveNull, "The comparator of array_sort gave NULL. It must give a number.");
      Merge merge = merges_[i];
      merged_[merge.output++] = order_[signs[i] < 0 ? merge.right++ : merge.left++];
      if (merge.left < merge.left_end && merge.right < merge.right_end) {
        merges_[unfinished++] = merge;
      } else {
        // What is left of the right run is in its place already.
        std::copy(order_.data() + merge.left, order_.data() + merge.left_end, merged_.data() + merge.output);
      }
    }
    merges_.resize(unfinished);
  }

  const Vector& lists_;
  CompiledLambda& compare_;
  BudgetVector<uint32_t> order_;
  BudgetVector<uint32_t> merged_;
  BudgetVector<Merge> merges_;
};

}  // namespace

Vector FoldLists(const Vector& lists, const Vector& starts, CompiledLambda& merge) {
  // With the longest lists first, those that are still open are always a prefix.
  const std::span<const ListEntry> entries = EntriesOf(lists);
  BudgetVector<uint32_t> by_size(lists.size());
  std::iota(by_size.begin(), by_size.end(), 0);
  std::ranges::stable_sort(by_size, std::greater(), [&](uint32_t row) { return entries[row].size; });
  Selection rows(std::move(by_size));

  std::vector<ScatteredRows> finished;
  Vector totals = starts.Select(rows);
  for (uint32_t position = 0;; ++position) {
    size_t open = rows.size();
    while (open > 0 && entries[rows[open - 1]].size == position) --open;
    if (const size_t count = rows.size() - open; count > 0) {
      finished.push_back({totals.Slice(open, count).WithType(starts.type()), rows.Slice(open, count)});
    }
    if (open == 0) return Scatter(starts.type(), lists.size(), finished);
    rows = rows.Slice(0, open);
    totals = merge.Call(rows, {totals.Slice(0, open), lists.child().Select(ElementsAt(position, entries, rows))});
  }
}

Vector TestUntil(bool deciding, const Vector& lists, CompiledLambda& test) {
  const std::span<const ListEntry> entries = EntriesOf(lists);
  const size_t size = lists.child().size();
  Buffer values = Buffer::Zeroed(size);
  Buffer nulls = Buffer::Allocate(size);
  std::fill_n(nulls.mutable_data<uint8_t>(), size, 1);
  BudgetVector<uint32_t> open;
  for (uint32_t row = 0; row < lists.size(); ++row) {
    if (entries[row].size > 0) open.push_back(row);
  }
  for (uint32_t position = 0; !open.empty(); ++position) {
    const Selection rows(std::exchange(open, {}));
    const Selection elements = ElementsAt(position, entries, rows);
    const VectorReader<int8_t> results(test.Call(rows, {lists.child().Select(elements)}));
    for (size_t i = 0; i < rows.size(); ++i) {
      values.mutable_data<int8_t>()[elements[i]] = results[i];
      nulls.mutable_data<uint8_t>()[elements[i]] = results.IsNull(i) ? 1 : 0;
      const bool decides = !results.IsNull(i) && (results[i] != 0) == deciding;
      if (!decides && position + 1 < entries[rows[i]].size) open.push_back(rows[i]);
    }
  }
  return Vector::Flat(TypeId::kBoolean, size, std::move(values), std::move(nulls));
}

Vector SortLists(const Vector& lists, CompiledLambda& compare) {
  return WithElements(lists, lists.type(), lists.child().Select(ListSorter(lists, compare).Sort()));
}

}  // namespace firesteel::core
