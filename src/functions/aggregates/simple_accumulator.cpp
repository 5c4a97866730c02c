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
