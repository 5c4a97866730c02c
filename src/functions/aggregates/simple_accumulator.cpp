#include "functions/aggregates/simple_accumulator.h"

#include <algorithm>

namespace firesteel::core {

bool HasLongRuns(std::span<const uint32_t> groups) {
  constexpr size_t kSampledRows = 256;
  constexpr size_t kLongRun = 8;
  const size_t sampled = std::min(groups.size(), kSampledRows);
  uint32_t changes = 0;
  for (size_t row = 1; row < sampled; ++row) changes += static_cast<uint32_t>(groups[row] != groups[row - 1]);
  return changes * kLongRun < sampled;
}

size_t EndOfRun(std::span<const uint32_t> groups, size_t row) {
  constexpr size_t kBlock = 32;
  const uint32_t group = groups[row];
  for (; row + kBlock <= groups.size() && groups[row + kBlock - 1] == group; row += kBlock) {
    uint32_t differences = 0;
    for (const uint32_t other : groups.subspan(row).first<kBlock>()) differences |= other ^ group;
    if (differences != 0) break;
  }
  while (row < groups.size() && groups[row] == group) ++row;
  return row;
}

Vector StatesAsBinary(const void* states, size_t width, size_t count) {
  Buffer bytes = Buffer::Allocate(width * count);
  std::copy_n(static_cast<const char*>(states), width * count, bytes.mutable_data());
  Buffer slots = Buffer::Allocate<StringRef>(count);
  for (size_t row = 0; row < count; ++row) {
    slots.mutable_data<StringRef>()[row] = StringRef::FromPadded(bytes.data() + (row * width), width);
  }
  return Vector::Strings(TypeId::kBinary, count, std::move(slots), {}, {std::move(bytes)});
}

}  // namespace firesteel::core
