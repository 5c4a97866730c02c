#pragma once

#include <memory>
#include <string>

#include "sources/stores/object_store.h"

namespace firesteel::core {

/// Follows the steps of write_records.h.
std::unique_ptr<StagedWrite> StageStoredWrite(ObjectStore& store, const std::string& folder, Publication publication,
                                              const std::string& id, const QueryContext& context);

/// Whether there is a committed file at or below `path`. An empty folder does not count.
bool HoldsFiles(ObjectStore& store, const std::string& path, const QueryContext& context);

}  // namespace firesteel::core
