#include "exec/sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <functional>
#include <mutex>
#include <vector>

#include "base/threads.h"
#include "exec/sort_digits.h"

// Rows are sorted by their first digit, then each run of rows that tie by its next digit, and so on.
namespace firesteel::core {
namespace {

using Entries = std::span<uint64_t>;

/// The least that is worth handing to another thread.
constexpr size_t kPieceRows = 16'384;

/// Splits at the median in place, so the halves need no merge.
void SortEntries(Entries entries, size_t threads) {
  if (std::ranges::is_sorted(entries)) return;
  if (threads == 1 || entries.size() < 2 * kPieceRows) {
    hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
    return;
  }
  const size_t low_threads = threads / 2;
  const size_t split = entries.size() * low_threads / threads;
  hwy::VQSelect(entries.data(), entries.size(), split, hwy::SortAscending());
  RunInParallel(2, [&](size_t half) {
    SortEntries(half == 0 ? entries.first(split) : entries.subspan(split),
                half == 0 ? low_threads : threads - low_threads);
  });
}

void ForEachPiece(Entries entries, size_t threads, const std::function<void(Entries piece)>& work) {
  ParallelFor(threads, (entries.size() + kPieceRows - 1) / kPieceRows, [&](size_t piece) {
    const Entries rest = entries.subspan(piece * kPieceRows);
    work(rest.first(std::min(rest.size(), kPieceRows)));
  });
}

class Sorter {
 public:
  Sorter(const SortDigits& digits, size_t threads, const QueryContext& context)
      : digits_(digits), threads_(threads), context_(context) {}

  /// `entries` hold their first digits.
  void Sort(Entries entries) {
    SortLongRun({.entries = entries, .level = 0});
    while (!long_runs_.empty()) {
      const Run run = long_runs_.back();
      long_runs_.pop_back();
      ForEachPiece(run.entries, threads_, [&](Entries piece) { digits_.Load(run.level, piece); });
      SortLongRun(run);
    }
  }

 private:
  /// Rows that tie in all digits before `level`.
  struct Run {
    Entries entries;
    size_t level;
  };

  /// All threads share the run, then each takes some of its ties.
  void SortLongRun(const Run& run) {
    context_.ThrowIfCancelled();
    SortEntries(run.entries, threads_);
    if (!digits_.AnyHasDigit(run.level + 1)) return;
    const std::vector<Entries> pieces = CutBetweenTies(run.entries);
    ParallelFor(threads_, pieces.size(), [&](size_t piece) { BreakTies(pieces[piece], run.level); });
  }

  std::vector<Entries> CutBetweenTies(Entries sorted) const {
    std::vector<Entries> pieces;
    while (!sorted.empty()) {
      const uint64_t last_tie = sorted[std::min(kPieceRows, sorted.size()) - 1] | digits_.row_mask();
      const size_t size = std::ranges::upper_bound(sorted, last_tie) - sorted.begin();
      pieces.push_back(sorted.first(size));
      sorted = sorted.subspan(size);
    }
    return pieces;
  }

  /// Finishes entries that are sorted by the digit `level`, except for long runs of ties.
  void BreakTies(Entries sorted, size_t level) {
    std::vector<Run> short_runs;
    FindTies(sorted, level, short_runs);
    while (!short_runs.empty()) {
      context_.ThrowIfCancelled();
      const Run run = short_runs.back();
      short_runs.pop_back();
      digits_.Load(run.level, run.entries);
      SortEntries(run.entries, 1);
      if (digits_.AnyHasDigit(run.level + 1)) FindTies(run.entries, run.level, short_runs);
    }
  }

  void FindTies(Entries sorted, size_t level, std::vector<Run>& short_runs) {
    const uint64_t row_mask = digits_.row_mask();
    for (size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
      const uint64_t last_tie = sorted[begin] | row_mask;
      while (end < sorted.size() && sorted[end] <= last_tie) ++end;
      if (end - begin == 1 || !digits_.HasDigit(level + 1, sorted[begin])) continue;

      const Run run{.entries = sorted.subspan(begin, end - begin), .level = level + 1};
      if (run.entries.size() < 4 * kPieceRows) {
        short_runs.push_back(run);
      } else {
        const std::scoped_lock lock(mutex_);
        long_runs_.push_back(run);
      }
    }
  }

  const SortDigits& digits_;
  size_t threads_;
  const QueryContext& context_;
  std::mutex mutex_;
  std::vector<Run> long_runs_;
};

}  // namespace

Selection SortRows(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t rows, size_t threads,
                   const QueryContext& context) {
  SortDigits digits(keys, directions, rows, threads, context);
  BudgetVector<uint64_t> entries = digits.TakeFirstEntries();
  Sorter(digits, threads, context).Sort(entries);

  BudgetVector<uint32_t> order(rows);
  ForEachPiece(entries, threads, [&, row_mask = digits.row_mask()](Entries piece) {
    std::ranges::transform(piece, order.data() + (piece.data() - entries.data()),
                           [row_mask](uint64_t entry) { return static_cast<uint32_t>(entry & row_mask); });
  });
  return Selection(std::move(order));
}

}  // namespace firesteel::core
