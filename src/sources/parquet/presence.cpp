#include "sources/parquet/presence.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <utility>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "sources/parquet/presence.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::parquet_files::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

template <typename Lanes>
HWY_INLINE hn::Mask<Lanes> MaskAt(Lanes lanes, const uint8_t* bits, size_t entry) {
  const uint64_t word = RunPart{.packed = bits}.BitsFrom(entry);
  return hn::LoadMaskBits(lanes, reinterpret_cast<const uint8_t*>(&word));
}

void MarkLevels(std::span<const int16_t> definitions, int16_t not_null, uint8_t* bits) {
  const hn::CappedTag<int16_t, 32> levels;
  for (size_t done = 0; done < definitions.size(); done += hn::Lanes(levels)) {
    const auto has_value = hn::Eq(hn::LoadU(levels, &definitions[done]), hn::Set(levels, not_null));
    hn::StoreMaskBits(levels, has_value, bits + (done / 8));
  }
}

void MarkRuns(RunReader runs, size_t count, uint8_t* bits) {
  constexpr size_t kBitsAtOnce = 56;
  uint64_t pending = 0;
  size_t pending_bits = 0;
  while (count > 0) {
    const RunPart part = runs.Take(count);
    if (part.repeated > 1) FailCorrupt("a level is higher than its column allows");
    for (size_t done = 0; done < part.count; done += kBitsAtOnce) {
      const size_t taken = std::min(kBitsAtOnce, part.count - done);
      const uint64_t word = part.packed != nullptr ? part.BitsFrom(done) : -uint64_t{part.repeated};
      pending |= (word & ((uint64_t{1} << taken) - 1)) << pending_bits;
      std::memcpy(bits, &pending, sizeof(pending));
      const size_t whole_bytes = (pending_bits + taken) / 8;
      bits += whole_bytes;
      pending >>= 8 * whole_bytes;
      pending_bits = (pending_bits + taken) % 8;
    }
    count -= part.count;
  }
}

void RankWords(std::span<const uint64_t> words, uint32_t* ranks) {
  uint32_t values = 0;
  for (const uint64_t word : words) *ranks++ = std::exchange(values, values + std::popcount(word));
}

void SpreadNumbers(const uint8_t* bits, Span span, const uint32_t* numbers, uint32_t filler, uint32_t* out) {
  const hn::CappedTag<uint32_t, 16> words;
  for (size_t done = 0; done < span.size(); done += hn::Lanes(words)) {
    const auto has_value = MaskAt(words, bits, span.begin + done);
    const auto spread = hn::Expand(hn::LoadU(words, numbers), has_value);
    hn::StoreU(hn::IfThenElse(has_value, spread, hn::Set(words, filler)), words, out + done);
    numbers += hn::CountTrue(words, has_value);
  }
}

void WriteNulls(const uint8_t* bits, Span span, uint8_t* nulls) {
  const hn::CappedTag<uint8_t, 32> bytes;
  for (size_t done = 0; done < span.size(); done += hn::Lanes(bytes)) {
    hn::StoreU(hn::IfThenZeroElse(MaskAt(bytes, bits, span.begin + done), hn::Set(bytes, 1)), bytes, nulls + done);
  }
}

}  // namespace
}  // namespace firesteel::core::parquet_files::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::parquet_files {

HWY_EXPORT(MarkLevels);
HWY_EXPORT(MarkRuns);
HWY_EXPORT(RankWords);
HWY_EXPORT(SpreadNumbers);
HWY_EXPORT(WriteNulls);

Presence Presence::OfLevels(std::span<const int16_t> definitions, int16_t not_null) {
  Presence presence(definitions.size());
  HWY_DYNAMIC_DISPATCH(MarkLevels)(definitions, not_null, reinterpret_cast<uint8_t*>(presence.words_.data()));
  HWY_DYNAMIC_DISPATCH(RankWords)(presence.words_, presence.ranks_.data());
  return presence;
}

Presence Presence::OfRuns(RunReader runs, size_t count) {
  Presence presence(count);
  HWY_DYNAMIC_DISPATCH(MarkRuns)(runs, count, reinterpret_cast<uint8_t*>(presence.words_.data()));
  HWY_DYNAMIC_DISPATCH(RankWords)(presence.words_, presence.ranks_.data());
  return presence;
}

Selection Presence::Spread(Span span, const Selection& numbers, uint32_t filler) const {
  Buffer spread = Buffer::Allocate<uint32_t>(span.size());
  HWY_DYNAMIC_DISPATCH(SpreadNumbers)(reinterpret_cast<const uint8_t*>(words_.data()), span, numbers.data(), filler,
                                      spread.mutable_data<uint32_t>());
  return {std::move(spread), span.size()};
}

Buffer Presence::Nulls(Span span) const {
  Buffer nulls = Buffer::Allocate(span.size());
  HWY_DYNAMIC_DISPATCH(WriteNulls)(reinterpret_cast<const uint8_t*>(words_.data()), span,
                                   nulls.mutable_data<uint8_t>());
  return nulls;
}

}  // namespace firesteel::core::parquet_files
#endif
