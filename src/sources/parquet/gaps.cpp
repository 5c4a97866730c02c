#include "sources/parquet/gaps.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sources/parquet/gaps.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::parquet_files::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void Spread(std::span<const int16_t> definitions, int16_t not_null, const uint32_t* numbers, uint32_t filler,
            uint32_t* out) {
  const hn::CappedTag<uint32_t, 16> words;
  const hn::Rebind<uint16_t, decltype(words)> halves;
  const auto* const levels = reinterpret_cast<const uint16_t*>(definitions.data());
  for (size_t done = 0; done < definitions.size(); done += hn::Lanes(words)) {
    const auto has_value = hn::Eq(hn::PromoteTo(words, hn::LoadU(halves, levels + done)), hn::Set(words, not_null));
    const auto spread = hn::Expand(hn::LoadU(words, numbers), has_value);
    hn::StoreU(hn::IfThenElse(has_value, spread, hn::Set(words, filler)), words, out + done);
    numbers += hn::CountTrue(words, has_value);
  }
}

}  // namespace
}  // namespace firesteel::core::parquet_files::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::parquet_files {

HWY_EXPORT(Spread);

Selection SpreadOverGaps(std::span<const int16_t> definitions, int16_t not_null, const Buffer& numbers,
                         uint32_t filler) {
  Buffer spread = Buffer::Allocate<uint32_t>(definitions.size());
  HWY_DYNAMIC_DISPATCH(Spread)(definitions, not_null, numbers.data<uint32_t>(), filler,
                               spread.mutable_data<uint32_t>());
  return {std::move(spread), definitions.size()};
}

}  // namespace firesteel::core::parquet_files
#endif
