#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>

#include "base/memory.h"
#include "plan/data_sink.h"

namespace firesteel::core {

/// One file of a write. It is open only while bytes go out, so a write may have any number of them under way.
class PartFile final : private OutputFile {
 public:
  PartFile(std::filesystem::path path, const FileEncoding& encoding);

  uint64_t rows() const { return rows_; }
  void Append(const Batch& batch);

  /// `syncs` waits until the bytes are on the disk.
  void Finish(bool syncs);

 private:
  void Write(std::string_view bytes) override;
  void Flush(std::string_view more, bool syncs);

  std::filesystem::path path_;
  BudgetVector<char> pending_;
  uint64_t rows_ = 0;
  std::unique_ptr<FileEncoder> encoder_;
};

/// Appends to the file at `path`, creating it if need be.
void AppendToFile(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces, bool syncs);

}  // namespace firesteel::core
