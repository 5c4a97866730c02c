#pragma once

#include <memory>
#include <orc/Type.hh>

#include "column/data_type.h"

namespace firesteel::core::orc_files {

/// The decimals of Hive 0.11 have no precision or scale of their own.
inline constexpr int kScaleOfOldDecimals = 10;

/// Everything in it is nullable. Use it within NamingFile.
DataType ToSparkType(const orc::Type& type);

/// The struct of all columns. Throws if ORC cannot hold one of them.
std::unique_ptr<orc::Type> ToOrcType(const Schema& schema);

}  // namespace firesteel::core::orc_files
