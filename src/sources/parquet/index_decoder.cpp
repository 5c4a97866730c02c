#include "sources/parquet/index_decoder.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "sources/parquet/library.h"

namespace firesteel::core::parquet_files {
namespace {

constexpr size_t kMostBits = 32;

/// Reads up to eight bytes past a group, which a Buffer's padding allows.
template <size_t kWidth>
void UnpackGroups(const uint8_t* __restrict packed, size_t groups, uint32_t* __restrict indices) {
  for (; groups > 0; --groups, packed += kWidth, indices += 8) {
#pragma unroll
    for (size_t index = 0; index < 8; ++index) {
      uint64_t word = 0;
      std::memcpy(&word, packed + (index * kWidth / 8), sizeof(word));
      indices[index] = static_cast<uint32_t>((word >> (index * kWidth % 8)) & ((uint64_t{1} << kWidth) - 1));
    }
  }
}

constexpr auto kUnpackers = []<size_t... kWidths>(std::index_sequence<kWidths...>) {
  return std::array{UnpackGroups<kWidths>...};
}(std::make_index_sequence<kMostBits + 1>());

}  // namespace

IndexDecoder::IndexDecoder(Buffer bytes) : bytes_(std::move(bytes)) {
  if (bytes_.size() > 0) width_ = bytes_.data<uint8_t>()[0];
  if (width_ > kMostBits) FailCorrupt("a page's dictionary indices are too wide");
}

void IndexDecoder::Read(uint32_t* indices, size_t count) {
  while (count > 0) {
    if (run_done_ == run_size_) StartRun();
    const size_t taken = std::min(count, run_size_ - run_done_);
    if (packed_ != nullptr) {
      ReadPacked(indices, taken);
    } else {
      std::fill_n(indices, taken, repeated_);
    }
    run_done_ += taken;
    indices += taken;
    count -= taken;
  }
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
    run_size_ = header / 2 * kGroupSize;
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

void IndexDecoder::Unpack(size_t first_group, size_t groups, uint32_t* indices) const {
  kUnpackers[width_](packed_ + (first_group * width_), groups, indices);
}

void IndexDecoder::ReadPacked(uint32_t* indices, size_t count) const {
  for (size_t done = 0; done < count;) {
    const size_t group = (run_done_ + done) / kGroupSize;
    const size_t offset = (run_done_ + done) % kGroupSize;
    if (const size_t whole_groups = (count - done) / kGroupSize; offset == 0 && whole_groups > 0) {
      Unpack(group, whole_groups, indices + done);
      done += whole_groups * kGroupSize;
      continue;
    }
    std::array<uint32_t, kGroupSize> partly_wanted;
    Unpack(group, 1, partly_wanted.data());
    const size_t taken = std::min(count - done, kGroupSize - offset);
    std::copy_n(partly_wanted.begin() + offset, taken, indices + done);
    done += taken;
  }
}

}  // namespace firesteel::core::parquet_files
