#include "scheduler/stored_table.h"

#include <utility>

#include "scheduler/materialize.h"
#include "scheduler/prepare.h"

namespace firesteel::core {

StoredTable::StoredTable(Schema schema, const Settings& settings)
    : WritableTable(std::move(schema)), file_(std::make_shared<ScratchFile>(settings)) {}

std::vector<BlockSet::Lease> StoredTable::segments() const {
  const std::scoped_lock lock(mutex_);
  return segments_;
}

std::string StoredTable::Describe() const { return Format("a table of {} rows", static_cast<uint64_t>(Size().rows)); }

TableSize StoredTable::Size() const {
  const std::scoped_lock lock(mutex_);
  TableSize total;
  for (const BlockSet::Lease& segment : segments_) {
    total.rows += segment->Size().rows;
    total.bytes += segment->Size().bytes;
  }
  return total;
}

std::unique_ptr<Source> StoredTable::Open(std::span<const size_t> ordinals, QueryContext& context) const {
  std::vector<BlockSet::Lease> leases = segments();
  for (BlockSet::Lease& lease : leases) lease = lease->Use();  // Marks it as recently used.
  return MakeBlockSource(std::move(leases), ordinals, context);
}

WriteLock StoredTable::LockForWriting(const QueryContext& context) const {
  return std::make_shared<std::unique_lock<std::timed_mutex>>(WaitForTurn(writing_, context));
}

void StoredTable::Append(const PlanPtr& rows, QueryContext& context) const {
  BlockSet::Lease added = Materialize(PreparePlan(rows, context), schema(), StorageLevel(), file_, context);
  const std::scoped_lock lock(mutex_);
  if (added->block_count() > 0) segments_.push_back(std::move(added));
}

void StoredTable::Replace(std::span<const PlanPtr> rows, QueryContext& context) const {
  auto file = std::make_shared<ScratchFile>(context.settings());
  std::vector<BlockSet::Lease> segments;
  for (const PlanPtr& part : rows) {
    BlockSet::Lease segment = Materialize(PreparePlan(part, context), schema(), StorageLevel(), file, context);
    if (segment->block_count() > 0) segments.push_back(std::move(segment));
  }
  file_ = std::move(file);
  const std::scoped_lock lock(mutex_);
  segments_.swap(segments);
}

}  // namespace firesteel::core
