#pragma once

#include <memory>
#include <orc/OrcFile.hh>

#include "sources/calendars.h"
#include "sources/file_system.h"

// Apache's ORC library decodes. We convert its batches to ours.
namespace firesteel::core::orc_files {

/// Reads the footer. Use it within NamingFile.
std::unique_ptr<orc::Reader> OpenOrc(const ListedFile& file, std::shared_ptr<const InputFile> input);

/// As in Spark, the Julian one unless the footer says otherwise.
Calendar CalendarOf(const orc::Reader& reader);

}  // namespace firesteel::core::orc_files
