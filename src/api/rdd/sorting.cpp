#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <bit>
#include <deque>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "api/rdd/records.h"
#include "firesteel/rdd/lineage.h"
#include "firesteel/rdd/pair_steps.h"

namespace firesteel::core {
namespace {

/// Records that are sorted in memory, eight bytes of their keys at a time.
class Run {
 public:
  explicit Run(bool ascending) : ascending_(ascending) {}

  size_t bytes() const { return bytes_ + (entries_.capacity() * sizeof(Entry)); }

  void Add(Buffer block) {
    size_t offset = 0;  // Small, since a block ends with the record that fills it.
    for (Reader in(ViewOf(block)); !in.empty();) {
      const Record record = Record::Read(in);
      entries_.push_back(EntryOf(record.key, (blocks_.size() << kOffsetBits) | offset));
      offset = record.value.data() + record.value.size() - block.data();
    }
    bytes_ += block.size();
    blocks_.push_back(std::move(block));
  }

  /// Gives every record in order, and is then empty.
  void Drain(const detail::Task& task, const auto& take) {
    constexpr size_t kLookahead = 16;
    Sort(entries_, 0);
    for (size_t i = 0; i < entries_.size() && !task.stopped(); ++i) {
      if (i % kBatchRows == 0) task.throwIfCancelled();
      const char* soon = BytesOf(entries_[std::min(i + kLookahead, entries_.size() - 1)]).data();
      __builtin_prefetch(soon);
      __builtin_prefetch(soon + MemoryBudget::kPadding);
      take(RecordOf(entries_[i]));
    }
    *this = Run(ascending_);
  }

 private:
  static constexpr size_t kDigitBytes = 8;
  static constexpr unsigned kOffsetBits = 24;
  static constexpr unsigned kPlaceBits = 56;

  /// From the top: a digit of the key; how many of its bytes the key has, or one more if it goes on; and the place of
  /// the record, which is a block and an offset.
  using Entry = hwy::uint128_t;

  Entry EntryOf(std::string_view rest_of_key, uint64_t place) const {
    uint64_t word = 0;
    if (rest_of_key.size() >= kDigitBytes) {
      std::memcpy(&word, rest_of_key.data(), kDigitBytes);
    } else {
      std::memcpy(&word, rest_of_key.data(), rest_of_key.size());
    }
    const uint64_t flip = ascending_ ? 0 : ~uint64_t{0};
    return {.lo = ((std::min(rest_of_key.size(), kDigitBytes + 1) ^ flip) << kPlaceBits) | place,
            .hi = std::byteswap(word) ^ flip};
  }
  bool GoesOn(const Entry& entry) const { return (ascending_ ? entry.lo : ~entry.lo) >> kPlaceBits > kDigitBytes; }
  static uint64_t PlaceOf(const Entry& entry) { return entry.lo % (uint64_t{1} << kPlaceBits); }

  std::string_view BytesOf(const Entry& entry) const {
    return ViewOf(blocks_[PlaceOf(entry) >> kOffsetBits]).substr(entry.lo % (uint64_t{1} << kOffsetBits));
  }
  Record RecordOf(const Entry& entry) const {
    Reader in(BytesOf(entry));
    return Record::Read(in);
  }

  void Sort(std::span<Entry> entries, size_t depth) {
    hwy::VQSort(entries.data(), entries.size(), hwy::SortAscending());
    for (size_t begin = 0, end = 0; begin < entries.size(); begin = end) {
      const Entry& first = entries[begin];
      for (++end; end < entries.size() && GoesOn(first) && entries[end].hi == first.hi && GoesOn(entries[end]);) ++end;
      if (end - begin == 1) continue;
      const std::span<Entry> tied = entries.subspan(begin, end - begin);
      for (Entry& entry : tied) entry = EntryOf(RecordOf(entry).key.substr(depth + kDigitBytes), PlaceOf(entry));
      if (depth < kDeepest) {
        Sort(tied, depth + kDigitBytes);
      } else {
        SortByWholeKeys(tied);
      }
    }
  }

  void SortByWholeKeys(std::span<Entry> entries) const {
    std::ranges::stable_sort(entries, [&](const Entry& left, const Entry& right) {
      return ascending_ ? RecordOf(left).key < RecordOf(right).key : RecordOf(left).key > RecordOf(right).key;
    });
  }

  static constexpr size_t kDeepest = 256;

  bool ascending_;
  std::vector<Buffer> blocks_;
  size_t bytes_ = 0;
  BudgetVector<Entry> entries_;
};

/// A sorted run that did not fit in memory.
struct SpilledRun {
  Spool blocks;
  size_t next_block = 0;
  Reader rest{{}};
  Record head;

  bool Advance() {
    if (rest.empty() && next_block == blocks.size()) return false;
    if (rest.empty()) rest = Reader(ViewOf(blocks.Read(next_block++)));
    head = Record::Read(rest);
    return true;
  }
};

void Merge(std::deque<SpilledRun>& runs, bool ascending, const detail::Task& task,
           const detail::Callback<std::string_view>& consume) {
  const auto comes_later = [&](size_t left, size_t right) {
    const int order = runs[left].head.key.compare(runs[right].head.key);
    return order == 0 ? left > right : (order > 0) == ascending;
  };
  std::vector<size_t> heap;
  for (size_t run = 0; run < runs.size(); ++run) {
    if (runs[run].Advance()) heap.push_back(run);
  }
  std::ranges::make_heap(heap, comes_later);
  while (!heap.empty() && !task.stopped()) {
    task.throwIfCancelled();
    std::ranges::pop_heap(heap, comes_later);
    consume(runs[heap.back()].head.value);
    if (runs[heap.back()].Advance()) {
      std::ranges::push_heap(heap, comes_later);
    } else {
      heap.pop_back();
    }
  }
}

/// Each key of a sample stands for `weight` records.
struct KeySample {
  double weight = 0;
  std::vector<std::string> keys;

  auto fields() { return std::tie(weight, keys); }
};

struct SampleKeys {
  void operator()(detail::Task& task, size_t size) const {
    detail::Random random(0, task.partition());
    KeySample sample;
    size_t seen = 0;
    detail::forEachRecord(task, [&](std::string_view key, Reader /*value*/) {
      if (++seen <= size) {
        sample.keys.emplace_back(key);
      } else if (const size_t place = random.next() % seen; place < size) {
        sample.keys[place] = key;
      }
    });
    if (seen == 0) return;
    sample.weight = static_cast<double>(seen) / static_cast<double>(sample.keys.size());
    Writer block;
    encode(block, sample);
    task.emit(block);
  }
};

/// The last key of each range but the last. There are fewer if few keys differ.
std::vector<std::string> ChooseBounds(std::vector<std::pair<std::string, double>> weighted, int ranges) {
  std::ranges::sort(weighted);
  double total = 0;
  for (const auto& [key, weight] : weighted) total += weight;
  std::vector<std::string> bounds;
  double passed = 0;
  for (const auto& [key, weight] : weighted) {
    passed += weight;
    const auto next = static_cast<double>(bounds.size() + 1);
    if (next < ranges && passed >= total * next / ranges && (bounds.empty() || key > bounds.back())) {
      bounds.push_back(key);
    }
  }
  return bounds;
}

struct RangeOfKey {
  int64_t operator()(std::string_view key, const std::vector<std::string>& bounds, bool ascending) const {
    const auto found = std::ranges::lower_bound(bounds, key, std::less<>());
    return ascending ? found - bounds.begin() : bounds.end() - found;
  }
};

}  // namespace
}  // namespace firesteel::core

namespace firesteel::detail {

void Task::sortRecords(bool ascending, Callback<std::string_view> consume) {
  const core::QueryContext& context = task_.context();
  const auto file = std::make_shared<core::ScratchFile>(context.settings());
  core::Run run(ascending);
  std::deque<core::SpilledRun> spilled;
  const auto spill = [&] {
    core::Spool& blocks = spilled.emplace_back(core::Spool(file)).blocks;
    core::RecordWriter writer(1, context, [&](core::Block block) { blocks.Add(std::move(block.bytes)); });
    run.Drain(*this, [&](core::Record record) { writer.Add(0, record); });
    writer.Finish();
    blocks.Seal();
  };
  task_.Read(0, task_.partition(), [&](core::Block block) {
    run.Add(std::move(block.bytes));
    if (run.bytes() > core::MemoryAllowance(context)) spill();
    return core::Flow::kMore;
  });
  if (spilled.empty()) return run.Drain(*this, [&](core::Record record) { consume(record.value); });
  spill();
  core::Merge(spilled, ascending, *this, consume);
}

Partitioner Lineage::rangesOfKeys(int count, bool ascending) const {
  if (count <= 1 || partitions == 0) return count;
  constexpr size_t kKeysInRange = 500;
  constexpr size_t kMostKeys = 1'000'000;
  const size_t size = (std::min(kKeysInRange * count, kMostKeys) / partitions) + 1;
  std::vector<std::pair<std::string, double>> weighted;
  then("sample", closureOf<Program>(bound(core::SampleKeys(), size))).run(0, partitions, [&](std::string_view block) {
    auto sample = fromBytes<core::KeySample>(block);
    for (std::string& key : sample.keys) weighted.emplace_back(std::move(key), sample.weight);
  });
  const std::vector<std::string> bounds = core::ChooseBounds(std::move(weighted), count);
  return Partitioner::of<std::string_view>(static_cast<int>(bounds.size()) + 1, core::RangeOfKey(), bounds, ascending);
}

}  // namespace firesteel::detail
