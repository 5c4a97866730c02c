#include "sources/part_file.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <system_error>

#include "sources/folder_commit.h"

namespace firesteel::core {

PartFile::PartFile(std::filesystem::path path, const FileEncoding& encoding) : path_(std::move(path)) {
  std::error_code reported_on_opening;
  std::filesystem::create_directories(path_.parent_path(), reported_on_opening);
  encoder_ = encoding.NewEncoder(*this);
}

void PartFile::Append(const Batch& batch) {
  rows_ += batch.size();
  encoder_->Append(batch);
}

void PartFile::Finish(bool syncs) {
  encoder_->Finish();
  Flush({}, syncs);
}

void PartFile::Write(std::string_view bytes) {
  constexpr size_t kMostPendingBytes = size_t{64} << 10U;
  if (pending_.size() + bytes.size() > kMostPendingBytes) return Flush(bytes, false);
  const size_t size = pending_.size();
  pending_.resize(size + bytes.size());
  std::ranges::copy(bytes, pending_.data() + size);
}

void PartFile::Flush(std::string_view more, bool syncs) {
  AppendToFile(path_, {{pending_.data(), pending_.size()}, more}, syncs);
  pending_.clear();
}

void AppendToFile(const std::filesystem::path& path, std::initializer_list<std::string_view> pieces, bool syncs) {
  std::FILE* const file = std::fopen(path.c_str(), "abe");
  if (file == nullptr) FailToWrite("create", path);
  bool is_written = std::setvbuf(file, nullptr, _IONBF, 0) == 0;
  for (const std::string_view piece : pieces) {
    is_written = is_written && (piece.empty() || std::fwrite(piece.data(), 1, piece.size(), file) == piece.size());
  }
  is_written = is_written && (!syncs || fdatasync(fileno(file)) == 0);
  if (std::fclose(file) != 0 || !is_written) FailToWrite("write", path);
}

}  // namespace firesteel::core
