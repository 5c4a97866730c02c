#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "plan/plan.h"
#include "scheduler/block_set.h"
#include "scheduler/resident_table.h"

namespace firesteel::core {

/// The rows of a managed table: in memory, and in a scratch file where memory runs short. Unlike other tables it
/// changes, as a folder of files would. Each scan sees one whole version, and a write that fails changes nothing.
class StoredTable final : public ResidentTable {
 public:
  StoredTable(Schema schema, const Settings& settings);

  std::string Describe() const override;
  TableSize Size() const override;
  std::unique_ptr<Source> Open(std::span<const size_t> ordinals, QueryContext& context) const override;

  /// Hold this around the two below, and around any reading that a write depends on.
  std::unique_lock<std::timed_mutex> LockForWriting(const QueryContext& context) const;

  /// The plans are analysed, have the table's types, and may read the table itself. Call these on a deep stack.
  void Append(const PlanPtr& rows, QueryContext& context) const;
  void Replace(std::span<const PlanPtr> rows, QueryContext& context) const;

 private:
  std::vector<BlockSet::Lease> segments() const;

  mutable std::timed_mutex writing_;
  mutable std::shared_ptr<ScratchFile> file_;  ///< Guarded by writing_.

  mutable std::mutex mutex_;
  mutable std::vector<BlockSet::Lease> segments_;  ///< One for each write. Guarded by mutex_.
};

}  // namespace firesteel::core
