#include "column/gather.h"

#include <cstring>

namespace firesteel::core {
namespace {

template <size_t kWidth>
Buffer GatherWidth(const Buffer& slots, const Selection& rows) {
  const size_t size = rows.size();
  Buffer result = Buffer::Allocate(size * kWidth);
  const char* __restrict from = slots.data();
  const uint32_t* __restrict indices = rows.data();
  char* __restrict to = result.mutable_data();
#pragma GCC unroll 4
  for (size_t i = 0; i < size; ++i) std::memcpy(to + (i * kWidth), from + (indices[i] * kWidth), kWidth);
  return result;
}

}  // namespace

Buffer GatherSlots(const Buffer& slots, size_t width, const Selection& rows) {
  if (!slots.exists() || width == 0) return {};
  switch (width) {
    case 1:
      return GatherWidth<1>(slots, rows);
    case 2:
      return GatherWidth<2>(slots, rows);
    case 4:
      return GatherWidth<4>(slots, rows);
    case 8:
      return GatherWidth<8>(slots, rows);
    default:
      return GatherWidth<16>(slots, rows);
  }
}

}  // namespace firesteel::core
