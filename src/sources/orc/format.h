#pragma once

#include "sources/format_module.h"

// The parts of the module.
namespace firesteel::core::orc_files {

inline constexpr std::string_view kFormat = "ORC";

std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context);

std::unique_ptr<FileEncoding> PrepareWrite(const Schema& schema, const std::vector<Option>& options,
                                           const Settings& settings);

}  // namespace firesteel::core::orc_files
