#include "exec/aggregate/clustering.h"

#include <algorithm>
#include <utility>

#include "functions/aggregates/simple_accumulator.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "exec/aggregate/clustering.cpp"
#include "base/simd_targets.h"
// The order of these two is Highway's.
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace firesteel::core::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

void ListRowsByGroup(std::span<const uint32_t> groups, uint32_t group_count, uint32_t* rows) {
  const hn::CappedTag<uint32_t, 16> words;
  const auto size = hn::Set(words, static_cast<uint32_t>(groups.size()));
  for (uint32_t group = 0; group < group_count; ++group) {
    for (size_t first = 0; first < groups.size(); first += hn::Lanes(words)) {
      const auto numbers = hn::Iota(words, static_cast<uint32_t>(first));
      const auto belongs =
          hn::And(hn::Eq(hn::LoadU(words, &groups[first]), hn::Set(words, group)), hn::Lt(numbers, size));
      hn::StoreU(hn::Compress(numbers, belongs), words, rows);
      rows += hn::CountTrue(words, belongs);
    }
  }
}

}  // namespace
}  // namespace firesteel::core::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace firesteel::core {

HWY_EXPORT(ListRowsByGroup);

std::optional<Selection> ClusterRows(const Selection& groups, size_t group_count, size_t calls) {
  constexpr size_t kMostGroups = 12;
  constexpr size_t kGroupsForEachCall = 2;
  constexpr size_t kLeastRows = 512;
  const std::span<const uint32_t> ids(groups.data(), groups.size());
  if (group_count > std::min(kMostGroups, kGroupsForEachCall * calls) || ids.size() < kLeastRows || HasLongRuns(ids)) {
    return std::nullopt;
  }
  Buffer rows = Buffer::Allocate<uint32_t>(ids.size());
  HWY_DYNAMIC_DISPATCH(ListRowsByGroup)(ids, static_cast<uint32_t>(group_count), rows.mutable_data<uint32_t>());
  return Selection(std::move(rows), ids.size());
}

}  // namespace firesteel::core
#endif
