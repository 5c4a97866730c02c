#pragma once

#include "sources/format_module.h"

// The parts of the module.
namespace firesteel::core::avro_files {

inline constexpr std::string_view kFormat = "Avro";

/// Whether the option ignoreExtension, which is on by default, lets this file be read.
bool IsWanted(const ListedFile& file, std::span<const Option> options);

std::unique_ptr<FileSource> OpenScan(const FileRead& read, std::span<const size_t> ordinals, QueryContext& context);

std::unique_ptr<FileEncoding> PrepareWrite(const Schema& schema, const std::vector<Option>& options,
                                           const Settings& settings);

}  // namespace firesteel::core::avro_files
