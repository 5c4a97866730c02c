#include "formats/csv/string_slots.h"

#include "base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/string_slots.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "formats/csv/field_words-inl.h"

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::csv::HWY_NAMESPACE {
namespace {

static_assert(kLanes <= kSpareStringSlots);

/// A slot is two words: the size and the first four bytes, then either the next eight bytes or a pointer.
Bounds MakeSlots(const FieldColumn& fields, StringRef* slots) {
  const Words first_byte = All(reinterpret_cast<uintptr_t>(fields.text->data()) + 1);
  const Words prefix_size = All(StringRef::kPrefixSize);
  const Words inline_size = All(StringRef::kInlineSize);
  Words shortest = All(~uint32_t{0});
  Words longest = All(0);
  PaddedFences room{};
  for (GroupCursor rows(fields); rows.HasMore(); rows.Advance()) {
    const Group& group = rows.PaddedGroup(room);
    const Words size = group.Sizes();
    const Words head_size = hn::Min(size, prefix_size);
    const Words head = hn::And(group.WordsFrom(0), BytesBefore(hn::Sub(All(kWordBytes), head_size)));
    const Words tail_size = hn::Sub(hn::Min(size, inline_size), head_size);
    const Words tail =
        hn::And(group.WordsFrom(StringRef::kPrefixSize), BytesBefore(hn::Sub(All(kWordBytes), tail_size)));
    const Words pointer = hn::Add(first_byte, hn::And(group.Fences(), All(0xFFFF'FFFF)));
    hn::StoreInterleaved2(hn::Or(size, hn::ShiftLeft<32>(head)),
                          hn::IfThenElse(hn::Gt(size, inline_size), pointer, tail), kWords,
                          reinterpret_cast<uint64_t*>(slots + rows.row()));
    shortest = hn::Min(shortest, size);
    longest = hn::Max(longest, size);
  }
  return {static_cast<int64_t>(hn::ReduceMin(kWords, shortest)), static_cast<int64_t>(hn::ReduceMax(kWords, longest))};
}

}  // namespace
}  // namespace firesteel::core::csv::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core::csv {

HWY_EXPORT(MakeSlots);

Bounds MakeStringSlots(const FieldColumn& fields, StringRef* slots) {
  return HWY_DYNAMIC_DISPATCH(MakeSlots)(fields, slots);
}

}  // namespace firesteel::core::csv
#endif
