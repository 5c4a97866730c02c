#include "sources/stores/stored_input.h"

#include <algorithm>
#include <cstring>
#include <map>
#include <mutex>
#include <tuple>
#include <vector>

#include "base/memory.h"
#include "base/threads.h"
#include "sources/stores/connections.h"
#include "sources/stores/transfers.h"

namespace firesteel::core {
namespace {

constexpr uint64_t kBlockBytes = uint64_t{2} << 20U;
constexpr size_t kMostBlocksAhead = 8;

/// Bytes that have been asked for.
struct Piece {
  uint64_t offset;
  Buffer bytes;
  std::shared_future<void> arrival;

  uint64_t end() const { return offset + bytes.size(); }
};
using PiecePtr = std::shared_ptr<const Piece>;

/// Fetching early is never worth a query's running out of memory.
bool HasMemoryToSpare() { return MemoryBudget::Used() < MemoryBudget::Limit() / 2; }

/// Joins ranges whose gap takes less time to read than another request does.
std::vector<ByteRange> Coalesce(std::span<const ByteRange> wanted, uint64_t file_size) {
  constexpr uint64_t kLargestGap = uint64_t{256} << 10U;
  std::vector<ByteRange> sorted(wanted.begin(), wanted.end());
  std::ranges::sort(sorted, {}, &ByteRange::offset);
  std::vector<ByteRange> joined;
  for (const auto [offset, size] : sorted) {
    if (size == 0 || offset >= file_size) continue;
    if (joined.empty() || offset > joined.back().offset + joined.back().size + kLargestGap) joined.push_back({offset});
    ByteRange& last = joined.back();
    last.size = std::max(last.size, offset + std::min(size, file_size - offset) - last.offset);
  }
  return joined;
}

/// Ranges that were announced are fetched as such. The rest is read in blocks, and the longer the run of blocks that
/// leads up to a read, the more blocks are fetched ahead of it. A lone read, as of a footer, fetches only itself.
class StoredInput final : public InputFile {
 public:
  StoredInput(std::unique_ptr<InputFile> object, uint64_t size)
      : object_(std::move(object)), size_(size), uses_((size + kBlockBytes - 1) / kBlockBytes, Use::kNever) {}

  void Read(uint64_t offset, std::span<char> bytes) const override {
    Check(offset <= size_ && bytes.size() <= size_ - offset, "a read ends within its file");
    while (!bytes.empty()) {
      size_t count = std::min(bytes.size(), kBlockBytes - (offset % kBlockBytes));
      if (const PiecePtr piece = PieceFor(offset, count)) {
        count = std::min(count, piece->end() - offset);
        piece->arrival.get();
        std::memcpy(bytes.data(), piece->bytes.data() + (offset - piece->offset), count);
      } else {
        object_->Read(offset, bytes.first(count));
      }
      offset += count;
      bytes = bytes.subspan(count);
    }
  }

  std::shared_ptr<const void> Prefetch(std::span<const ByteRange> ranges) const override {
    constexpr uint64_t kRequestBytes = 2 * kBlockBytes;
    if (uses_.size() <= 1) return nullptr;
    auto pieces = std::make_shared<std::vector<PiecePtr>>();
    for (const auto [offset, size] : Coalesce(ranges, size_)) {
      for (uint64_t done = 0; done < size && HasMemoryToSpare(); done += kRequestBytes) {
        pieces->push_back(Fetch(offset + done, std::min(kRequestBytes, size - done)));
      }
    }
    const std::scoped_lock lock(mutex_);
    std::erase_if(announced_, [](const auto& entry) { return entry.second.expired(); });
    for (const PiecePtr& piece : *pieces) announced_[piece->offset] = piece;
    return pieces;
  }

 private:
  enum class Use : uint8_t { kNever, kRead, kDropped };

  struct Block {
    PiecePtr piece;
    uint64_t bytes_read = 0;
    uint64_t last_read = 0;

    bool is_spent() const { return bytes_read >= piece->bytes.size(); }
  };

  PiecePtr Fetch(uint64_t offset, uint64_t size) const {
    Buffer bytes = Buffer::Allocate(size);
    auto request = [this, offset, bytes] mutable { object_->Read(offset, {bytes.mutable_data(), bytes.size()}); };
    return std::make_shared<Piece>(offset, bytes, transfers_.Start(std::move(request)));
  }

  /// nullptr if the read is best made on its own.
  PiecePtr PieceFor(uint64_t offset, size_t count) const {
    const std::scoped_lock lock(mutex_);
    if (const auto after = announced_.upper_bound(offset); after != announced_.begin()) {
      if (PiecePtr piece = std::prev(after)->second.lock(); piece != nullptr && offset < piece->end()) return piece;
    }
    const size_t number = offset / kBlockBytes;
    size_t run = 0;
    while (run < std::min(number, kMostBlocksAhead) && uses_[number - run - 1] != Use::kNever) ++run;
    const Use use = std::exchange(uses_[number], Use::kRead);
    const bool is_lone = use == Use::kDropped || (use == Use::kNever && run == 0 && uses_.size() > 1);
    if (is_lone && !blocks_.contains(number)) return nullptr;

    Block& block = Keep(number);
    block.bytes_read += count;
    PiecePtr piece = block.piece;
    for (size_t next = number + 1; next < std::min(number + run + 1, uses_.size()); ++next) {
      if (uses_[next] == Use::kNever && !blocks_.contains(next) && HasMemoryToSpare()) Keep(next);
    }
    DropOldBlocks();
    return piece;
  }

  Block& Keep(size_t number) const {
    const uint64_t offset = number * kBlockBytes;
    if (!blocks_.contains(number)) blocks_.emplace(number, Block{Fetch(offset, std::min(kBlockBytes, size_ - offset))});
    Block& block = blocks_.at(number);
    block.last_read = ++clock_;
    return block;
  }

  /// A few blocks stay after they have been read whole, since neighbouring morsels overlap.
  void DropOldBlocks() const {
    constexpr size_t kMostSpentBlocks = 2;
    static const size_t kMostBlocks = (kMostBlocksAhead + 2) * (AvailableCores() + 1);
    const auto is_spent = [](const auto& entry) { return entry.second.is_spent(); };
    const auto worth = [](const auto& entry) { return std::pair(!entry.second.is_spent(), entry.second.last_read); };
    while (blocks_.size() > kMostBlocks ||
           std::cmp_greater(std::ranges::count_if(blocks_, is_spent), kMostSpentBlocks)) {
      const auto oldest = std::ranges::min_element(blocks_, {}, worth);
      uses_[oldest->first] = Use::kDropped;
      blocks_.erase(oldest);
    }
  }

  std::unique_ptr<InputFile> object_;
  uint64_t size_;

  mutable std::mutex mutex_;  ///< Guards what follows, down to clock_.
  mutable std::map<uint64_t, std::weak_ptr<const Piece>> announced_;
  mutable std::vector<Use> uses_;
  mutable std::map<size_t, Block> blocks_;
  mutable uint64_t clock_ = 0;

  mutable Transfers transfers_;  ///< Last, so that requests end before what they use goes.
};

class OpenFiles {
 public:
  std::shared_ptr<const InputFile> Open(const ListedFile& file) {
    const Key key(file.store, file.path, file.size, file.modified_nanos);
    if (const std::scoped_lock lock(mutex_); files_.contains(key)) {
      if (std::shared_ptr<const InputFile> open = files_.at(key).lock()) return open;
    }
    auto opened = std::make_shared<StoredInput>(StoreOf(file.store).Open(file.path, file.size), file.size);
    const std::scoped_lock lock(mutex_);
    if (std::shared_ptr<const InputFile> opened_meanwhile = files_[key].lock()) return opened_meanwhile;
    std::erase_if(files_, [](const auto& entry) { return entry.second.expired(); });
    files_[key] = opened;
    return opened;
  }

 private:
  using Key = std::tuple<StoreId, std::string, uint64_t, int64_t>;

  std::mutex mutex_;
  std::map<Key, std::weak_ptr<const InputFile>> files_;
};

}  // namespace

std::shared_ptr<const InputFile> OpenStoredFile(const ListedFile& file) {
  static OpenFiles files;
  return files.Open(file);
}

}  // namespace firesteel::core
