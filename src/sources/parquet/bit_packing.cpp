#include "sources/parquet/bit_packing.h"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sources/parquet/bit_packing.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::parquet_files::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Each lane fetches the four bytes that hold its number, and shifts it down.
uint32_t UnpackInLanes(const uint8_t* packed, size_t width, size_t first, uint32_t* numbers, size_t count) {
  const hn::CappedTag<uint32_t, 16> words;
  const hn::Repartition<uint8_t, decltype(words)> bytes;
  const size_t lanes = hn::Lanes(words);
  const size_t step = std::max(lanes, kPackedGroup);  // Whole bytes, so that every step shifts alike.
  const auto mask = hn::Set(words, (uint32_t{1} << width) - 1);
  auto highest = hn::Zero(words);
  for (size_t part = 0; part < step; part += lanes) {
    const size_t start = (first + part) * width;
    const auto bits = hn::MulAdd(hn::Iota(words, 0), hn::Set(words, width), hn::Set(words, start % 8));
    const auto places = hn::MulAdd(hn::ShiftRight<3>(bits), hn::Set(words, 0x01010101), hn::Set(words, 0x03020100));
    const auto fetch = hn::IndicesFromVec(bytes, hn::BitCast(bytes, places));
    const auto shifts = hn::And(bits, hn::Set(words, 7));
    for (size_t done = part, offset = start / 8; done < count; done += step, offset += step / 8 * width) {
      const auto fetched = hn::BitCast(words, hn::TableLookupLanes(hn::LoadU(bytes, packed + offset), fetch));
      auto unpacked = hn::And(hn::Shr(fetched, shifts), mask);
      if (count - done < lanes) unpacked = hn::IfThenElseZero(hn::FirstN(words, count - done), unpacked);
      hn::StoreU(unpacked, words, numbers + done);
      highest = hn::Max(highest, unpacked);
    }
  }
  return hn::ReduceMax(words, highest);
}

}  // namespace
}  // namespace firesteel::core::parquet_files::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::parquet_files {

HWY_EXPORT(UnpackInLanes);

uint32_t UnpackBits(const uint8_t* packed, size_t width, size_t first, std::span<uint32_t> numbers) {
  constexpr size_t kMostBitsInLane = 25;  // A number may start at the last bit of a byte.
  if (width <= kMostBitsInLane)
    return HWY_DYNAMIC_DISPATCH(UnpackInLanes)(packed, width, first, numbers.data(), numbers.size());
  uint32_t highest = 0;
  for (uint32_t& number : numbers) {
    const size_t bit = first++ * width;
    uint64_t word = 0;
    std::memcpy(&word, packed + (bit / 8), sizeof(word));
    number = static_cast<uint32_t>((word >> (bit % 8)) & ((uint64_t{1} << width) - 1));
    highest = std::max(highest, number);
  }
  return highest;
}

}  // namespace firesteel::core::parquet_files
#endif
