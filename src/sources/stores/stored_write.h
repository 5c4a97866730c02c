#pragma once

#include <memory>
#include <string>

#include "sources/stores/object_store.h"

namespace firesteel::core {

/// Follows the steps of write_records.h.
std::unique_ptr<StagedWrite> StageStoredWrite(const Location& location, Publication publication, const std::string& id,
                                              const QueryContext& context);

/// Whether there is a committed file at or below `path`. An empty folder does not count.
bool HoldsFiles(ObjectStore& store, const std::string& path, const QueryContext& context);

/// A file outside any StagedWrite.
std::unique_ptr<FileWriter> NewStoredFile(ObjectStore& store, std::string path);

}  // namespace firesteel::core
