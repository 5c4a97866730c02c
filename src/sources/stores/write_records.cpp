#include "sources/stores/write_records.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/threads.h"
#include "sources/file_faults.h"
#include "sources/stores/connections.h"

namespace firesteel::core {
namespace {

using Json = nlohmann::json;

constexpr ErrorClass kUnreadableRecord{"UNREADABLE_WRITE_RECORD", "58030"};

constexpr int kFormatVersion = 1;
constexpr std::string_view kBeginPrefix = ".firesteel-begin-";
constexpr std::string_view kCommitPrefix = ".firesteel-commit-";

/// Clients differ in how much of a second they keep.
int64_t ModifiedSeconds(const StoredEntry& file) {
  return std::chrono::floor<std::chrono::seconds>(std::chrono::nanoseconds(file.modified_nanos)).count();
}

void Put(ObjectStore& store, const std::string& path, std::string_view bytes) {
  const std::unique_ptr<FileWriter> file = store.Create(path);
  file->Write(bytes);
  file->Finish();
}

void DeleteAll(ObjectStore& store, std::span<const std::string> paths) {
  ParallelFor(kParallelRequests, paths.size(), [&](size_t index) { store.Delete(paths[index]); });
}

/// Nothing if it has gone or changed since it was listed.
std::optional<std::string> Get(ObjectStore& store, const StoredEntry& entry) {
  std::string bytes(entry.size, '\0');
  try {
    const std::unique_ptr<InputFile> file = store.Open(entry.path, entry.size);
    if (!bytes.empty()) file->Read(0, bytes);
  } catch (const QueryError& error) {
    if (!error.error_class().name.starts_with("FAILED_READ_FILE")) throw;
    return std::nullopt;
  }
  return bytes;
}

/// False if the record was cut short, which can happen in Azure and HDFS.
bool Parse(const std::string& text, const std::string& path, WriteRecord& write) {
  const Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (json.is_discarded()) return false;
  try {
    if (json.at("version") != kFormatVersion) {
      Fail(kUnreadableRecord, "{} has format version {}. Use the later Firesteel that wrote it.", path,
           json.at("version").dump());
    }
    write.lease = std::chrono::seconds(json.value("lease_seconds", write.lease.count()));
    write.has_plain_names = json.value("has_plain_names", false);
    for (const Json& file : json.value("replaced", Json::array())) {
      write.replaced.insert({.path = Format("{}/{}", write.folder, file.at("name").get<std::string>()),
                             .size = file.at("size").get<uint64_t>(),
                             .modified_nanos = file.at("modified").get<uint32_t>() * int64_t{std::nano::den}});
    }
  } catch (const Json::exception& error) {
    Fail(kUnreadableRecord, "{} is not the record of a write: {}", path, error.what());
  }
  return true;
}

template <typename Predicate>
std::vector<std::string> FilesWhere(ObjectStore& store, const std::string& folder, const Predicate& is_wanted) {
  std::vector<std::string> paths;
  for (const StoredEntry& entry : store.List(folder, Depth::kAll)) {
    if (!entry.is_folder && is_wanted(entry)) paths.push_back(entry.path);
  }
  return paths;
}

/// A listing may show the first record and miss the second. The second goes last, so asking in this order is sure.
bool NeverCommitted(ObjectStore& store, WriteRecord write) {
  if (const std::optional<StoredEntry> commit = store.Stat(write.CommitPath())) {
    const std::optional<std::string> text = Get(store, *commit);
    if (!text || Parse(*text, commit->path, write)) return false;
  }
  return store.Stat(write.BeginPath()).has_value();
}

}  // namespace

std::string WriteRecord::BeginPath() const { return Format("{}/{}{}", folder, kBeginPrefix, id); }
std::string WriteRecord::CommitPath() const { return Format("{}/{}{}", folder, kCommitPrefix, id); }

bool WriteRecord::Owns(const std::string& path) const {
  const std::string_view name = LastName(path);
  if (name.contains(id)) return !IsRecordName(name);
  return has_plain_names && IsPlainPartName(name) && ParentOf(path) == folder;
}

bool WriteRecord::Replaces(const StoredEntry& file) const {
  const auto old = replaced.lower_bound({.path = file.path});
  return old != replaced.end() && old->path == file.path && old->size == file.size &&
         ModifiedSeconds(*old) == ModifiedSeconds(file);
}

bool IsRecordName(std::string_view name) { return name.starts_with(kBeginPrefix) || name.starts_with(kCommitPrefix); }

bool IsPlainPartName(std::string_view name) {
  constexpr std::string_view kPrefix = "part-";
  return name.starts_with(kPrefix) && name.find_first_not_of("0123456789", kPrefix.size()) == name.find('.');
}

void PutBegin(ObjectStore& store, const WriteRecord& write) {
  const Json record = {
      {"version", kFormatVersion}, {"lease_seconds", write.lease.count()}, {"has_plain_names", write.has_plain_names}};
  Put(store, write.BeginPath(), record.dump());
}

void PutCommit(ObjectStore& store, const WriteRecord& write) {
  Json record = {{"version", kFormatVersion}, {"replaced", Json::array()}};
  for (const StoredEntry& file : write.replaced) {
    record["replaced"].push_back({{"name", file.path.substr(write.folder.size() + 1)},
                                  {"size", file.size},
                                  {"modified", ModifiedSeconds(file)}});
  }
  Put(store, write.CommitPath(), record.dump());
}

void FinishCommit(ObjectStore& store, const WriteRecord& write, std::span<const std::string> replaced) {
  DeleteAll(store, replaced);
  Put(store, write.folder + "/_SUCCESS", "");
  store.Delete(write.BeginPath());
  store.Delete(write.CommitPath());
}

void Discard(ObjectStore& store, const WriteRecord& write, std::span<const std::string> files) {
  DeleteAll(store, files);
  store.Delete(write.CommitPath());
  store.Delete(write.BeginPath());
}

void PendingWrites::Add(ObjectStore& store, std::span<const StoredEntry> entries) {
  constexpr size_t kIdSize = 36;
  for (const StoredEntry& entry : entries) {
    const std::string_view name = LastName(entry.path);
    if (entry.is_folder || !IsRecordName(name)) continue;
    const bool is_commit = name.starts_with(kCommitPrefix);
    const std::string id(name.substr((is_commit ? kCommitPrefix : kBeginPrefix).size()));
    if (id.size() != kIdSize || committed_.contains(id)) continue;
    const std::optional<std::string> text = Get(store, entry);
    if (!text) {
      is_current_ = false;
      continue;
    }
    WriteRecord write{.folder = ParentOf(entry.path), .id = id};
    const bool is_whole = Parse(*text, entry.path, write);
    if (!is_commit) {
      open_.emplace(id, OpenWrite{std::move(write), entry.modified_nanos});
    } else if (is_whole) {
      open_.erase(id);
      committed_.emplace(id, std::move(write));
    }
  }
}

bool PendingWrites::Hides(const StoredEntry& file) const {
  return IsRecordName(LastName(file.path)) ||
         std::ranges::any_of(open_, [&](const auto& entry) { return entry.second.record.Owns(file.path); }) ||
         std::ranges::any_of(committed_, [&](const auto& entry) { return entry.second.Replaces(file); });
}

void PendingWrites::TryToFinishCommits(ObjectStore& store) const {
  for (const auto& [id, write] : committed_) {
    const auto is_replaced = [&](const StoredEntry& file) { return write.Replaces(file); };
    try {
      FinishCommit(store, write,
                   write.replaced.empty() ? std::vector<std::string>() : FilesWhere(store, write.folder, is_replaced));
    } catch (const QueryError&) {
      return;  // A reader may lack the right. The records go on hiding what they should.
    }
  }
}

void PendingWrites::DiscardDead(ObjectStore& store, int64_t now_nanos) {
  std::erase_if(open_, [&](const auto& entry) {
    const auto& [write, renewed_nanos] = entry.second;
    if (std::chrono::nanoseconds(now_nanos - renewed_nanos) <= write.lease || !NeverCommitted(store, write))
      return false;
    try {
      Discard(store, write,
              FilesWhere(store, write.folder, [&](const StoredEntry& file) { return write.Owns(file.path); }));
    } catch (const QueryError&) {
      return false;  // A writer that may only add must still be able to.
    }
    return true;
  });
}

}  // namespace firesteel::core
