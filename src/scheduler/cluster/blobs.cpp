#include "scheduler/cluster/blobs.h"

#include <algorithm>
#include <chrono>
#include <fstream>
#include <set>
#include <system_error>
#include <utility>

#include "exec/shipped_files.h"
#include "scheduler/materialize.h"
#include "scheduler/task.h"

namespace firesteel::core {
namespace {

namespace fs = std::filesystem;

constexpr ErrorClass kCannotShipFile{"CANNOT_SHIP_FILE", "58030"};

constexpr uint64_t kPieceBytes = uint64_t{8} << 20U;
constexpr std::chrono::milliseconds kPatience{20};

/// By the names of their copies. Files may vanish at any moment, and are then left out.
std::map<std::string, fs::path> FindShippedFiles() {
  std::map<std::string, fs::path> files;
  for (const auto& [name, path] : ShippedFiles::All()) {
    std::error_code error;
    if (fs::is_regular_file(path, error)) files.emplace(name, path);
    for (fs::recursive_directory_iterator next(path, error), end; next != end; next.increment(error)) {
      if (next->is_regular_file(error)) files.emplace(name / next->path().lexically_relative(path), next->path());
    }
  }
  return files;
}

void ReadPiece(const fs::path& path, uint64_t offset, messages::BlobPiece& piece) {
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  piece.set_is_gone(true);
  if (error || offset > size) return;
  std::string& bytes = *piece.mutable_contents();
  bytes.resize(std::min(kPieceBytes, size - offset));
  std::ifstream file(path, std::ios::binary);
  piece.set_is_gone(!file.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes)));
  piece.set_blob_size(size);
}

/// And the folders that this leaves empty.
void RemoveCopy(const fs::path& root, const fs::path& name) {
  std::error_code not_empty;
  for (fs::path part = name; !part.empty() && fs::remove(root / part, not_empty);) part = part.parent_path();
}

}  // namespace

int64_t BlobSource::Add(Contents contents) {
  const std::scoped_lock lock(mutex_);
  blobs_.emplace(next_id_, std::move(contents));
  return next_id_++;
}

std::set<ExecutorId> BlobSource::Remove(int64_t id) {
  const std::scoped_lock lock(mutex_);
  blobs_.erase(id);
  auto readers = readers_.extract(id);
  return readers.empty() ? std::set<ExecutorId>() : std::move(readers.mapped());
}

BlobSource::Contents BlobSource::Find(int64_t id) const {
  const std::scoped_lock lock(mutex_);
  return std::get<Contents>(blobs_.at(id));
}

messages::BlobPiece BlobSource::Read(const messages::BlobRequest& request, ExecutorId reader) {
  messages::BlobPiece piece;
  std::unique_lock lock(mutex_);
  const auto found = blobs_.find(request.blob());
  if (found == blobs_.end()) {
    piece.set_is_gone(true);
    return piece;
  }
  const std::variant<Contents, fs::path> blob = found->second;
  if (std::holds_alternative<Contents>(blob)) readers_[request.blob()].insert(reader);
  lock.unlock();
  if (const auto* contents = std::get_if<Contents>(&blob)) {
    const Buffer bytes = contents->get();
    piece.set_blob_size(bytes.size());
    piece.set_contents(std::string_view(bytes.data(), bytes.size()).substr(request.offset(), kPieceBytes));
  } else {
    ReadPiece(std::get<fs::path>(blob), request.offset(), piece);
  }
  return piece;
}

Message BlobSource::ListFiles() {
  const std::scoped_lock lock(mutex_);
  std::map<FileVersion, int64_t> files;
  messages::Order order;
  messages::Manifest& manifest = *order.mutable_manifest();
  for (const auto& [name, path] : FindShippedFiles()) {
    std::error_code gone;
    FileVersion version{name, fs::file_size(path, gone), fs::last_write_time(path, gone)};
    const auto known = files_.find(version);
    const int64_t id = known == files_.end() ? next_id_++ : known->second;
    blobs_.emplace(id, path);
    files.emplace(std::move(version), id);
    messages::Manifest::File& file = *manifest.add_files();
    file.set_path(name);
    file.set_blob(id);
    file.set_is_executable((fs::status(path, gone).permissions() & fs::perms::owner_exec) != fs::perms::none);
  }
  if (files == files_) return manifest_;
  for (const auto& [version, id] : files_) {
    if (!files.contains(version)) blobs_.erase(id);
  }
  files_ = std::move(files);
  return manifest_ = Seal(order);
}

Buffer BlobCache::Get(int64_t id, const QueryContext& context) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Entry> entry = entries_.try_emplace(id, std::make_shared<Entry>()).first->second;
  lock.unlock();

  const std::unique_lock turn = WaitForTurn(entry->pulling, context);
  if (entry->bytes != nullptr) return entry->bytes->BytesOf(0);
  Buffer bytes;
  const bool exists = Pull(id, context, [&](uint64_t offset, const messages::BlobPiece& piece) {
    if (offset == 0) bytes = Buffer::Allocate(piece.blob_size());
    std::ranges::copy(piece.contents(), bytes.mutable_data() + offset);
  });
  if (!exists) Fail(kBroadcastDestroyed, "A broadcast was used after it was destroyed.");
  entry->bytes = BlockSet::Create({}, 1, {}, std::make_shared<ScratchFile>(context.settings()));
  entry->bytes->AddBytes(bytes, 0);
  entry->bytes->Seal();
  return bytes;
}

void BlobCache::Free(int64_t id) {
  const std::scoped_lock lock(mutex_);
  entries_.erase(id);
}

bool BlobCache::Pull(int64_t id, const QueryContext& context, const TakePiece& take) {
  for (uint64_t offset = 0;;) {
    const messages::BlobPiece piece = Ask(id, offset, context);
    if (piece.has_failure()) throw ErrorOf(piece.failure());
    if (piece.is_gone()) return false;
    take(offset, piece);
    offset += piece.contents().size();
    if (offset >= piece.blob_size()) return true;
  }
}

messages::BlobPiece BlobCache::Ask(int64_t id, uint64_t offset, const QueryContext& context) {
  std::unique_lock lock(mutex_);
  const auto request = requests_.try_emplace(next_request_++).first;
  lock.unlock();
  messages::Report report;
  report.mutable_want()->set_request(request->first);
  report.mutable_want()->set_blob(id);
  report.mutable_want()->set_offset(offset);
  peers_.SendToDriver(Serialize(report));

  lock.lock();
  while (!request->second.has_value() && !context.cancelled()) answered_.wait_for(lock, kPatience);
  std::optional<messages::BlobPiece> piece = std::move(requests_.extract(request).mapped());
  context.ThrowIfCancelled();
  return std::move(*piece);
}

void BlobCache::OnPiece(messages::BlobPiece piece) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = requests_.find(piece.request()); found != requests_.end()) found->second = std::move(piece);
  answered_.notify_all();
}

void BlobCache::SetManifest(messages::Manifest manifest) {
  const std::scoped_lock lock(mutex_);
  manifest_ = std::make_shared<const messages::Manifest>(std::move(manifest));
}

void BlobCache::CopyFiles(const QueryContext& context) {
  const std::unique_lock turn = WaitForTurn(copying_, context);
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const messages::Manifest> manifest = manifest_;
  lock.unlock();
  if (manifest == copied_manifest_) return;

  const fs::path root = *ShippedFiles::FindCopy("", context.settings());
  std::set<std::string_view> listed;
  for (const messages::Manifest::File& file : manifest->files()) listed.insert(file.path());
  std::erase_if(copies_, [&](const auto& copy) {
    if (listed.contains(copy.first)) return false;
    RemoveCopy(root, copy.first);
    return true;
  });
  for (const messages::Manifest::File& file : manifest->files()) {
    const auto copy = copies_.find(file.path());
    if (copy != copies_.end() && copy->second == file.blob()) continue;
    CopyFile(file, root / file.path(), context);
    copies_[file.path()] = file.blob();
  }
  copied_manifest_ = manifest;
}

/// No task sees a part of it. If the driver has removed it since, only a task that opens it fails.
void BlobCache::CopyFile(const messages::Manifest::File& file, const fs::path& target, const QueryContext& context) {
  const fs::path draft = fs::path(*context.settings().Find(kExecutorFolderKey)) / "arriving";
  std::error_code error;
  fs::create_directories(target.parent_path(), error);
  std::ofstream out(draft, std::ios::binary);
  const bool exists = Pull(file.blob(), context,
                           [&](uint64_t /*offset*/, const messages::BlobPiece& piece) { out << piece.contents(); });
  out.close();
  if (!exists) return;
  if (!error && !out) error.assign(errno, std::generic_category());
  if (!error && file.is_executable()) fs::permissions(draft, fs::perms::owner_exec, fs::perm_options::add, error);
  if (!error) fs::rename(draft, target, error);
  if (error) Fail(kCannotShipFile, "The file {} could not be written: {}.", target.string(), error.message());
}

}  // namespace firesteel::core
