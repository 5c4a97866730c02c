#include "sources/parquet/index_decoder.h"

#include <algorithm>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sources/parquet/index_decoder.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::parquet_files::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<uint32_t, 16> kWords;
constexpr size_t kLanes = hn::MaxLanes(kWords);
constexpr size_t kMostBitsInLane = 25;  // A number may start at the last bit of a byte.

HWY_INLINE uint32_t NumberAt(const RunPart& part, size_t width, size_t place) {
  if (part.packed == nullptr) return part.repeated;
  return static_cast<uint32_t>(part.BitsFrom(place * width) & ((uint64_t{1} << width) - 1));
}

/// Each lane fetches the four bytes that hold its number, and shifts it down.
HWY_INLINE void Unpack(const RunPart& part, size_t width, uint32_t* numbers) {
  const hn::Repartition<uint8_t, decltype(kWords)> bytes;
  constexpr size_t kStep = std::max(kLanes, kPackedGroup);  // Whole bytes, so that every step shifts alike.
  const auto mask = hn::Set(kWords, (uint32_t{1} << width) - 1);
  for (size_t first = 0; first < kStep; first += kLanes) {
    const size_t start = part.first_bit + (first * width);
    const auto bits = hn::MulAdd(hn::Iota(kWords, 0), hn::Set(kWords, width), hn::Set(kWords, start % 8));
    const auto places = hn::MulAdd(hn::ShiftRight<3>(bits), hn::Set(kWords, 0x01010101), hn::Set(kWords, 0x03020100));
    const auto fetch = hn::IndicesFromVec(bytes, hn::BitCast(bytes, places));
    const auto shifts = hn::And(bits, hn::Set(kWords, 7));
    const uint8_t* packed = part.packed + (start / 8);
    for (size_t done = first; done < part.count; done += kStep, packed += kStep / 8 * width) {
      const auto fetched = hn::BitCast(kWords, hn::TableLookupLanes(hn::LoadU(bytes, packed), fetch));
      hn::StoreU(hn::And(hn::Shr(fetched, shifts), mask), kWords, numbers + done);
    }
  }
}

void DecodeAll(RunReader& reader, uint32_t* numbers, size_t count) {
  RunReader runs = reader;
  while (count > 0) {
    const RunPart part = runs.Take(count);
    if (part.packed == nullptr) {
      const auto repeated = hn::Set(kWords, part.repeated);
#pragma nounroll
      for (size_t done = 0; done < part.count; done += kLanes) hn::StoreU(repeated, kWords, numbers + done);
    } else if (runs.width() <= kMostBitsInLane) {
      Unpack(part, runs.width(), numbers);
    } else {
      for (size_t place = 0; place < part.count; ++place) numbers[place] = NumberAt(part, runs.width(), place);
    }
    numbers += part.count;
    count -= part.count;
  }
  reader = runs;
}

void DecodeSome(RunReader& reader, size_t count, std::span<const uint32_t> places, uint32_t* numbers) {
  RunReader runs = reader;
  auto place = places.begin();
  for (size_t done = 0; done < count;) {
    const RunPart part = runs.Take(count - done);
    const size_t first = std::exchange(done, done + part.count);
    for (; place != places.end() && *place < done; ++place) *numbers++ = NumberAt(part, runs.width(), *place - first);
  }
  reader = runs;
}

uint32_t Highest(std::span<const uint32_t> numbers) {
  uint32_t highest = 0;
  for (const uint32_t number : numbers) highest = std::max(highest, number);
  return highest;
}

}  // namespace
}  // namespace firesteel::core::parquet_files::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::parquet_files {

HWY_EXPORT(DecodeAll);
HWY_EXPORT(DecodeSome);
HWY_EXPORT(Highest);

IndexDecoder::IndexDecoder(Buffer bytes, size_t dictionary_size)
    : bytes_(std::move(bytes)), dictionary_size_(dictionary_size) {
  if (bytes_.size() == 0) return;
  const size_t width = bytes_.data<uint8_t>()[0];
  if (width > 32) FailCorrupt("a page's dictionary indices are too wide");
  runs_ = RunReader({bytes_.data<uint8_t>() + 1, bytes_.size() - 1}, width);
}

Selection IndexDecoder::Read(size_t count) {
  Buffer indices = Buffer::Allocate<uint32_t>(count);
  HWY_DYNAMIC_DISPATCH(DecodeAll)(runs_, indices.mutable_data<uint32_t>(), count);
  return Checked(std::move(indices), count);
}

Selection IndexDecoder::ReadSome(size_t count, const Selection& places) {
  Buffer indices = Buffer::Allocate<uint32_t>(places.size());
  HWY_DYNAMIC_DISPATCH(DecodeSome)(runs_, count, {places.data(), places.size()}, indices.mutable_data<uint32_t>());
  return Checked(std::move(indices), places.size());
}

Selection IndexDecoder::Checked(Buffer indices, size_t count) const {
  if (count > 0 && HWY_DYNAMIC_DISPATCH(Highest)({indices.data<uint32_t>(), count}) >= dictionary_size_) {
    FailCorrupt("an index lies beyond its dictionary");
  }
  return {std::move(indices), count};
}

}  // namespace firesteel::core::parquet_files
#endif
