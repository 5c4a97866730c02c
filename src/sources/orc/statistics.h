#pragma once

#include <orc/Statistics.hh>
#include <orc/Type.hh>

#include "functions/cast.h"
#include "sources/zones.h"

namespace firesteel::core::orc_files {

/// What `noted` says of a column, once `match` has given it the type that the reader wants.
Zone ZoneOf(const orc::ColumnStatistics& noted, const orc::Type& column, const CastKernel& match);

}  // namespace firesteel::core::orc_files
