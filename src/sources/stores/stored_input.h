#pragma once

#include <memory>

#include "sources/file_system.h"

namespace firesteel::core {

/// Reads a store's file in few, large requests. Those who have one file open at the same time share what is fetched.
std::shared_ptr<const InputFile> OpenStoredFile(const ListedFile& file);

}  // namespace firesteel::core
