#include "column/gather.h"

#include <algorithm>
#include <cstring>
#include <type_traits>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "column/gather.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Gathers whole vectors for as long as each one's rows lie close together, and gives the number done. That is so with
/// a filter that drops few rows, with sorted keys, and with a small dictionary.
template <typename Slot>
size_t GatherNear(const Buffer& slots, const Selection& rows, char* to) {
  const hn::CappedTag<Slot, 64 / sizeof(Slot)> lanes;
  const hn::Rebind<uint32_t, decltype(lanes)> numbers;
  constexpr size_t kLanes = hn::MaxLanes(lanes);
  const Slot* from = slots.data<Slot>();
  const size_t slot_count = slots.size() / sizeof(Slot);
  const uint32_t* const indices = rows.data();
  const size_t size = rows.size();
  size_t done = 0;
  for (; done + kLanes <= size; done += kLanes) {
    const uint32_t first = slot_count <= 2 * kLanes ? 0 : indices[done];
    const auto offsets = hn::Sub(hn::LoadU(numbers, indices + done), hn::Set(numbers, first));
    if (!hn::AllTrue(numbers, hn::Lt(offsets, hn::Set(numbers, 2 * kLanes)))) break;
    const auto low = hn::LoadU(lanes, from + first);
    const auto high = hn::LoadU(lanes, from + std::min<size_t>(first + kLanes, slot_count));
    hn::Vec<decltype(lanes)> places;
    if constexpr (std::is_same_v<Slot, uint32_t>) {
      places = offsets;
    } else {
      places = hn::PromoteTo(lanes, offsets);
    }
    const auto gathered = hn::TwoTablesLookupLanes(lanes, low, high, hn::IndicesFromVec(lanes, places));
    hn::StoreU(gathered, lanes, reinterpret_cast<Slot*>(to) + done);
  }
  return done;
}

template <size_t kWidth>
void GatherFar(const char* __restrict from, const uint32_t* __restrict indices, size_t done, size_t size,
               char* __restrict to) {
#pragma clang loop vectorize(disable) unroll_count(8)
  for (size_t i = done; i < size; ++i) std::memcpy(to + (i * kWidth), from + (indices[i] * kWidth), kWidth);
}

void GatherInto(const Buffer& slots, size_t width, const Selection& rows, char* to) {
  switch (width) {
    case 1:
      return GatherFar<1>(slots.data(), rows.data(), 0, rows.size(), to);
    case 2:
      return GatherFar<2>(slots.data(), rows.data(), 0, rows.size(), to);
    case 4:
      return GatherFar<4>(slots.data(), rows.data(), GatherNear<uint32_t>(slots, rows, to), rows.size(), to);
    case 8:
      return GatherFar<8>(slots.data(), rows.data(), GatherNear<uint64_t>(slots, rows, to), rows.size(), to);
    default:
      return GatherFar<16>(slots.data(), rows.data(), 0, rows.size(), to);
  }
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(GatherInto);

Buffer GatherSlots(const Buffer& slots, size_t width, const Selection& rows) {
  if (!slots.exists() || width == 0) return {};
  Buffer gathered = Buffer::Allocate(rows.size() * width);
  HWY_DYNAMIC_DISPATCH(GatherInto)(slots, width, rows, gathered.mutable_data());
  return gathered;
}

}  // namespace firesteel::core
#endif
