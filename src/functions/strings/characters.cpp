#include "functions/strings/characters.h"

#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "functions/strings/characters.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// A call of memcmp would make the caller save its vectors.
HWY_INLINE bool StartsWithPart(const uint8_t* bytes, std::string_view part) {
  const hn::CappedTag<uint8_t, 32> lanes;
  for (size_t done = 0; done < part.size(); done += hn::Lanes(lanes)) {
    const auto wanted = hn::LoadN(lanes, reinterpret_cast<const uint8_t*>(part.data()) + done, part.size() - done);
    if (!hn::AllTrue(lanes, hn::Eq(hn::LoadN(lanes, bytes + done, part.size() - done), wanted))) return false;
  }
  return true;
}

/// Compares only where the first, the middle and the last byte of `part` are in place.
size_t FindShortPart(std::string_view text, std::string_view part, size_t from) {
  const hn::CappedTag<uint8_t, 64> lanes;
  const auto* const bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (const size_t end = text.size() - part.size() + 1; from < end; from += hn::Lanes(lanes)) {
    const size_t count = std::min(hn::Lanes(lanes), end - from);
    auto may_start = hn::FirstN(lanes, count);
    for (const size_t place : {size_t{0}, part.size() / 2, part.size() - 1}) {
      may_start =
          hn::And(may_start, hn::Eq(hn::LoadN(lanes, bytes + from + place, count), hn::Set(lanes, part[place])));
    }
    uint64_t candidates = hn::BitsFromMask(lanes, may_start);
    for (; candidates != 0; candidates &= candidates - 1) {
      const size_t start = from + std::countr_zero(candidates);
      if (StartsWithPart(bytes + start, part)) return start;
    }
  }
  return std::string_view::npos;
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(FindShortPart);

size_t FindBytes(std::string_view text, std::string_view part, size_t from) {
  if (part.size() <= 1 || from > text.size() || part.size() > text.size()) return text.find(part, from);
  // Our search is quadratic at worst, but starts faster than memmem, which first builds a table.
  constexpr size_t kLongestShortPart = 32;
  if (part.size() <= kLongestShortPart) return HWY_DYNAMIC_DISPATCH(FindShortPart)(text, part, from);
  const void* found = memmem(text.data() + from, text.size() - from, part.data(), part.size());
  return found == nullptr ? std::string_view::npos : static_cast<size_t>(static_cast<const char*>(found) - text.data());
}

}  // namespace firesteel::core
#endif
