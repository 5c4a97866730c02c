#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "base/settings.h"
#include "plan/fingerprint.h"
#include "scheduler/storage_level.h"

namespace firesteel::core {

/// The plans that users have asked to keep. As in Spark there is one cache a process, and any query that contains a
/// cached plan reads its rows. Thread-safe. Call it on a deep stack.
class PlanCache {
 public:
  /// Whoever asked for an entry: a session, or the catalog that sessions share.
  using Holder = const void*;

  static PlanCache& Get();

  /// Nothing is computed yet. A plan that is cached already keeps its level. `name` is that of a table or view.
  void Add(const PlanPtr& plan, StorageLevel level, Holder holder, const Settings& settings, std::string name = {});

  bool IsEmpty() const;

  /// kNotStored if it is not cached.
  StorageLevel LevelOf(const Plan& plan) const;

  /// Queries that are reading the rows go on; memory and files are freed when they end.
  void Remove(const Plan& plan);

  /// Removes the entry of a view that is going away, unless it was cached under another name.
  void RemoveNamed(const Plan& plan, const std::string& name);

  /// Removes every entry that contains `plan`.
  void RemoveDependants(const Plan& plan);

  /// Every entry that contains `plan` is computed anew when it is next used.
  void RefreshDependants(const Plan& plan);

  /// The same two for the entries that scan a table which passes the test.
  using TableTest = std::function<bool(const Table&)>;
  void RemoveReadersOf(const TableTest& test);
  void RefreshReadersOf(const TableTest& test);

  /// The tables that entries scan.
  std::set<TablePtr> Sources() const;

  /// Removes the entries that no one else has asked for.
  void Release(Holder holder);
  void Clear();

  /// `plan` with a scan in place of each largest part that is cached. It costs nothing while the cache is empty.
  PlanPtr Apply(const PlanPtr& plan, const Settings& settings, uint64_t cached_before) const;

 private:
  struct Entry {
    uint64_t sequence = 0;
    StorageLevel level;
    std::string name;
    std::string zone;  ///< Plans do not hold the time zone, so queries in another cannot use the rows.
    std::set<Holder> holders;
    std::set<Fingerprint> parts;
    std::vector<TablePtr> sources;
    PlanPtr stored;                ///< Gives each distinct column once.
    std::vector<size_t> ordinals;  ///< In `stored`, of each column of the plan.
    TablePtr table;

    bool Reads(const TableTest& test) const;
  };

  void RemoveIf(const std::function<bool(const Fingerprint& key, Entry& entry)>& test);
  void RefreshIf(const std::function<bool(const Entry& entry)>& test);

  mutable std::mutex mutex_;
  std::map<Fingerprint, Entry> entries_;
  uint64_t next_sequence_ = 0;
};

}  // namespace firesteel::core
