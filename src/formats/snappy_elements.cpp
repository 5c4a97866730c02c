#include "formats/snappy_elements.h"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/snappy_elements.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

using ByteLanes = hn::CappedTag<uint8_t, 64>;
using Bytes = hn::Vec<ByteLanes>;
constexpr ByteLanes kBytes;
constexpr size_t kWindow = hn::MaxLanes(kBytes);

Bytes All(size_t byte) { return hn::Set(kBytes, static_cast<uint8_t>(byte)); }
Bytes At(Bytes table, Bytes places) { return hn::TableLookupLanes(table, hn::IndicesFromVec(kBytes, places)); }

/// For each byte, where the next element would start if this byte were a tag. A rare kind of tag leads to itself.
Bytes PlacesAfter(Bytes tags) {
  const Bytes kinds = hn::And(tags, All(3));
  const Bytes high = hn::ShiftRight<2>(tags);
  const auto is_literal = hn::Eq(kinds, All(0));
  const auto is_rare = hn::Or(hn::And(is_literal, hn::Gt(high, All(59))), hn::Eq(kinds, All(3)));
  const Bytes lengths = hn::IfThenElse(is_literal, hn::Add(high, All(2)), hn::Add(kinds, All(1)));
  return hn::Add(hn::Iota(kBytes, 0), hn::IfThenZeroElse(is_rare, lengths));
}

/// Stores the elements at `starts` after those that are there. An element has two bytes or more, so half a vector does.
void StoreElements(const uint8_t* bytes, size_t window, Bytes starts, size_t count, SnappyElements& elements) {
  const Bytes tags = At(hn::LoadU(kBytes, bytes + window), starts);
  const Bytes kinds = hn::And(tags, All(3));
  const Bytes high = hn::ShiftRight<2>(tags);
  const auto is_copy = hn::Ne(kinds, All(0));
  const auto is_near = hn::Eq(kinds, All(1));
  const Bytes sizes = hn::IfThenElse(is_near, hn::Add(hn::And(high, All(7)), All(4)), hn::Add(high, All(1)));
  const Bytes low_bytes = hn::IfThenElseZero(is_copy, At(hn::LoadU(kBytes, bytes + window + 1), starts));
  const Bytes high_bytes = hn::IfThenElse(
      is_near, hn::ShiftRight<5>(tags), hn::IfThenElseZero(is_copy, At(hn::LoadU(kBytes, bytes + window + 2), starts)));
  const auto overlaps = hn::And(is_copy, hn::And(hn::Eq(high_bytes, All(0)), hn::Lt(low_bytes, sizes)));

  const hn::Half<ByteLanes> half;
  const hn::Repartition<uint16_t, ByteLanes> words;
  hn::StoreU(hn::LowerHalf(half, hn::Or(sizes, hn::IfThenElseZero(overlaps, All(SnappyElements::kOverlaps)))), half,
             &elements.sizes[count]);
  hn::StoreU(hn::Or(hn::PromoteLowerTo(words, low_bytes), hn::ShiftLeft<8>(hn::PromoteLowerTo(words, high_bytes))),
             words, &elements.distances[count]);
  hn::StoreU(hn::Add(hn::PromoteLowerTo(words, starts), hn::Set(words, static_cast<uint16_t>(window))), words,
             &elements.starts[count]);
}

void AddUp(SnappyElements& elements) {
  static_assert(SnappyElements::kMostBytes / 3 * 64 + 128 <= UINT16_MAX);  // Three bytes give at most 64.
  uint16_t output_bytes = 0;
  uint16_t word_copies = 0;
  for (size_t element = 0; element < elements.count; ++element) {
    output_bytes += elements.sizes[element] % SnappyElements::kOverlaps;
    word_copies += elements.distances[element] == sizeof(uint64_t) ? 1 : 0;
  }
  elements.output_bytes = output_bytes;
  elements.word_copies = word_copies;
}

/// Windows lie at fixed places, so only `entry`, the place of a window's first tag, depends on the window before.
void FindElements(const uint8_t* bytes, size_t size, SnappyElements& elements) {
  const Bytes lanes = hn::Iota(kBytes, 0);
  size_t count = 0;
  size_t entry = 0;
  size_t window = 0;
  for (; window < size; window += kWindow, entry -= kWindow) {
    if (entry >= kWindow) continue;
    const Bytes after = PlacesAfter(hn::LoadU(kBytes, bytes + window));
    // Lane n of `starts` makes n jumps, one power of two at a time. Jumps end at the window's last element.
    Bytes jumps = hn::IfThenElse(hn::Lt(after, All(kWindow)), after, lanes);
    Bytes starts = All(entry);
#pragma unroll
    for (size_t step = 1; step < kWindow / 2; step *= 2) {
      starts = hn::IfThenElse(hn::TestBit(lanes, All(step)), At(jumps, starts), starts);
      jumps = At(jumps, jumps);
    }
    StoreElements(bytes, window, starts, count, elements);
    count += hn::CountTrue(kBytes, hn::Ne(At(jumps, starts), starts)) / 2;  // The halves are alike.
    std::array<uint8_t, kWindow> exits;
    hn::StoreU(At(after, jumps), kBytes, exits.data());
    entry = exits[entry];
    if (entry < kWindow) break;  // The last element is of a rare kind.
    ++count;
  }
  elements.count = count;
  AddUp(elements);
  elements.end = window + entry;
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(FindElements);

void SnappyElements::Find(const uint8_t* bytes, size_t size) {
  HWY_DYNAMIC_DISPATCH(FindElements)(bytes, std::min(size, kMostBytes), *this);
}

}  // namespace firesteel::core
#endif
