#pragma once

#include <memory>

#include "sources/orc/library.h"

namespace firesteel::core::orc_files {

/// The statistics of a stripe and of its row groups. The library trusts a stripe's index and crashes on a damaged one,
/// so this checks it, which also makes it safe to seek within the stripe. Use it within NamingFile.
std::unique_ptr<orc::StripeStatistics> ReadRowIndex(const orc::Reader& reader, size_t stripe);

}  // namespace firesteel::core::orc_files
