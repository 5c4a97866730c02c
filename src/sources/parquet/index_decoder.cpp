#include "sources/parquet/index_decoder.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sources/module_support.h"
#include "sources/parquet/bit_packing.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr size_t kMostBits = 32;

}  // namespace

IndexDecoder::IndexDecoder(Buffer bytes) : bytes_(std::move(bytes)) {
  if (bytes_.size() > 0) width_ = bytes_.data<uint8_t>()[0];
  if (width_ > kMostBits) FailCorrupt("a page's dictionary indices are too wide");
}

uint32_t IndexDecoder::Read(uint32_t* indices, size_t count) {
  uint32_t highest = 0;
  while (count > 0) {
    if (run_done_ == run_size_) StartRun();
    const size_t taken = std::min(count, run_size_ - run_done_);
    if (packed_ != nullptr) {
      highest = std::max(highest, UnpackBits(packed_, width_, run_done_, {indices, taken}));
    } else if (taken > 0) {
      std::fill_n(indices, taken, repeated_);
      highest = std::max(highest, repeated_);
    }
    run_done_ += taken;
    indices += taken;
    count -= taken;
  }
  return highest;
}

void IndexDecoder::Skip(size_t count) {
  while (count > 0) {
    if (run_done_ == run_size_) StartRun();
    const size_t taken = std::min(count, run_size_ - run_done_);
    run_done_ += taken;
    count -= taken;
  }
}

void IndexDecoder::StartRun() {
  const auto* const bytes = bytes_.data<uint8_t>();
  uint64_t header = 0;
  for (size_t shift = 0;; shift += 7) {
    if (next_run_ >= bytes_.size() || shift > kMostBits) FailCorrupt("a page's dictionary indices end early");
    const uint8_t byte = bytes[next_run_++];
    header |= uint64_t{byte & 0x7FU} << shift;
    if (byte < 0x80) break;
  }
  const size_t bytes_left = bytes_.size() - next_run_;
  run_done_ = 0;
  if (header % 2 == 1) {
    packed_ = bytes + next_run_;
    run_size_ = header / 2 * kPackedGroup;
    // Some writers leave out the unused end of the last group.
    if (width_ > 0) run_size_ = std::min(run_size_, bytes_left * 8 / width_);
    next_run_ += std::min(bytes_left, header / 2 * width_);
    return;
  }
  const size_t value_bytes = (width_ + 7) / 8;
  if (value_bytes > bytes_left) FailCorrupt("a page's dictionary indices end early");
  packed_ = nullptr;
  run_size_ = header / 2;
  repeated_ = 0;
  std::memcpy(&repeated_, bytes + next_run_, value_bytes);
  next_run_ += value_bytes;
}

}  // namespace firesteel::core::parquet_files
