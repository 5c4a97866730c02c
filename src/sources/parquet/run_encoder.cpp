#include "sources/parquet/run_encoder.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/int128.h"
#include "sources/parquet/runs.h"

namespace firesteel::core::parquet_files {
namespace {

/// A shorter one saves little, and slows readers down.
constexpr size_t kShortestRun = 17;

void PackGroup(const uint16_t* numbers, size_t width, char* out) {
  const auto pack_four = [width](const uint16_t* four) {
    return four[0] | (uint64_t{four[1]} << width) | (uint64_t{four[2]} << (2 * width)) |
           (uint64_t{four[3]} << (3 * width));
  };
  const UInt128 group = pack_four(numbers) | (UInt128{pack_four(numbers + 4)} << (4 * width));
  std::memcpy(out, &group, sizeof(group));
}

void AppendVarint(size_t number, PageBytes& out) {
  for (; number >= 0x80; number >>= 7U) out.push_back(static_cast<char>(number | 0x80U));
  out.push_back(static_cast<char>(number));
}

bool StartsRun(std::span<const uint16_t> numbers) {
  return numbers.size() >= kShortestRun &&
         std::memcmp(numbers.data(), numbers.data() + 1, (kShortestRun - 1) * sizeof(uint16_t)) == 0;
}

size_t AppendRepeatedRun(std::span<const uint16_t> numbers, size_t width, PageBytes& out) {
  size_t size = 0;
  while (StartsRun(numbers.subspan(size))) size += kShortestRun - 1;
  while (size < numbers.size() && numbers[size] == numbers.front()) ++size;
  AppendVarint(2 * size, out);
  std::memcpy(Extend(out, (width + 7) / 8), numbers.data(), sizeof(uint16_t));
  return size;
}

size_t AppendPackedRun(std::span<const uint16_t> numbers, size_t width, PageBytes& out) {
  size_t size = kPackedGroup;
  while (size < numbers.size() && !StartsRun(numbers.subspan(size))) size += kPackedGroup;
  AppendVarint((2 * (size / kPackedGroup)) + 1, out);
  size = std::min(size, numbers.size());
  AppendPacked(numbers.first(size), width, out);
  return size;
}

}  // namespace

void AppendPacked(std::span<const uint16_t> numbers, size_t width, PageBytes& out) {
  char* packed = Extend(out, (numbers.size() + kPackedGroup - 1) / kPackedGroup * width);
  for (; numbers.size() >= kPackedGroup; numbers = numbers.subspan(kPackedGroup), packed += width) {
    PackGroup(numbers.data(), width, packed);
  }
  if (numbers.empty()) return;
  std::array<uint16_t, kPackedGroup> last{};
  std::ranges::copy(numbers, last.begin());
  PackGroup(last.data(), width, packed);
}

void AppendRuns(std::span<const uint16_t> numbers, size_t width, PageBytes& out) {
  while (!numbers.empty()) {
    const auto append = StartsRun(numbers) ? AppendRepeatedRun : AppendPackedRun;
    numbers = numbers.subspan(append(numbers, width, out));
  }
}

}  // namespace firesteel::core::parquet_files
