#include "sources/file_morsels.h"

#include <algorithm>

#include "plan/partition_settings.h"
#include "sources/compression.h"

namespace firesteel::core {
namespace {

const Setting<ByteSize> kMaxPartitionBytes{"spark.sql.files.maxPartitionBytes", "128m"};
const Setting<ByteSize> kOpenCostInBytes{"spark.sql.files.openCostInBytes", "4m"};

}  // namespace

FileMorsels::FileMorsels(std::span<const ListedFile> files, uint64_t morsel_bytes, const QueryContext& context)
    : files_(files), morsel_bytes_(morsel_bytes) {
  const auto open_cost = static_cast<uint64_t>(context.settings().Get(kOpenCostInBytes).bytes);
  const auto most_bytes = static_cast<uint64_t>(context.settings().Get(kMaxPartitionBytes).bytes);
  uint64_t total = 0;
  for (const ListedFile& file : files) {
    const uint64_t bytes = CodecOfFile(file.path) == Codec::kNone ? morsel_bytes : kWholeFiles;
    first_morsels_.push_back(size() + ((file.size + bytes - 1) / bytes));
    file_offsets_.push_back(total);
    if (file.size != 0) total += file.size + open_cost;
  }
  partition_bytes_ =
      std::max<uint64_t>(1, std::min(most_bytes, std::max(open_cost, total / DefaultParallelism(context))));
}

FileMorsels::Morsel FileMorsels::operator[](size_t morsel) const {
  const auto file = static_cast<size_t>(std::ranges::upper_bound(first_morsels_, morsel) - first_morsels_.begin() - 1);
  const size_t piece = morsel - first_morsels_[file];
  const uint64_t begin = piece * morsel_bytes_;
  const uint64_t end = piece + 1 == CountIn(file) ? files_[file].size : begin + morsel_bytes_;
  return {.file = file, .piece = piece, .begin = begin, .end = end};
}

uint32_t FileMorsels::PartitionOf(size_t morsel) const {
  const Morsel place = (*this)[morsel];
  return static_cast<uint32_t>((file_offsets_[place.file] + place.begin) / partition_bytes_);
}

FileMorsels::Morsel FileMorsels::BlockOf(size_t morsel) const {
  Morsel block = (*this)[morsel];
  if (morsel_bytes_ == kWholeFiles || block.end - block.begin > morsel_bytes_) return block;
  block.piece = block.begin / partition_bytes_;
  block.begin = block.piece * partition_bytes_;
  block.end = std::min(block.begin + partition_bytes_, files_[block.file].size);
  return block;
}

}  // namespace firesteel::core
