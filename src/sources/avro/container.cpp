#include "sources/avro/container.h"

#include "sources/avro/codecs.h"

namespace firesteel::core::avro_files {

Container::Container(const ListedFile& listed, const QueryContext& context) : file_(listed), size_(listed.size) {
  constexpr uint64_t kLargestHeader = uint64_t{64} << 20U;
  ByteWriter buffer;
  uint64_t offset = 0;
  if (size_ < kMagic.size() || Take(offset, kMagic.size(), buffer) != kMagic) FailCorrupt("it is not an Avro file");
  const auto text = [&] {
    const auto size = static_cast<uint64_t>(Long(offset, buffer));
    if (size > kLargestHeader || offset > kLargestHeader) FailCorrupt("its header is larger than 64 MiB");
    context.ThrowIfCancelled();
    return std::string(Take(offset, size, buffer));
  };
  while (int64_t count = Long(offset, buffer)) {
    if (count < 0) Long(offset, buffer);  // A negative count is followed by the size of the entries.
    for (; count != 0; count += count < 0 ? 1 : -1) {
      std::string key = text();
      notes_.insert_or_assign(std::move(key), text());
    }
  }
  if (!notes_.contains(kSchemaKey)) FailCorrupt("it has no schema");
  first_marker_ = offset;
  marker_ = Take(offset, kMarkerBytes, buffer);
}

std::optional<std::string> Container::FindNote(const std::string& key) const {
  const auto found = notes_.find(key);
  return found != notes_.end() ? std::optional(found->second) : std::nullopt;
}

uint64_t Container::FindMarker(uint64_t begin, uint64_t end, ByteWriter& buffer) const {
  constexpr uint64_t kStepBytes = uint64_t{64} << 10U;
  if (begin <= first_marker_) return std::min(first_marker_, end);
  for (uint64_t start = begin; start < end; start += kStepBytes) {
    uint64_t offset = start;
    const uint64_t size = std::min(std::min(start + kStepBytes, end) + kMarkerBytes - 1, size_) - start;
    const size_t found = Take(offset, size, buffer).find(marker_);
    if (found != std::string_view::npos) return start + found;
  }
  return end;
}

std::optional<Block> Container::BlockAfter(uint64_t marker, ByteWriter& buffer) const {
  const uint64_t start = marker + kMarkerBytes;
  if (start == size_) return std::nullopt;
  uint64_t offset = start;
  ByteReader head(Take(offset, std::min<uint64_t>(2 * kLongestVarint, size_ - start), buffer));
  const auto rows = static_cast<uint64_t>(head.Long());
  const auto size = static_cast<uint64_t>(head.Long());
  if (size > kLargestBlock) FailCorrupt("a block is larger than 1 GiB");
  offset -= head.remaining();
  const std::string_view bytes = Take(offset, size + kMarkerBytes, buffer);
  if (!bytes.ends_with(marker_)) FailCorrupt("a block does not end with the file's marker");
  return Block{.rows = rows, .bytes = bytes.substr(0, size), .marker = offset - kMarkerBytes};
}

std::string_view Container::Take(uint64_t& offset, uint64_t size, ByteWriter& buffer) const {
  if (size > size_ - offset) FailCorrupt("it ends early");
  char* const bytes = buffer.Room(size);
  file_.Read(offset, {bytes, size});
  offset += size;
  return {bytes, size};
}

int64_t Container::Long(uint64_t& offset, ByteWriter& buffer) const {
  ByteReader in(Take(offset, std::min<uint64_t>(kLongestVarint, size_ - offset), buffer));
  const int64_t value = in.Long();
  offset -= in.remaining();
  return value;
}

}  // namespace firesteel::core::avro_files
