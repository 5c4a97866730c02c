#pragma once

#include <memory>
#include <orc/OrcFile.hh>

#include "sources/calendars.h"
#include "sources/file_system.h"

// Apache's ORC library decodes and encodes. We convert between its batches and ours.
namespace firesteel::core::orc_files {

/// Draws on the memory budget.
orc::MemoryPool& BudgetPool();

/// Reads the footer. Use it within NamingFile.
std::unique_ptr<orc::Reader> OpenOrc(const ListedFile& file, std::shared_ptr<const InputFile> input);

/// As in Spark, the Julian one unless the footer says otherwise.
Calendar CalendarOf(const orc::Reader& reader);

}  // namespace firesteel::core::orc_files
