#include "exec/sorting.h"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <functional>
#include <mutex>
#include <utility>
#include <vector>

#include "base/threads.h"
#include "exec/row_order.h"
#include "exec/sort_digits.h"

// Rows are sorted by their first digit, then each run of rows that tie by its next digit, and so on.
namespace firesteel::core {
namespace {

using Entries = std::span<uint64_t>;

/// The least that is worth handing to another thread.
constexpr size_t kPieceRows = 16'384;

/// One call of the library's sort cannot be cancelled, so it gets no more than this.
constexpr size_t kMostRowsAtOnce = size_t{1} << 21U;

constexpr size_t kBucketBits = 8;
constexpr size_t kBuckets = size_t{1} << kBucketBits;
constexpr size_t kChunkRows = 65'536;

/// The end of a longer run of ties is found by bisection.
constexpr size_t kLongestScan = 256;

/// A larger part of `rows` is shared among the threads.
size_t MostRowsForOneThread(size_t rows, size_t threads) {
  return threads == 1 ? kMostRowsAtOnce : std::clamp(rows / (2 * threads), kChunkRows, kMostRowsAtOnce);
}

/// Copies `entries` to `target`, bucket by bucket of the highest bits that vary, and gives where each bucket ends.
/// Entries keep their order within a bucket, which is often all the sorting that it needs.
std::array<size_t, kBuckets> Distribute(Entries entries, Entries target, size_t threads, const QueryContext& context) {
  const size_t chunks = (entries.size() + kChunkRows - 1) / kChunkRows;
  const auto for_each_chunk = [&](const std::function<void(size_t chunk, Entries part)>& work) {
    ParallelFor(threads, chunks, [&](size_t chunk) {
      context.ThrowIfCancelled();
      work(chunk, entries.subspan(chunk * kChunkRows, std::min(kChunkRows, entries.size() - (chunk * kChunkRows))));
    });
  };

  std::atomic<uint64_t> varying = 0;
  for_each_chunk([&, first = entries.front()](size_t /*chunk*/, Entries part) {
    uint64_t bits = 0;
    for (const uint64_t entry : part) bits |= entry ^ first;
    varying |= bits;
  });
  const size_t shift = std::max<size_t>(std::bit_width(varying.load()), kBucketBits) - kBucketBits;

  BudgetVector<std::array<uint32_t, kBuckets>> cursors(chunks, std::array<uint32_t, kBuckets>{});
  for_each_chunk([&, shift](size_t chunk, Entries part) {
    uint32_t* counts = cursors[chunk].data();
    for (const uint64_t entry : part) ++counts[(entry >> shift) % kBuckets];
  });
  std::array<size_t, kBuckets> ends{};
  for (uint32_t bucket = 0, total = 0; bucket < kBuckets; ++bucket) {
    for (auto& of_chunk : cursors) total += std::exchange(of_chunk[bucket], total);
    ends[bucket] = total;
  }
  for_each_chunk([&, shift, to = target.data()](size_t chunk, Entries part) {
    uint32_t* next = cursors[chunk].data();
    for (const uint64_t entry : part) to[next[(entry >> shift) % kBuckets]++] = entry;
  });
  return ends;
}

void SortAtOnce(Entries entries) {
  if (!std::ranges::is_sorted(entries)) hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
}

/// Sorts `entries` into `result`, which is either they or `spare`. Buckets need no merge.
void SortByBuckets(Entries entries, Entries spare, Entries result, size_t threads, const QueryContext& context) {
  const std::array<size_t, kBuckets> ends = Distribute(entries, spare, threads, context);
  const size_t most_rows = MostRowsForOneThread(entries.size(), threads);
  const auto part_of = [&](Entries all, size_t bucket) {
    return all.first(ends[bucket]).subspan(bucket == 0 ? 0 : ends[bucket - 1]);
  };
  ParallelFor(threads, kBuckets, [&](size_t bucket) {
    context.ThrowIfCancelled();
    const Entries part = part_of(spare, bucket);
    if (part.size() > most_rows) return;
    SortAtOnce(part);
    if (result.data() != spare.data()) std::ranges::copy(part, part_of(result, bucket).begin());
  });
  for (size_t bucket = 0; bucket < kBuckets; ++bucket) {
    if (part_of(spare, bucket).size() <= most_rows) continue;
    SortByBuckets(part_of(spare, bucket), part_of(entries, bucket), part_of(result, bucket), threads, context);
  }
}

void ForEachPiece(Entries entries, size_t threads, const QueryContext& context,
                  const std::function<void(Entries piece)>& work) {
  ParallelFor(threads, (entries.size() + kPieceRows - 1) / kPieceRows, [&](size_t piece) {
    context.ThrowIfCancelled();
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
    most_rows_alone_ = MostRowsForOneThread(entries.size(), threads_);
    SortLongRun({.entries = entries, .level = 0});
    while (!long_runs_.empty()) {
      const Run run = long_runs_.back();
      long_runs_.pop_back();
      ForEachPiece(run.entries, threads_, context_, [&](Entries piece) { digits_.Load(run.level, piece); });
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
    if (run.entries.size() <= most_rows_alone_) {
      SortAtOnce(run.entries);
    } else if (!IsSorted(run.entries)) {
      if (spare_.size() < run.entries.size()) spare_ = BudgetVector<uint64_t>(run.entries.size());
      SortByBuckets(run.entries, Entries(spare_).first(run.entries.size()), run.entries, threads_, context_);
    }
    if (!digits_.AnyHasDigit(run.level + 1)) return;
    const std::vector<Entries> pieces = CutBetweenTies(run.entries);
    ParallelFor(threads_, pieces.size(), [&](size_t piece) { BreakTies(pieces[piece], run.level); });
  }

  bool IsSorted(Entries entries) const {
    std::atomic<bool> is_sorted = true;
    ForEachPiece(entries, threads_, context_, [&](Entries piece) {
      uint64_t* const end = piece.data() + piece.size();
      if (is_sorted && !std::is_sorted(piece.data() - (piece.data() == entries.data() ? 0 : 1), end)) is_sorted = false;
    });
    return is_sorted;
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
    std::vector<Entries> runs{sorted};
    for (; !runs.empty() && digits_.AnyHasDigit(level + 1); ++level) {
      context_.ThrowIfCancelled();
      std::vector<Entries> ties;
      for (const Entries run : runs) FindTies(run, level, ties);
      // Loading all before sorting any lets their cache misses overlap.
      for (const Entries run : ties) digits_.Load(level + 1, run);
      for (const Entries run : ties) SortAtOnce(run);
      runs = std::move(ties);
    }
  }

  void FindTies(Entries sorted, size_t level, std::vector<Entries>& short_runs) {
    const uint64_t row_mask = digits_.row_mask();
    for (size_t begin = 0, end = 0; begin < sorted.size(); begin = end) {
      const uint64_t last_tie = sorted[begin] | row_mask;
      while (end < sorted.size() && sorted[end] <= last_tie) {
        if (++end - begin == kLongestScan) end = std::ranges::upper_bound(sorted, last_tie) - sorted.begin();
      }
      if (end - begin == 1 || !digits_.HasDigit(level + 1, sorted[begin])) continue;

      const Run run{.entries = sorted.subspan(begin, end - begin), .level = level + 1};
      if (run.entries.size() <= most_rows_alone_) {
        short_runs.push_back(run.entries);
      } else {
        const std::scoped_lock lock(mutex_);
        long_runs_.push_back(run);
      }
    }
  }

  const SortDigits& digits_;
  size_t threads_;
  const QueryContext& context_;
  size_t most_rows_alone_ = 0;
  BudgetVector<uint64_t> spare_;
  std::mutex mutex_;
  std::vector<Run> long_runs_;
};

/// Whether the rows already come in the order of `key`.
bool IsInOrder(const Vector& key, SortDirection direction, size_t threads, const QueryContext& context) {
  std::atomic<bool> is_in_order = true;
  ParallelFor(threads, (key.size() + kPieceRows - 1) / kPieceRows, [&](size_t piece) {
    context.ThrowIfCancelled();
    if (!is_in_order) return;
    const Vector part = key.Slice(piece * kPieceRows, std::min(kPieceRows + 1, key.size() - (piece * kPieceRows)));
    WithRowOrder(part, part, direction, [&, rows = part.size()](auto compare) {
      size_t row = 1;
      while (row < rows && compare(row - 1, row) <= 0) ++row;
      if (row < rows) is_in_order = false;
    });
  });
  return is_in_order;
}

}  // namespace

Selection SortRows(std::span<const Vector> keys, std::span<const SortDirection> directions, size_t rows, size_t threads,
                   const QueryContext& context) {
  // A stable sort has no need of a last key that rises with the rows, as times and ids often do.
  while (!keys.empty() && IsInOrder(keys.back(), directions[keys.size() - 1], threads, context)) {
    keys = keys.first(keys.size() - 1);
  }
  SortDigits digits(keys, directions.first(keys.size()), rows, threads, context);
  BudgetVector<uint64_t> entries = digits.TakeFirstEntries();
  Sorter(digits, threads, context).Sort(entries);

  BudgetVector<uint32_t> order(rows);
  ForEachPiece(entries, threads, context, [&, row_mask = digits.row_mask()](Entries piece) {
    std::ranges::transform(piece, order.data() + (piece.data() - entries.data()),
                           [row_mask](uint64_t entry) { return static_cast<uint32_t>(entry & row_mask); });
  });
  return Selection(std::move(order));
}

}  // namespace firesteel::core
