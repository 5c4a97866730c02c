#pragma once

#include <filesystem>
#include <memory>

#include "sources/file_system.h"

namespace firesteel::core {

/// It is read with pread and never mapped: a mapping counts as the process's memory, and crashes it if the file
/// shrinks.
std::shared_ptr<const InputFile> OpenLocalFile(const ListedFile& file);

/// Fills `bytes` from an open file. `path` is for errors.
void ReadExactly(int descriptor, uint64_t offset, std::span<char> bytes, const std::string& path);

/// Makes the file's folder too. With `syncs`, Finish waits until the bytes are on the disk.
std::unique_ptr<FileWriter> NewLocalFile(std::filesystem::path path, bool syncs);

}  // namespace firesteel::core
