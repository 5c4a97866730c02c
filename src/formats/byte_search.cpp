#include "formats/byte_search.h"

#include "base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/byte_search.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<int8_t, 64> kBytes;
constexpr size_t kLanes = hn::MaxLanes(kBytes);
using Bytes = hn::Vec<decltype(kBytes)>;

template <size_t kCount>
HWY_INLINE auto IsAnyOf(Bytes bytes, const std::array<char, kCount>& wanted) {
  auto found = hn::Eq(bytes, hn::Set(kBytes, wanted[0]));
  for (size_t index = 1; index < kCount; ++index) found = hn::Or(found, hn::Eq(bytes, hn::Set(kBytes, wanted[index])));
  return found;
}

void FindKinds(std::span<const StringRef> strings, SpecialBytes special, uint8_t* kinds) {
  const Bytes least_plain = hn::Set(kBytes, special.has_unprintable ? ' ' : INT8_MIN);
  for (const StringRef& string : strings) {
    const std::string_view text = ViewWithoutBranch(string);
    uint64_t first_kind = 0;
    uint64_t second_kind = 0;
    for (size_t done = 0; done < text.size(); done += kLanes) {
      const Bytes bytes = hn::LoadU(kBytes, reinterpret_cast<const int8_t*>(text.data() + done));
      const uint64_t valid = ~uint64_t{0} >> (64 - std::min(text.size() - done, kLanes));
      const auto is_first_kind = hn::Or(IsAnyOf(bytes, special.first_kind), hn::Lt(bytes, least_plain));
      first_kind |= hn::BitsFromMask(kBytes, is_first_kind) & valid;
      second_kind |= hn::BitsFromMask(kBytes, IsAnyOf(bytes, special.second_kind)) & valid;
    }
    *kinds++ = (first_kind != 0 ? kHasFirstKind : 0) | (second_kind != 0 ? kHasSecondKind : 0);
  }
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(FindKinds);

void FindSpecialBytes(std::span<const StringRef> strings, const SpecialBytes& special, uint8_t* kinds) {
  HWY_DYNAMIC_DISPATCH(FindKinds)(strings, special, kinds);
}

}  // namespace firesteel::core
#endif
