#pragma once

#include <hwy/highway.h>

#include <algorithm>
#include <cstdint>

namespace firesteel::core {

/// Copies bytes to `out`, which it advances, until one is `stop` or `other_stop`. Returns that one's place, or `end`.
/// Both texts must be padded. Fields are too short to pay for run-time dispatch, so this uses the instructions that
/// every processor has.
[[gnu::always_inline]] inline const char* CopyUntil(char stop, char other_stop, const char* next, const char* end,
                                                    char*& out) {
  namespace hn = hwy::HWY_NAMESPACE;
  constexpr hn::CappedTag<int8_t, 16> kBlock;
  constexpr auto kSize = static_cast<ptrdiff_t>(hn::MaxLanes(kBlock));
  for (;; next += kSize, out += kSize) {
    const auto bytes = hn::LoadU(kBlock, reinterpret_cast<const int8_t*>(next));
    hn::StoreU(bytes, kBlock, reinterpret_cast<int8_t*>(out));
    const auto stops = hn::Or(hn::Eq(bytes, hn::Set(kBlock, stop)), hn::Eq(bytes, hn::Set(kBlock, other_stop)));
    const uint64_t marks = hn::BitsFromMask(kBlock, stops) | (uint64_t{1} << std::min(end - next, kSize + 1));
    const auto count = static_cast<ptrdiff_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(marks));
    if (count > kSize) continue;
    out += count;
    return next + count;
  }
}

}  // namespace firesteel::core
