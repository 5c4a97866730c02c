#include "sources/part_file.h"

namespace firesteel::core {

PartFile::PartFile(std::unique_ptr<FileWriter> file, const FileEncoding& encoding)
    : file_(std::move(file)), encoder_(encoding.NewEncoder(*this)) {}

void PartFile::Append(const Batch& batch) {
  rows_ += batch.size();
  encoder_->Append(batch);
}

void PartFile::Finish() {
  encoder_->Finish();
  file_->Finish();
}

}  // namespace firesteel::core
