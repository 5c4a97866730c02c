#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "plan/plan.h"
#include "scheduler/block_set.h"
#include "scheduler/resident_table.h"

namespace firesteel::core {

/// Other writers wait for as long as it lives.
using WriteLock = std::shared_ptr<void>;

/// The rows of a managed table. Unlike other tables it changes. Each scan sees one whole version, and a write that
/// fails changes nothing.
class WritableTable : public ResidentTable {
 public:
  using ResidentTable::ResidentTable;

  /// Hold this around the two below, and around any reading that a write depends on.
  virtual WriteLock LockForWriting(const QueryContext& context) const = 0;

  /// The plans are analysed, have the table's types, and may read the table itself. Call these on a deep stack.
  virtual void Append(const PlanPtr& rows, QueryContext& context) const = 0;
  virtual void Replace(std::span<const PlanPtr> rows, QueryContext& context) const = 0;
};

/// Rows in memory, and in a scratch file where memory runs short.
class StoredTable final : public WritableTable {
 public:
  StoredTable(Schema schema, const Settings& settings);

  std::string Describe() const override;
  TableSize Size() const override;
  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override;

  WriteLock LockForWriting(const QueryContext& context) const override;
  void Append(const PlanPtr& rows, QueryContext& context) const override;
  void Replace(std::span<const PlanPtr> rows, QueryContext& context) const override;

 private:
  std::vector<BlockSet::Lease> segments() const;

  mutable std::timed_mutex writing_;
  mutable std::shared_ptr<ScratchFile> file_;  ///< Guarded by writing_.

  mutable std::mutex mutex_;
  mutable std::vector<BlockSet::Lease> segments_;  ///< One for each write. Guarded by mutex_.
};

}  // namespace firesteel::core
