#include "sources/stores/stored_listing.h"

#include <algorithm>
#include <future>
#include <map>
#include <mutex>
#include <ranges>
#include <set>

#include "base/threads.h"
#include "sources/globs.h"
#include "sources/stores/connections.h"
#include "sources/stores/write_records.h"

namespace firesteel::core {
namespace {

using Entries = std::vector<StoredEntry>;

/// Calls `ask` on all items at once, and joins the answers in order.
template <typename Items, typename Ask>
auto AskAll(const Items& items, const Ask& ask) {
  using Answer = decltype(ask(*items.begin()));
  std::vector<Answer> answers(items.size());
  ParallelFor(kParallelRequests, items.size(), [&](size_t index) { answers[index] = ask(items[index]); });
  Answer all;
  for (Answer& answer : answers) std::ranges::move(answer, std::back_inserter(all));
  return all;
}

/// One pass over the paths. It takes many requests, between which a write may move on.
class Survey {
 public:
  Survey(ObjectStore& store, Subfolders subfolders, const QueryContext& context)
      : store_(store), subfolders_(subfolders), context_(context) {}

  std::vector<StoredMatch> Run(std::span<const std::string> paths) {
    std::vector<StoredMatch> matches = AskAll(std::views::iota(size_t{0}, paths.size()), [&](size_t index) {
      return AskAll(Match(paths[index]), [&](const StoredEntry& entry) {
        if (entry.path != paths[index] || entry.is_folder) ListWritersFolders(entry);
        return std::vector{Enter({.path_index = index, .entry = entry})};
      });
    });
    pending_.Add(store_, Entries(records_.begin(), records_.end()));
    const auto is_hidden = [&](const StoredEntry& file) { return pending_.Hides(file); };
    std::erase_if(matches, [&](StoredMatch& match) {
      if (!match.entry.is_folder) return is_hidden(match.entry);
      // A folder does not exist before its first commit.
      return std::erase_if(match.files, is_hidden) > 0 && match.files.empty() && match.closed.empty();
    });
    return matches;
  }

  const PendingWrites& pending() const { return pending_; }
  bool has_listed() const { return !children_.empty(); }

 private:
  Entries Match(const std::string& path) {
    Entries exact = Find(path);
    if (!exact.empty() || !IsGlob(path)) return exact;
    return AskAll(ExpandBraces(path), [&](const std::string& glob) { return Expand(glob); });
  }

  Entries Find(const std::string& path) {
    context_.ThrowIfCancelled();
    const std::optional<StoredEntry> entry = store_.Stat(path);
    return entry ? Entries{*entry} : Entries();
  }

  /// For a glob without braces.
  Entries Expand(const std::string& glob) {
    if (!IsGlob(glob.substr(StoreRoot(glob).size()))) return Find(glob);
    const std::string parent = ParentOf(glob);
    const Entries parents = IsGlob(parent) ? Expand(parent) : Entries{{.path = parent, .is_folder = true}};
    return AskAll(parents, [&](const StoredEntry& folder) {
      Entries matches;
      if (!folder.is_folder) return matches;
      std::ranges::copy_if(Children(folder.path), std::back_inserter(matches), [&](const StoredEntry& entry) {
        return MatchesGlob(std::string(LastName(entry.path)), std::string(LastName(glob)));
      });
      return matches;
    });
  }

  /// The records of a partition's writes are in the table's folder.
  void ListWritersFolders(const StoredEntry& entry) {
    std::string folder = entry.is_folder ? entry.path : ParentOf(entry.path);
    Children(folder);
    try {
      while (LastName(folder).contains('=') && folder != StoreRoot(folder)) {
        folder = ParentOf(folder);
        Children(folder);
      }
    } catch (const QueryError& error) {
      if (error.error_class().name != kStoreRefused.name) throw;  // Access may be to one partition only.
    }
  }

  /// A request lists a thousand files at any depth. So few subfolders are listed side by side, and many in one go.
  StoredMatch Enter(StoredMatch match) {
    constexpr size_t kMostSeparateFolders = 4 * kParallelRequests;
    if (!match.entry.is_folder) return match;
    std::vector<std::string> entered;
    for (const StoredEntry& entry : Children(match.entry.path)) {
      if (!entry.is_folder) {
        match.files.push_back(entry);
      } else {
        const bool enters = subfolders_ == Subfolders::kAll || LastName(entry.path).contains('=');
        (enters ? entered : match.closed).push_back(entry.path);
      }
    }
    if (entered.size() > kMostSeparateFolders) {
      entered = {match.entry.path};
      match.files.clear();
    }
    for (StoredEntry& entry : AskAll(entered, [&](const std::string& folder) { return List(folder, Depth::kAll); })) {
      if (!entry.is_folder) match.files.push_back(std::move(entry));
    }
    return match;
  }

  /// Lists each folder once.
  const Entries& Children(const std::string& folder) {
    std::unique_lock lock(mutex_);
    std::shared_future<Entries>& known = children_[folder];
    if (!known.valid()) known = std::async(std::launch::deferred, &Survey::List, this, folder, Depth::kChildren);
    const std::shared_future<Entries> listing = known;
    lock.unlock();
    return listing.get();  // children_ keeps it.
  }

  Entries List(const std::string& folder, Depth depth) {
    context_.ThrowIfCancelled();
    Entries entries = store_.List(folder, depth);
    const std::scoped_lock lock(mutex_);
    for (const StoredEntry& entry : entries) {
      if (IsRecordName(LastName(entry.path))) records_.insert(entry);
    }
    return entries;
  }

  ObjectStore& store_;
  Subfolders subfolders_;
  const QueryContext& context_;
  PendingWrites pending_;

  std::mutex mutex_;  ///< Guards what follows.
  std::map<std::string, std::shared_future<Entries>> children_;
  std::set<StoredEntry> records_;
};

Entries SortedFiles(std::span<const StoredMatch> matches) {
  Entries files;
  for (const StoredMatch& match : matches) {
    if (!match.entry.is_folder) files.push_back(match.entry);
    files.insert(files.end(), match.files.begin(), match.files.end());
  }
  std::erase_if(files, [](const StoredEntry& file) { return LastName(file.path) == "_SUCCESS"; });
  std::ranges::sort(files);
  return files;
}

/// If a pass saw part of a write, the next sees all of it or none, and so differs. Other programs may add what they
/// like meanwhile.
bool Confirms(const Entries& later, const Entries& earlier) {
  Entries added;
  std::ranges::set_difference(later, earlier, std::back_inserter(added));
  return later.size() == earlier.size() + added.size() && std::ranges::none_of(added, [](const StoredEntry& file) {
           return HoldsWriteId(LastName(file.path)) || IsPlainPartName(LastName(file.path));
         });
}

}  // namespace

std::vector<StoredMatch> ListStored(ObjectStore& store, std::span<const std::string> paths, Subfolders subfolders,
                                    const QueryContext& context) {
  constexpr int kMostPasses = 50;
  std::optional<std::vector<StoredMatch>> earlier;
  for (int pass = 0; pass < kMostPasses; ++pass) {
    Survey survey(store, subfolders, context);
    std::vector<StoredMatch> matches = survey.Run(paths);
    if (!survey.has_listed()) return matches;
    if (!survey.pending().is_current()) continue;
    if (earlier && Confirms(SortedFiles(matches), SortedFiles(*earlier))) {
      survey.pending().TryToFinishCommits(store);
      return *std::move(earlier);
    }
    earlier = std::move(matches);
  }
  Fail(kStoreFailed, "{} changes faster than it can be listed. Read fewer of its folders, or try again.",
       paths.front());
}

}  // namespace firesteel::core
