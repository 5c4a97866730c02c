#include "column/gather.h"
#include "column/vector.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "column/selection.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Writes the numbers of the rows whose flag is set, and may overwrite one vector beyond them.
size_t CompressRowNumbers(const uint8_t* flags, size_t size, uint32_t* rows) {
  const hn::CappedTag<uint32_t, 16> words;
  const hn::Rebind<uint8_t, decltype(words)> bytes;
  const size_t lanes = hn::Lanes(words);
  size_t count = 0;
  size_t row = 0;
  for (; row + lanes <= size; row += lanes) {
    const auto is_set = hn::Ne(hn::PromoteTo(words, hn::LoadU(bytes, flags + row)), hn::Zero(words));
    hn::StoreU(hn::Compress(hn::Iota(words, static_cast<uint32_t>(row)), is_set), words, rows + count);
    count += hn::CountTrue(words, is_set);
  }
  for (; row < size; ++row) {
    rows[count] = static_cast<uint32_t>(row);
    count += flags[row];
  }
  return count;
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(CompressRowNumbers);

Selection::Selection(BudgetVector<uint32_t> rows) : size_(rows.size()) { rows_ = Buffer::Adopt(std::move(rows)); }

Selection Selection::OfFlags(const uint8_t* flags, size_t size) {
  Buffer rows = Buffer::Allocate<uint32_t>(size);
  const size_t count = HWY_DYNAMIC_DISPATCH(CompressRowNumbers)(flags, size, rows.mutable_data<uint32_t>());
  return {std::move(rows), count};
}

Selection Selection::Slice(size_t offset, size_t size) const {
  return {rows_.Slice(offset * sizeof(uint32_t), size * sizeof(uint32_t)), size};
}

Selection Selection::Select(const Selection& positions) const {
  return {GatherSlots(rows_, sizeof(uint32_t), positions), positions.size()};
}

}  // namespace firesteel::core
#endif
