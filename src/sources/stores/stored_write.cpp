#include "sources/stores/stored_write.h"

#include <algorithm>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "base/memory.h"
#include "sources/attempt_files.h"
#include "sources/folder_commit.h"
#include "sources/stores/connections.h"
#include "sources/stores/stored_listing.h"
#include "sources/stores/transfers.h"
#include "sources/stores/write_records.h"

namespace firesteel::core {
namespace {

void CheckLease(std::string_view key, std::string_view text) {
  constexpr int64_t kLongestSeconds = 1'000'000;
  const auto seconds = ParseSetting<int64_t>(key, text);
  if (seconds < 1 || seconds > kLongestSeconds) FailInvalidSetting(key, text, "from 1 to 1000000 seconds");
}

const Setting<int64_t> kLeaseSeconds{"spark.firesteel.store.writeLeaseSeconds", "600", CheckLease};

/// Puts a write's first record and renews it, so that others can tell the write from a dead one. Thread-safe.
class Lease {
 public:
  Lease(ObjectStore& store, WriteRecord write) : store_(store), write_(std::move(write)) {
    PutBegin(store_, write_);
    renewer_ = std::jthread([this](const std::stop_token& stop) { KeepRenewing(stop); });
  }

  void ClaimPlainNames() {
    const std::scoped_lock lock(mutex_);
    if (write_.has_plain_names) return;
    write_.has_plain_names = true;
    PutBegin(store_, write_);
  }

  /// Gives up at half the term, long before another process may remove the write's files.
  void ThrowIfLapsed() {
    const std::scoped_lock lock(mutex_);
    if (!HasLapsed()) return;
    Fail(kWriteFailed, "The write to {} was out of touch with the store for too long ({}). No data was changed.",
         write_.folder, kLeaseSeconds.key());
  }

  void StopRenewing() { renewer_ = {}; }

 private:
  using Clock = std::chrono::system_clock;  // It goes on while the machine sleeps.

  Clock::duration Term() const { return write_.lease; }
  bool HasLapsed() const { return Clock::now() - renewed_ > Term() / 2; }

  void KeepRenewing(const std::stop_token& stop) {
    std::condition_variable_any never_notified;
    std::unique_lock lock(mutex_);
    while (!never_notified.wait_for(lock, stop, Term() / 20, [&] { return stop.stop_requested(); })) {
      const Clock::time_point start = Clock::now();
      try {
        PutBegin(store_, write_);
      } catch (const std::exception&) {
        continue;
      }
      if (!HasLapsed()) renewed_ = start;
    }
  }

  ObjectStore& store_;
  std::mutex mutex_;  ///< Guards the next two.
  WriteRecord write_;
  Clock::time_point renewed_ = Clock::now();
  std::jthread renewer_;
};

/// Sends one piece in the background while the next is being filled.
class Upload final : public FileWriter {
 public:
  Upload(ObjectStore& store, std::string path, Transfers& transfers, Lease* lease)
      : object_(std::make_shared<Object>(store, std::move(path))), transfers_(transfers), lease_(lease) {}

  void Write(std::string_view bytes) override {
    while (!bytes.empty()) {
      const size_t size = pending_.size();
      const size_t count = std::min(bytes.size(), ObjectStore::kUploadBytes - size);
      pending_.resize(size + count);
      std::copy_n(bytes.data(), count, pending_.data() + size);
      bytes.remove_prefix(count);
      if (pending_.size() == ObjectStore::kUploadBytes) Send(/*is_last=*/false);
    }
  }

  void Finish() override { Send(/*is_last=*/true); }

 private:
  struct Object {
    ObjectStore& store;
    std::string path;
    std::unique_ptr<FileWriter> writer;
  };

  void Send(bool is_last) {
    if (sent_.valid()) sent_.get();
    transfers_.ThrowIfFailed();
    if (lease_ != nullptr) lease_->ThrowIfLapsed();
    sent_ = transfers_.Start([object = object_, bytes = Buffer::Adopt(std::exchange(pending_, {})), is_last] {
      if (object->writer == nullptr) object->writer = object->store.Create(object->path);
      object->writer->Write({bytes.data(), bytes.size()});
      if (is_last) object->writer->Finish();
    });
  }

  std::shared_ptr<Object> object_;
  Transfers& transfers_;
  Lease* lease_;  ///< Null in a task, whose driver holds it.
  BudgetVector<char> pending_;
  std::shared_future<void> sent_;
};

/// Is in the store when Finish() returns.
class AttemptUpload final : public FileWriter {
 public:
  AttemptUpload(ObjectStore& store, std::string path) : upload_(store, std::move(path), transfers_, nullptr) {}

  void Write(std::string_view bytes) override { upload_.Write(bytes); }

  void Finish() override {
    upload_.Finish();
    transfers_.Wait();
    transfers_.ThrowIfFailed();
  }

 private:
  Transfers transfers_;
  Upload upload_;
};

class StoredWrite final : public StagedWrite, public TakesAttempts {
 public:
  StoredWrite(StoreId store, WriteRecord write, Publication publication, const QueryContext& context)
      : store_id_(store),
        store_(StoreOf(store)),
        write_(std::move(write)),
        publication_(publication),
        context_(context),
        lease_(store_, write_) {}
  StoredWrite(const StoredWrite&) = delete;
  StoredWrite& operator=(const StoredWrite&) = delete;

  ~StoredWrite() override {
    if (may_have_committed_) return;
    transfers_.Wait();
    lease_.StopRenewing();
    try {
      RemoveAttempts();
      Discard(store_, write_, files_);
    } catch (const std::exception&) {
      return;  // The record goes on hiding the files, and a later write removes them.
    }
  }

  /// This write's own record tells the time by the store's clock.
  void TidyFolder() {
    const std::vector<StoredEntry> entries = store_.List(write_.folder, Depth::kChildren);
    PendingWrites pending;
    pending.Add(store_, entries);
    pending.TryToFinishCommits(store_);
    const auto own = std::ranges::find(entries, write_.BeginPath(), &StoredEntry::path);
    if (own != entries.end()) pending.DiscardDead(store_, own->modified_nanos);
    is_alone_ = pending.OpenCount() <= 1;
  }

  std::unique_ptr<FileWriter> NewFile(const std::string& name) override {
    return std::make_unique<Upload>(store_, Claim(name), transfers_, &lease_);
  }

  /// The names hold the write's id, so that they go with its other files if it dies.
  Place NewPlace() override {
    attempt_prefix_ = Format("{}/.firesteel-attempt-{}-", write_.folder, write_.id);
    return {.prefix = {attempt_prefix_, store_id_}};
  }

  void Adopt(const std::string& path, const std::string& name) override {
    transfers_.ThrowIfFailed();
    lease_.ThrowIfLapsed();
    transfers_.Start([this, path, target = Claim(name)] { store_.Copy(path, target); });
  }

  void Publish() override {
    transfers_.Wait();
    transfers_.ThrowIfFailed();
    RemoveAttempts();
    write_.replaced = FilesToReplace();
    if (publication_ == Publication::kCreate && !write_.replaced.empty()) FailPathExists(write_.folder);
    context_.ThrowIfCancelled();
    lease_.StopRenewing();  // A renewal after the commit would hide the files again.
    lease_.ThrowIfLapsed();
    Commit();
    Finish();
  }

 private:
  /// The path of a new file.
  std::string Claim(const std::string& name) {
    if (!LastName(name).contains(write_.id)) {
      Check(IsPlainPartName(name), "a file's name tells its write");
      if (publication_ != Publication::kCreate) {
        Fail(kUnsupportedFeature, "In a store, files named like {} can only go to a new folder.", name);
      }
      if (!is_alone_) FailPathExists(write_.folder);  // Two writes would own the same names.
      lease_.ClaimPlainNames();
    }
    const std::scoped_lock lock(mutex_);
    files_.push_back(Format("{}/{}", write_.folder, name));
    return files_.back();
  }

  void RemoveAttempts() {
    if (attempt_prefix_.empty()) return;
    for (const StoredEntry& entry : store_.List(write_.folder, Depth::kChildren)) {
      if (entry.path.starts_with(attempt_prefix_)) transfers_.Start([this, path = entry.path] { store_.Delete(path); });
    }
    transfers_.Wait();  // One that stays is hidden.
  }

  std::set<StoredEntry> FilesToReplace() const {
    if (publication_ == Publication::kAdd) return {};
    std::set<std::string> folders;
    if (publication_ != Publication::kReplacePartitions) {
      folders.insert(write_.folder);
    } else {
      for (const std::string& file : files_) folders.insert(ParentOf(file));
    }
    const std::vector<std::string> paths(folders.begin(), folders.end());
    std::set<StoredEntry> old;
    for (const StoredMatch& match : ListStored(store_, paths, Subfolders::kAll, context_)) {
      old.insert(match.files.begin(), match.files.end());
    }
    std::erase_if(old, [&](const StoredEntry& file) { return file.path == write_.folder + "/_SUCCESS"; });
    return old;
  }

  void Commit() {
    may_have_committed_ = true;
    try {
      PutCommit(store_, write_);
    } catch (const QueryError& error) {
      Fail(kWriteFailed, "The commit to {} was not confirmed, so the folder has all of this write or none of it. {}",
           write_.folder, error.message());
    }
  }

  void Finish() {
    std::vector<std::string> replaced;
    for (const StoredEntry& file : write_.replaced) replaced.push_back(file.path);
    try {
      FinishCommit(store_, write_, replaced);
    } catch (const QueryError& error) {
      if (replaced.empty()) return;  // An error would invite adding the rows again.
      Fail(kWriteFailed, "The write to {} is committed, but other programs may still see files that it replaced. {}",
           write_.folder, error.message());
    }
  }

  StoreId store_id_;
  ObjectStore& store_;
  WriteRecord write_;
  Publication publication_;
  const QueryContext& context_;
  Lease lease_;
  bool is_alone_ = false;
  bool may_have_committed_ = false;
  std::string attempt_prefix_;
  std::mutex mutex_;
  std::vector<std::string> files_;  ///< Guarded by mutex_.
  Transfers transfers_;
};

}  // namespace

std::unique_ptr<StagedWrite> StageStoredWrite(const Location& location, Publication publication, const std::string& id,
                                              const QueryContext& context) {
  const std::string& folder = location.path;
  if (publication == Publication::kReplace && folder == StoreRoot(folder)) {
    Fail(kWriteFailed, "All of {} cannot be overwritten. Name a folder in it.", folder);
  }
  if (const std::optional<StoredEntry> entry = StoreOf(location.store).Stat(folder); entry && !entry->is_folder) {
    Fail(kWriteFailed, "{} is a file, and a write makes a folder. Remove it, or name another path.", folder);
  }
  WriteRecord record{.folder = folder, .id = id, .lease = std::chrono::seconds(context.settings().Get(kLeaseSeconds))};
  auto write = std::make_unique<StoredWrite>(location.store, std::move(record), publication, context);
  write->TidyFolder();
  return write;
}

std::unique_ptr<FileWriter> NewStoredFile(ObjectStore& store, std::string path) {
  return std::make_unique<AttemptUpload>(store, std::move(path));
}

bool HoldsFiles(ObjectStore& store, const std::string& path, const QueryContext& context) {
  if (!store.Stat(path)) return false;  // It is no glob.
  return std::ranges::any_of(ListStored(store, {&path, 1}, Subfolders::kAll, context),
                             [](const StoredMatch& match) { return !match.entry.is_folder || !match.files.empty(); });
}

}  // namespace firesteel::core
