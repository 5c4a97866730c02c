#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "api/rdd/records.h"
#include "firesteel/rdd/task.h"

namespace firesteel::core {
namespace {

constexpr size_t kSides = 2;
constexpr size_t kBuckets = 64;

/// With more, the table and the places that values go to fall out of a core's cache.
constexpr size_t kMostKeys = size_t{1} << 13U;

/// Different keys are all but certain to have parted by then.
constexpr uint64_t kLastRound = 8;

using Consume = detail::Callback<std::string_view, const detail::Values*>;

/// Records that wait in numbered buckets, and spill.
class Buckets {
 public:
  Buckets(uint64_t round, const std::shared_ptr<ScratchFile>& file, const QueryContext& context)
      : round_(round),
        sides_{BlockSet::Create({}, kBuckets, {}, file), BlockSet::Create({}, kBuckets, {}, file)},
        writer_(kBuckets, context,
                [this](Block block) { sides_[side_]->AddBytes(std::move(block.bytes), block.target); }) {}

  void Add(size_t side, const Buffer& block) {
    if (side != side_) writer_.Finish();
    side_ = side;
    for (Reader in(ViewOf(block)); !in.empty();) {
      const Record record = Record::Read(in);
      writer_.Add(ShareOf(record.key, kBuckets, round_), record);
    }
  }

  std::array<BlockSet::Lease, kSides> Finish() {
    writer_.Finish();
    for (const BlockSet::Lease& side : sides_) side->Seal();
    return std::move(sides_);
  }

 private:
  uint64_t round_;
  size_t side_ = 0;
  std::array<BlockSet::Lease, kSides> sides_;
  RecordWriter writer_;
};

/// Measures the values of each key as records come, and then copies them side by side.
class Groups {
 public:
  explicit Groups(const std::shared_ptr<ScratchFile>& file) : blocks_(file) {}

  size_t keys() const { return keys_.size(); }
  size_t bytes() const { return bytes_; }

  void Add(size_t side, const Buffer& block) {
    blocks_.Add(block);
    sides_.push_back(side);
    bytes_ += block.size();
    for (Reader in(ViewOf(block)); !in.empty();) keys_.Push(Record::Read(in).key);
    Reader in(ViewOf(block));
    for (const uint32_t number : keys_.NumberPushed()) {
      if (number == extents_.size()) extents_.emplace_back();
      numbers_.push_back(number);
      ++extents_[number][side].count;
      extents_[number][side].end += Record::Read(in).value.size();
    }
  }

  void MoveTo(Buckets& buckets) {
    blocks_.Seal();
    for (size_t i = 0; i < blocks_.size(); ++i) buckets.Add(sides_[i], blocks_.Read(i));
  }

  void Finish(const detail::Task& task, const Consume& consume) {
    const Buffer values = GatherValues();
    size_t begin = 0;
    for (size_t number = 0; number < keys_.size() && !task.stopped(); ++number) {
      task.throwIfCancelled();
      std::array<detail::Values, kSides> sides;
      for (size_t side = 0; side < kSides; ++side) {
        const Extent& extent = extents_[number][side];
        sides[side] = {{values.data() + begin, extent.end - begin}, extent.count};
        begin = extent.end;
      }
      consume(keys_[number], sides.data());
    }
  }

 private:
  struct Extent {
    size_t count = 0;
    size_t end = 0;  ///< At first their size, and while they are copied the place for the next.
  };

  Buffer GatherValues() {
    size_t size = 0;
    for (auto& sides : extents_) {
      for (Extent& extent : sides) size += std::exchange(extent.end, size);
    }
    Buffer values = Buffer::Allocate(size);
    const uint32_t* number = numbers_.data();
    blocks_.Seal();
    for (size_t i = 0; i < blocks_.size(); ++i) {
      for (Reader in(ViewOf(blocks_.Read(i))); !in.empty();) {
        const std::string_view value = Record::Read(in).value;
        size_t& end = extents_[*number++][sides_[i]].end;
        std::ranges::copy(value, values.mutable_data() + end);
        end += value.size();
      }
    }
    return values;
  }

  Spool blocks_;
  std::vector<size_t> sides_;  ///< Of each block.
  size_t bytes_ = 0;
  KeyNumbers keys_;
  BudgetVector<uint32_t> numbers_;  ///< Of each record's key.
  BudgetVector<std::array<Extent, kSides>> extents_;
};

/// Groups records in memory until there are too many keys or bytes. From then on it divides them among buckets, and
/// groups each of those in the same way.
class Grouper {
 public:
  Grouper(const detail::Task& task, uint64_t round, const std::shared_ptr<ScratchFile>& file)
      : task_(task), round_(round), file_(file), groups_(std::in_place, file) {}

  /// All of side 0 comes first.
  Flow Add(size_t side, const Buffer& block) {
    task_.throwIfCancelled();
    if (buckets_.has_value()) {
      buckets_->Add(side, block);
      return Flow::kMore;
    }
    groups_->Add(side, block);
    const QueryContext& context = task_.engine().context();
    const bool is_large = groups_->keys() > kMostKeys || groups_->bytes() > MemoryAllowance(context) / 2;
    if (is_large && groups_->keys() > 1 && round_ < kLastRound) {
      groups_->MoveTo(buckets_.emplace(round_, file_, context));
      groups_.reset();
    }
    return Flow::kMore;
  }

  void Finish(const Consume& consume) {
    if (groups_.has_value()) return groups_->Finish(task_, consume);
    const std::array<BlockSet::Lease, kSides> sides = buckets_->Finish();
    buckets_.reset();
    for (uint32_t bucket = 0; bucket < kBuckets && !task_.stopped(); ++bucket) {
      Grouper inner(task_, round_ + 1, file_);
      for (size_t side = 0; side < kSides; ++side) {
        sides[side]->ReadBytes(bucket, [&](const Buffer& block) { return inner.Add(side, block); });
      }
      inner.Finish(consume);
    }
  }

 private:
  const detail::Task& task_;
  uint64_t round_;
  const std::shared_ptr<ScratchFile>& file_;
  std::optional<Groups> groups_;
  std::optional<Buckets> buckets_;
};

}  // namespace
}  // namespace firesteel::core

void firesteel::detail::Task::groupRecords(size_t inputs, Callback<std::string_view, const Values*> consume) {
  const auto file = std::make_shared<core::ScratchFile>(task_.context().settings());
  core::Grouper grouper(*this, 1, file);
  for (size_t input = 0; input < inputs; ++input) {
    task_.Read(input, task_.partition(), [&](const core::Block& block) { return grouper.Add(input, block.bytes); });
  }
  grouper.Finish(consume);
}
