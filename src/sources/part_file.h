#pragma once

#include <cstdint>
#include <memory>

#include "plan/data_sink.h"
#include "sources/file_system.h"

namespace firesteel::core {

/// Encodes rows into one file of a write.
class PartFile final : private OutputFile {
 public:
  PartFile(std::unique_ptr<FileWriter> file, const FileEncoding& encoding);

  uint64_t rows() const { return rows_; }
  void Append(const Batch& batch);
  void Finish();

 private:
  void Write(std::string_view bytes) override { file_->Write(bytes); }

  std::unique_ptr<FileWriter> file_;
  uint64_t rows_ = 0;
  std::unique_ptr<FileEncoder> encoder_;
};

}  // namespace firesteel::core
