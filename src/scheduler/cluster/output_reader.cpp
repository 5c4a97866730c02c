#include "scheduler/cluster/output_reader.h"

#include <algorithm>
#include <chrono>
#include <future>
#include <map>
#include <optional>
#include <thread>
#include <utility>
#include <vector>

#include "base/threads.h"

namespace firesteel::core {
namespace {

/// About how much a task holds of the outputs that it has fetched and not yet read.
const Setting<ByteSize> kBytesInFlight{"spark.reducer.maxSizeInFlight", "48m"};
const Setting<int64_t> kFetchRetries{"spark.shuffle.io.maxRetries", "3"};

constexpr uint64_t kLeastPageBytes = uint64_t{16} << 10U;
constexpr uint64_t kMostPageBytes = uint64_t{2} << 20U;
constexpr size_t kMostAttemptsInRequest = 1024;
constexpr size_t kPeersAhead = 8;

/// A peer that refuses at once may only be short of memory for a moment. One that took long to fail is not asked again.
Buffer FetchPatiently(const OutputReader& reader, const std::string& address, const std::string& request) {
  constexpr std::chrono::milliseconds kPause{50};
  constexpr std::chrono::milliseconds kQuickFailure{500};
  for (int64_t retries = 0;; ++retries) {
    const auto start = std::chrono::steady_clock::now();
    try {
      return reader.peers.Fetch(address, request, reader.context);
    } catch (const std::exception&) {
      reader.context.ThrowIfCancelled();
      const bool was_quick = std::chrono::steady_clock::now() - start < kQuickFailure;
      if (!was_quick || retries >= reader.context.settings().Get(kFetchRetries)) throw;
    }
    std::this_thread::sleep_for(kPause);
  }
}

/// The blocks that one peer has for a reader, in order. The next page is on its way while one is read.
class PeerBlocks {
 public:
  PeerBlocks(const OutputReader& reader, std::string address) : reader_(reader), address_(std::move(address)) {}
  PeerBlocks(const PeerBlocks&) = delete;
  PeerBlocks& operator=(const PeerBlocks&) = delete;

  ~PeerBlocks() {
    if (coming_.valid()) coming_.wait();
  }

  void AddAttempt(int64_t attempt) { attempts_.push_back(attempt); }

  /// `request` lacks only the attempts.
  void Start(const messages::PageRequest& request) {
    request_ = request;
    Ask();
  }

  /// Gives nothing at the end of each attempt's blocks.
  std::optional<StoredBlock> Next() {
    while (next_item_ == page_.items.size() && output_ == page_.whole_outputs) TurnPage();
    if (next_item_ < page_.items.size() && page_.items[next_item_].output == output_) {
      return std::move(page_.items[next_item_++].block);
    }
    ++output_;
    return std::nullopt;
  }

 private:
  void Ask() {
    const size_t end = std::min(attempts_.size(), first_attempt_ + kMostAttemptsInRequest);
    request_.mutable_attempts()->Assign(attempts_.data() + first_attempt_, attempts_.data() + end);
    const auto fetch = std::make_shared<std::packaged_task<Buffer()>>(
        [this, request = Serialize(request_)] { return FetchPatiently(reader_, address_, request); });
    std::future<Buffer> coming = fetch->get_future();
    StartInBackground([fetch] { (*fetch)(); });
    coming_ = std::move(coming);
  }

  void TurnPage() {
    page_ = Page::Decode(coming_.get());
    next_item_ = 0;
    output_ = 0;
    const auto of_unfinished = std::ranges::count(page_.items, page_.whole_outputs, &Page::Item::output);
    request_.set_skipped_blocks((page_.whole_outputs == 0 ? request_.skipped_blocks() : 0) + of_unfinished);
    first_attempt_ += page_.whole_outputs;
    if (first_attempt_ < attempts_.size()) Ask();
  }

  const OutputReader& reader_;
  const std::string address_;
  std::vector<int64_t> attempts_;
  messages::PageRequest request_;
  size_t first_attempt_ = 0;  ///< Of the page that is coming.
  std::future<Buffer> coming_;
  Page page_;
  size_t next_item_ = 0;
  uint32_t output_ = 0;  ///< The one that is being read, as page_ counts.
};

class Reading {
 public:
  Reading(const OutputReader& reader, IndexRange tasks, IndexRange partitions, const OutputCallback& consume)
      : reader_(reader), partitions_(partitions), consume_(consume) {
    const messages::Locations& locations = reader.locations;
    for (uint32_t task = tasks.begin; task < tasks.end; ++task) {
      const ExecutorId executor = ExecutorOf(task);
      if (executor == kNowhere) Lose(task, "It has not been computed.");
      if (executor == reader.self) continue;
      const auto [peer, is_new] = peers_.try_emplace(executor, reader, locations.addresses().at(executor));
      if (is_new) by_first_use_.push_back(&peer->second);
      peer->second.AddAttempt(AttemptOf(task));
    }
    if (peers_.empty()) return;
    const uint64_t share = reader.context.settings().Get(kBytesInFlight).bytes / (2 * peers_.size());
    request_.set_stage(locations.stage());
    request_.set_first_partition(partitions.begin);
    request_.set_end_partition(partitions.end);
    request_.set_page_bytes(std::clamp(share, kLeastPageBytes, kMostPageBytes));
    while (started_ < std::min(kPeersAhead, peers_.size())) by_first_use_[started_++]->Start(request_);
  }

  Flow Read(uint32_t task) { return ExecutorOf(task) == reader_.self ? ReadHere(task) : ReadFromPeer(task); }

 private:
  ExecutorId ExecutorOf(uint32_t task) const { return reader_.locations.executors(static_cast<int>(task)); }
  int64_t AttemptOf(uint32_t task) const { return reader_.locations.attempts(static_cast<int>(task)); }

  Flow ReadHere(uint32_t task) {
    const auto output = OrLose(task, [&] { return reader_.store.Find(reader_.locations.stage(), AttemptOf(task)); });
    const IndexRange blocks = output->Find(partitions_);
    for (uint32_t block = blocks.begin; block < blocks.end; ++block) {
      if (Give(task, OrLose(task, [&] { return Unpack(output->Read(block)); })) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  Flow ReadFromPeer(uint32_t task) {
    PeerBlocks& peer = peers_.at(ExecutorOf(task));
    if (started_ < by_first_use_.size()) by_first_use_[started_++]->Start(request_);
    while (std::optional<StoredBlock> block = OrLose(task, [&] { return peer.Next().transform(Unpack); })) {
      if (Give(task, std::move(*block)) == Flow::kEnough) return Flow::kEnough;
    }
    return Flow::kMore;
  }

  static StoredBlock Unpack(const StoredBlock& block) { return {block.partition, block.raw_size, block.Raw()}; }

  Flow Give(uint32_t task, StoredBlock block) const {
    reader_.context.ThrowIfCancelled();
    return consume_({task, block.partition, std::move(block.bytes)});
  }

  /// What goes wrong in `get` is the fault of the output, unless it is the reader's own trouble.
  template <typename Get>
  std::invoke_result_t<Get> OrLose(uint32_t task, const Get& get) const {
    try {
      return get();
    } catch (const std::exception& error) {
      reader_.context.ThrowIfCancelled();
      const auto* known = dynamic_cast<const QueryError*>(&error);
      if (known != nullptr && known->error_class().name == kOutOfMemory.name) throw;
      Lose(task, known != nullptr ? known->message() : error.what());
    }
  }

  [[noreturn]] void Lose(uint32_t task, std::string_view cause) const {
    const std::string reason =
        Format("The output of task {} could not be read from executor {}. {}", task, ExecutorOf(task), cause);
    reader_.on_lost(task, reason);
    Fail(kFetchFailed, "{}", reason);
  }

  const OutputReader& reader_;
  const IndexRange partitions_;
  const OutputCallback& consume_;
  messages::PageRequest request_;
  std::map<ExecutorId, PeerBlocks> peers_;
  std::vector<PeerBlocks*> by_first_use_;
  size_t started_ = 0;
};

}  // namespace

Flow OutputReader::Read(IndexRange tasks, IndexRange partitions, const OutputCallback& consume) const {
  tasks.end = std::min<uint32_t>(tasks.end, locations.executors_size());
  Reading reading(*this, tasks, partitions, consume);
  for (uint32_t task = tasks.begin; task < tasks.end; ++task) {
    if (reading.Read(task) == Flow::kEnough) return Flow::kEnough;
  }
  return Flow::kMore;
}

}  // namespace firesteel::core
